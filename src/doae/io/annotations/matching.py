"""Finding the recordings that an entry is about: by name, then subject, then clock time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from doae.io.annotations.entry import Entry, extent, place, within
from doae.recordings.clock import DAY
from doae.recordings.recording import Recording

ENDING = re.compile(r"([-_ ](psg|eeg|raw|data))?(\.\w+)?$")
MEDIA = re.compile(r"\.(mp4|mov|avi|mkv|mpe?g|wmv|m4v|wav|eaf)$")


class Matcher:
    """Recordings are known by their positions, and named by their paths below `root`."""

    def __init__(self, recordings: Sequence[Recording], root: Path, among: Sequence[int]) -> None:
        self.recordings, self.among = recordings, set(among)
        self.exact = {(root / str(recordings[at].name)).as_posix(): at for at in among}
        self.names: dict[str, set[int]] = defaultdict(set)
        self.subjects: dict[str, set[int]] = defaultdict(set)
        self.calendar = np.tile([-np.inf, np.inf], (len(recordings), 1))
        for path, at in self.exact.items():
            recording = recordings[at]
            for spelling in _spellings(normalize("NFC", path).casefold()):
                self.names[spelling].add(at)
            self.subjects[(recording.subject or "").casefold()].add(at)
            if clock := recording.calendar:
                self.names[f"@{clock.zero}"].add(at)
                if clock.dated:
                    self.calendar[at] = clock.zero + np.array(extent(recording))

    def find(self, entry: Entry, lone: bool) -> set[int]:
        """`lone` allows a lone recording to take an entry that nothing else places."""
        subject = entry.subject.casefold()
        theirs = (self.subjects[subject] or self.names[subject]) if subject else set()
        if entry.file:
            exact = self.exact.get((Path(entry.source).absolute().parent / entry.file).as_posix())
            found = self._named(entry.file) if exact is None else {exact}
            found = (found & theirs or found) if len(found) > 1 else found
        else:
            possible = theirs or (self.subjects[""] if subject else self.among)
            named = next(filter(None, (self._named(x) & possible for x in entry.hints)), None)
            if not entry.readings and theirs:
                return theirs
            found = named or possible
            if not (named or theirs or (lone and len(self.among) == 1)):
                return self._by_clock(entry, found) if _tells_the_clock(entry) or lone else set()
        if len(found) < 2:
            return found
        files = {str(self.recordings[at].name).partition("#")[0] for at in found}
        return found if not entry.readings and len(files) == 1 else self._by_clock(entry, found)

    def _named(self, name: str) -> set[int]:
        name = normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()
        if MEDIA.search(name):
            name = PurePosixPath(name).stem
        return self.names.get(name, set())

    def _by_clock(self, entry: Entry, candidates: set[int]) -> set[int]:
        if "shown" in entry.readings:
            start, end = entry.readings["shown"]
            near = (self.calendar[:, 0] - DAY < end) & (start < self.calendar[:, 1] + DAY)
            candidates = candidates & set(np.flatnonzero(near).tolist())
        found = {at for at in candidates if _meets(entry, self.recordings[at])}
        subjects = {self.recordings[at].subject for at in found}
        starts = [self.calendar[at, 0] for at in found]
        if "shown" in entry.readings:
            unclear = len(subjects) > 1
        else:
            clocked = "day" in entry.readings and all(
                self.recordings[x].calendar for x in candidates
            )
            unclear = (
                not clocked or len(subjects) > 1 or (found and max(starts) - min(starts) > DAY / 2)
            )
        if unclear and len(candidates) > 1:
            first, second, *_ = (self.recordings[at].name for at in sorted(candidates))
            raise entry.error(
                f"it could be about {first} or {second}. Give the recording's path in a column "
                "file, name this table after it, or give subjects and dates."
            )
        return found


def _tells_the_clock(entry: Entry) -> bool:
    return bool(entry.readings.keys() & {"shown", "day"})


def _meets(entry: Entry, recording: Recording) -> bool:
    for reckoning in (x for x in ("utc", "shown", "day") if x in entry.readings):
        spans = place([entry], recording, reckoning)
        if not np.isnan(spans).any():
            return bool(within(spans, recording)[0])
    return False


def _spellings(path: str) -> set[str]:
    """Each tail of the path, with and without its suffix; and the name of a file's part."""
    file, _, part = path.rpartition("#") if "#" in PurePosixPath(path).name else (path, "", "")
    wholes = {path, file, re.sub(r"\.\w+$", "", file), ENDING.sub("", file, 1)}
    tails = {"/".join(x.split("/")[at:]) for x in wholes for at in range(x.count("/") + 1)}
    return (tails | {part}) - {""}
