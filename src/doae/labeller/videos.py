"""The video that goes with each recording."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.annotations.entry import Entry
from doae.io.annotations.matching import Matcher
from doae.io.annotations.media import VIDEO_TYPES
from doae.io.listing import files_beside, list_files
from doae.recordings.details import Source
from doae.recordings.recording import Recording

CONVERTED = ".h264.mp4"
# H.264 in the one pixel format that all browsers play, which needs an even width and height.
# A key frame every 15 frames makes seeking quick.
CONVERSION = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"]
CONVERSION += ["-g", "15", "-movflags", "+faststart"]
# What DeepLabCut adds to the name of the video on which it draws its points.
DRAWN_ON = "_labeled"


class Video(NamedTuple):
    original: Path
    converted: Path
    """Where `command` puts a copy that browsers can play."""

    @property
    def path(self) -> Path:
        return self.converted if self.converted.is_file() else self.original

    @property
    def media_type(self) -> str:
        return VIDEO_TYPES[self.path.suffix.lower()]

    @property
    def command(self) -> str:
        words = ["ffmpeg", "-i", str(self.original), *CONVERSION, str(self.converted)]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def find_videos(
    recordings: Sequence[Recording], data: Path, given: Sequence[str], spare_folder: Path
) -> dict[int, Video]:
    """By recording: a video beside it that has its name, unless another is given.

    Each of `given` is a file, a folder, or RECORDING=FILE. Copies of videos in folders that are
    read-only belong in `spare_folder`.
    """
    root = (data if data.is_dir() else data.parent).absolute()
    matcher = Matcher(recordings, root, range(len(recordings)))
    nearby = list_files(data).files if data.is_dir() else files_beside(data)
    found = _by_name(matcher, root, nearby)
    for text in given:
        name, path = _name_and_path(text)
        files = [file for file in list_files(path).files if _is_video(file)]
        if not files:
            raise DoaeError(f"{path} is no video. Give one of {', '.join(VIDEO_TYPES)}.")
        if name:
            own = dict.fromkeys(_named(matcher, root, name), files[0])
        else:
            own = _by_name(matcher, path.absolute() if path.is_dir() else root, files)
        if not own and not name and len(recordings) == len(files) == 1:
            own = {0: files[0]}
        if not own:
            raise DoaeError(
                f"--video {text} names no recording. Say which is meant, as in "
                f"--video {recordings[0].name}={files[0]}."
            )
        found |= own
    return {number: _video(file.absolute(), spare_folder) for number, file in found.items()}


def _name_and_path(text: str) -> tuple[str, Path]:
    if "=" in text and not Path(text).exists():
        name, _, path = text.partition("=")
        return name, Path(path)
    return "", Path(text)


def _is_video(file: Path) -> bool:
    """A link must lead to a video too, since nothing else is ever served."""
    return file.suffix.lower() in VIDEO_TYPES and file.resolve().suffix.lower() in VIDEO_TYPES


def _by_name(matcher: Matcher, root: Path, files: Sequence[Path]) -> dict[int, Path]:
    found = {}
    preferred = list(VIDEO_TYPES)
    for file in sorted(filter(_is_video, files), key=lambda x: preferred.index(x.suffix.lower())):
        path = file.absolute().with_suffix("")
        names = [path.name, path.name.removesuffix(DRAWN_ON)]
        if path.is_relative_to(root):
            names.insert(0, path.relative_to(root).as_posix())
        for number in next(filter(None, (_named(matcher, root, x) for x in names)), ()):
            found.setdefault(number, file)
    return found


def _named(matcher: Matcher, root: Path, name: str) -> set[int]:
    """The recordings that a row of labels with this name would be about."""
    row = Entry(Source(str(root / "videos")), 0, "", {}, file=name)
    with suppress(DoaeError):  # It could be either of two.
        return matcher.find(row, is_lone=False)
    return set()


def _video(file: Path, spare_folder: Path) -> Video:
    folder = file.parent if os.access(file.parent, os.W_OK) else spare_folder.absolute()
    return Video(file, folder / f"{file.stem}{CONVERTED}")
