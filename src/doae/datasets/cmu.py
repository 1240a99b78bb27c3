"""The bundled motion capture: subject 16 of the CMU database."""

import tarfile
from importlib.resources import files
from pathlib import Path

from doae.errors import DoaeError
from doae.files import replacing

CREDIT = (
    "Data: CMU Graphics Lab Motion Capture Database, mocap.cs.cmu.edu, funded by NSF EIA-0196217."
)


def unpack_trials(folder: Path) -> None:
    """Write the AMC trials, their skeleton and labels.csv into `folder`, replacing nothing else."""
    contents = _contents()
    for name, content in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise DoaeError(f"{folder / name} is not the demo's own. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def _contents() -> dict[str, bytes]:
    path = files("doae.datasets") / "cmu.tar.xz"
    with path.open("rb") as packed, tarfile.open(fileobj=packed) as archive:
        return {
            member.name: file.read() for member in archive if (file := archive.extractfile(member))
        }
