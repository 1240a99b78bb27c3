"""Finding the recordings that an entry is about: by name, then subject, then clock time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from doae.io.annotations.entry import Entry, TimeBase, extent, place, within
from doae.io.annotations.media import ANNOTATED_SUFFIXES
from doae.recordings.clock import DAY
from doae.recordings.details import Source
from doae.recordings.labels import subject_key
from doae.recordings.recording import Recording

# What a recording's name may have, and the name of its annotations lack.
ENDING = re.compile(r"([-_ ](psg|eeg|raw|data))?(\.\w+)?(\.gz)?$")
# What DeepLabCut and SLEAP add to the name of the video.
TRACKER = re.compile(
    r"(dlc_|deepcut_|_superanimal_)[^/]*$"
    r"|(\.\w{3,4})?(\.[\d_]{13})?(\.predictions|\.analysis|\.slp)[^/]*$"
)
# SLEAP's exports start with the project's name and the video's number in it.
SLEAP_EXPORT = re.compile(r"[^/]*\.\d{3}_([^/]+)\.analysis\.\w+$")
# What the name of a video's copy may have, which was made so that it would play for labelling.
COPY = re.compile(r"[-_ .](re-?encoded?|converted|compressed|resized|h26[45]|copy)$")


class Matcher:
    """Recordings are known by their positions, and named by their paths below `root`."""

    def __init__(self, recordings: Sequence[Recording], root: Path, among: Sequence[int]) -> None:
        self._recordings = recordings
        self._among = set(among)
        self._by_path: dict[str, int] = {}
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_subject: dict[str, set[int]] = defaultdict(set)
        self._by_clock_zero: dict[float | None, set[int]] = defaultdict(set)
        # When each starts and ends, in seconds since 1970. One without dates could be at any time.
        self._starts = np.full(len(recordings), -np.inf)
        self._ends = np.full(len(recordings), np.inf)
        for at in among:
            recording = recordings[at]
            source = recording.source._replace(file=(root / recording.source.file).as_posix())
            self._by_path[str(source)] = at
            for spelling in _spellings(source):
                self._by_name[spelling].add(at)
            self._by_subject[subject_key(recording.subject or "")].add(at)
            if clock := recording.calendar:
                self._by_clock_zero[clock.zero].add(at)
                if clock.dated:
                    self._starts[at], self._ends[at] = clock.zero + np.array(extent(recording))

    def find(self, entry: Entry, is_lone: bool) -> set[int]:
        """`is_lone` says that its file is the only one, and is about one recording."""
        subject = subject_key(entry.subject)
        of_subject = (self._by_subject[subject] or self._named(entry.subject)) if subject else set()
        if entry.file:
            found = self._of_file(entry)
            if len(found) > 1:
                found = (found & of_subject) or found
        elif of_subject and not entry.spans:
            return of_subject
        else:
            # A subject that no recording has may be that of one which names none.
            possible = of_subject or (self._by_subject[""] if subject else self._among)
            hinted = self._hinted(entry, possible)
            found = hinted or possible
            is_only_choice = is_lone and len(self._among) == 1
            if not (hinted or of_subject or is_only_choice):
                return self._by_clock(entry, found) if _tells_the_clock(entry) or is_lone else set()
        if len(found) < 2:
            return found
        is_one_file = len({self._recordings[at].source.file for at in found}) == 1
        if is_one_file and not entry.spans:
            return found
        return self._by_clock(entry, found)

    def _of_file(self, entry: Entry) -> set[int]:
        path = (Path(entry.source.file).absolute().parent / entry.file).as_posix()
        return {self._by_path[path]} if path in self._by_path else self._named(entry.file)

    def _hinted(self, entry: Entry, possible: set[int]) -> set[int]:
        for hint in entry.hints:
            if found := self._named(hint) & possible:
                return found
        return self._by_clock_zero[entry.clock_zero] & possible

    def _named(self, name: str) -> set[int]:
        name = _folded(name).replace("\\", "/").removeprefix("./")
        if name.endswith(ANNOTATED_SUFFIXES):
            name = PurePosixPath(name).stem
        for spelling in (name, COPY.sub("", name)):
            if spelling in self._by_name:
                return self._by_name[spelling]
        return set()

    def _by_clock(self, entry: Entry, candidates: set[int]) -> set[int]:
        if TimeBase.LOCAL in entry.spans:
            # A quick sieve, with a day to spare for any offset from UTC.
            start, end = entry.spans[TimeBase.LOCAL]
            is_near = (self._starts - DAY < end) & (start < self._ends + DAY)
            candidates = candidates & set(np.flatnonzero(is_near).tolist())
        found = {at for at in candidates if _meets(entry, self._recordings[at])}
        if len(candidates) > 1 and self._is_unclear(entry, candidates, found):
            first, second, *_ = (self._recordings[at].name for at in sorted(candidates))
            raise entry.error(
                f"it could be about {first} or {second}. Give the recording's path in a column "
                "file, name this table after it, or give subjects and dates."
            )
        return found

    def _is_unclear(self, entry: Entry, candidates: set[int], found: set[int]) -> bool:
        """Whether the clock fails to say which of the candidates are meant."""
        if len({subject_key(self._recordings[at].subject or "") for at in found}) > 1:
            return True
        if TimeBase.LOCAL in entry.spans:
            return False
        if TimeBase.MIDNIGHT not in entry.spans:
            return True
        if not all(self._recordings[at].calendar for at in candidates):
            return True
        # A time of day fits the recordings of every day.
        starts = [float(self._starts[at]) for at in found]
        return bool(found) and max(starts) - min(starts) > DAY / 2


def _tells_the_clock(entry: Entry) -> bool:
    return TimeBase.LOCAL in entry.spans or TimeBase.MIDNIGHT in entry.spans


def _meets(entry: Entry, recording: Recording) -> bool:
    """Whether it falls within the recording, on the surest clock that they share."""
    for base in (TimeBase.UTC, TimeBase.LOCAL, TimeBase.MIDNIGHT):
        if base in entry.spans:
            spans = place([entry], recording, base)
            if not np.isnan(spans).any():
                return bool(within(spans, recording)[0])
    return False


def _spellings(source: Source) -> set[str]:
    """What a table may call it: each tail of its path, with or without the suffix or its part."""
    file = _folded(source.file)
    part = tuple(map(_folded, source.part))
    paths = {str(Source(file, part[:length])) for length in range(len(part) + 1)}
    paths |= {re.sub(r"\.\w+$", "", file), file.removesuffix(".gz"), ENDING.sub("", file, 1)}
    paths |= {TRACKER.sub("", file), SLEAP_EXPORT.sub(r"\1", file)}
    spellings = set(part[-1:])
    for path in paths:
        folders = path.split("/")
        spellings |= {"/".join(folders[at:]) for at in range(len(folders))}
    return spellings - {""}


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
