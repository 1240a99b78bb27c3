"""The exceptions that report a user's mistake."""


class DoaeError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class NotARecording(DoaeError):
    """A file that holds something else. Within a folder, it is passed over."""

    def __init__(self, source: object, reason: str) -> None:
        super().__init__(source, reason)

    def __str__(self) -> str:
        source, reason = self.args
        return f"{source} is no recording: {reason}."


class OnlyLabels(NotARecording):
    """A file of annotations."""


class Unsuitable(DoaeError):
    """These settings cannot be fitted to this data, though others could."""
