"""Label every frame of multichannel sensor recordings, and learn which signals matter."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that
# `doae --help` answers at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
