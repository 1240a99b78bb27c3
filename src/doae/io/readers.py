"""Reading each file with the reader for its kind. Much data is left in its files."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import ceil
from pathlib import Path

from doae.errors import DoaeError, NotARecording, OnlyLabels
from doae.io.formats.amc import read_amc
from doae.io.formats.arrays import npy_slabs, read_npy, read_npz
from doae.io.formats.bvh import read_bvh
from doae.io.formats.c3d import read_c3d
from doae.io.formats.compression import COMPRESSION, is_gzipped, kind_of
from doae.io.formats.csv import CSV_SUFFIXES, csv_slabs, planned_csv, read_csv
from doae.io.formats.edf import EDF_SUFFIXES, read_edf
from doae.io.formats.hdf5.reading import HDF5_SUFFIXES, read_hdf5
from doae.io.formats.parquet import PARQUET_SUFFIXES, parquet_slabs, read_parquet
from doae.io.formats.spreadsheets import SPREADSHEET_SUFFIXES, read_spreadsheet
from doae.io.formats.ts import read_ts
from doae.io.options import Options
from doae.io.slabs import Inseparable, Read, stitched
from doae.io.text.parsing import PIECE_BYTES, Parser
from doae.parallel import batches, on_workers, worker_count
from doae.progress import track
from doae.recordings.frames import ArrayFrames
from doae.recordings.recording import Recording
from doae.recordings.stored import Origin, Stored


def _refuse_labels(path: Path, options: Options) -> list[Recording]:
    raise OnlyLabels(path, "it lists labels, which --labels attaches to recordings")


LABEL_SUFFIXES = (".eaf", ".boris")
READERS: dict[str, Callable[[Path, Options], list[Recording]]] = {
    **dict.fromkeys(CSV_SUFFIXES, read_csv),
    **dict.fromkeys(SPREADSHEET_SUFFIXES, read_spreadsheet),
    **dict.fromkeys(PARQUET_SUFFIXES, read_parquet),
    ".npy": read_npy,
    ".npz": read_npz,
    ".ts": read_ts,
    ".bvh": read_bvh,
    ".amc": read_amc,
    ".c3d": read_c3d,
    **dict.fromkeys(EDF_SUFFIXES, read_edf),
    **dict.fromkeys(HDF5_SUFFIXES, read_hdf5),
    **dict.fromkeys(LABEL_SUFFIXES, _refuse_labels),
}
# For the kinds that can be read a slab at a time: about so many readers that cover a file,
# or none if this one must be read whole.
SLAB_READERS: dict[str, Callable[[Path, int, Options], list[Read]]] = {
    **dict.fromkeys(CSV_SUFFIXES, csv_slabs),
    **dict.fromkeys(PARQUET_SUFFIXES, parquet_slabs),
    ".npy": npy_slabs,
}
# Past this many bytes, files are not held in memory, and one file is read in slabs.
LARGE = 2**28
# Parsing takes several times the memory of its text, so a slab is a fraction of that.
SLABS_IN_LARGE = 4
# Files that are left out of memory are parsed twice. To spare that, frames of up to this many
# times LARGE wait for their first use,
KEPT_LARGES = 2
# unless the files are this many times LARGE, when it would save little and memory is dearer.
HUGE_LARGES = 4
# These kinds are packed, as gzipped text is.
COMPRESSED = (".npz", *HDF5_SUFFIXES, *PARQUET_SUFFIXES, *SPREADSHEET_SUFFIXES)

# Files of these kinds may hold anything, such as a licence or a program's cache.
VAGUE = (".txt", ".dat")

Found = list[Recording] | DoaeError

log = logging.getLogger("doae")


@dataclass
class Allowance:
    """How much more may be kept of the frames that are left in their files."""

    n_bytes: int

    def kept(self, frames: list[ArrayFrames]) -> list[ArrayFrames] | None:
        arrays = [array for x in frames for array in (x.values, x.times, x.lines)]
        self.n_bytes -= sum(array.nbytes for array in arrays if array is not None)
        return frames if self.n_bytes >= 0 else None


@dataclass
class Rereading:
    """Gives the frames of what `read` gives. Any that were kept serve once, and are let go."""

    read: Read
    kept: list[ArrayFrames] | None = None

    def __call__(self) -> list[ArrayFrames]:
        frames, self.kept = self.kept, None
        return frames or _frames_of(self.read())

    def __reduce__(self) -> tuple:
        return Rereading, (self.read,)  # Another process reads them for itself.


def read_files(files: Sequence[Path], options: Options) -> Iterator[Found]:
    """Each file's recordings, or else why it holds none. A fault in a vague kind is given too."""
    sizes = [_unpacked_size(file) for file in files]
    if sum(sizes) <= LARGE and worker_count() == 1:
        groups = batches(files, sizes, PIECE_BYTES)
        reads = chain.from_iterable(_planned(group, options) for group in groups)
        return map(_attempt, track(files, "Reading"), reads)
    # Workers have their own current folders.
    return _left_in_files([file.absolute() for file in files], sizes, options)


def left_in_file(read: Read, allowance: Allowance | None = None) -> list[Recording]:
    """What `read` gives, without the frames, which `read` is called again for."""
    found = read()
    origin = Origin(Rereading(read, allowance.kept(_frames_of(found)) if allowance else None))
    recordings = []
    for position, recording in enumerate(found):
        ends = recording.ends.ravel()
        stored = Stored.of(recording.frames, ends, origin, position, str(recording.name))
        recordings.append(recording.replace(values=stored))
    return recordings


def _frames_of(recordings: Sequence[Recording]) -> list[ArrayFrames]:
    return [recording.frames.read() for recording in recordings]


def _unpacked_size(file: Path) -> int:
    size = file.stat().st_size
    return size * COMPRESSION if kind_of(file) in COMPRESSED or is_gzipped(file) else size


def _reader(file: Path, options: Options) -> Read:
    return partial(READERS.get(kind_of(file), read_csv), file, options)


def _planned(files: Sequence[Path], options: Options) -> list[Read]:
    """What reads each file. Those of delimited text share a parser."""
    parser = Parser()
    reads = []
    for file in files:
        read = _reader(file, options)
        if kind_of(file) in CSV_SUFFIXES:
            with suppress(DoaeError):  # It is met again in this file's turn.
                read = planned_csv(file, options, parser)
        reads.append(read)
    return reads


def _attempt(file: Path, read: Read) -> Found:
    try:
        return read()
    except NotARecording as refusal:
        return refusal
    except DoaeError as fault:
        if kind_of(file) in VAGUE:
            return fault
        raise


def _left_in_files(files: Sequence[Path], sizes: list[int], options: Options) -> Iterator[Found]:
    large = [(file, size) for file, size in zip(files, sizes, strict=True) if size > LARGE]
    slabs = dict(on_workers(partial(_slabs, options), large, "Looking through large files"))
    reads_by_file = [slabs.get(file) or [_reader(file, options)] for file in files]
    file_reads = []
    read_sizes = []
    for file, reads, size in zip(files, reads_by_file, sizes, strict=True):
        file_reads += [(file, read) for read in reads]
        read_sizes += [size // len(reads) + 1] * len(reads)
    tasks = batches(file_reads, read_sizes, LARGE // SLABS_IN_LARGE)
    may_keep = sum(sizes) <= HUGE_LARGES * LARGE and worker_count() == 1
    allowance = Allowance(KEPT_LARGES * LARGE) if may_keep else None
    found = chain.from_iterable(on_workers(partial(_without_frames, allowance), tasks, "Reading"))
    for file, reads in zip(files, reads_by_file, strict=True):
        parts = list(islice(found, len(reads)))
        faults = [x for x in parts if not isinstance(x, list | NotARecording)]
        if faults or len(parts) == 1:
            yield (faults or parts)[0]
            continue
        try:
            yield stitched(file, [x for x in parts if isinstance(x, list | NotARecording)], options)
        except Inseparable as cause:
            log.warning("%s is read whole, which takes much memory, since %s.", file, cause.args[1])
            yield from _without_frames(None, [(file, _reader(file, options))])


def _slabs(options: Options, sized: tuple[Path, int]) -> tuple[Path, list[Read]]:
    file, size = sized
    slab_readers = SLAB_READERS.get(kind_of(file))
    count = ceil(SLABS_IN_LARGE * size / LARGE)
    return file, slab_readers(file, count, options) if slab_readers else []


def _without_frames(allowance: Allowance | None, reads: Sequence[tuple[Path, Read]]) -> list[Found]:
    return [_attempt(file, partial(left_in_file, read, allowance)) for file, read in reads]
