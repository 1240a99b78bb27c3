"""The one exception that reports a user's mistake."""


class DoaeError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class Unsuitable(DoaeError):
    """These settings cannot be fitted to this data, though others could."""
