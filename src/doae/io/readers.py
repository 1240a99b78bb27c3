"""Reading each file with the reader for its kind. Much data is left in its files."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from doae.errors import NotARecording
from doae.io.formats.amc import read_amc
from doae.io.formats.arrays import read_npy, read_npz
from doae.io.formats.bvh import read_bvh
from doae.io.formats.c3d import read_c3d
from doae.io.formats.edf import EDF_SUFFIXES, read_edf
from doae.io.formats.sheets import PARQUET, SPREADSHEETS, read_parquet, read_spreadsheet
from doae.io.formats.ts import read_ts
from doae.io.options import Options
from doae.io.slabs import Inseparable, Read, slab_readers, stitched
from doae.io.tables.recordings import DELIMITED, read_csv
from doae.parallel import batches, on_workers, worker_count
from doae.progress import track
from doae.recordings.frames import ArrayFrames
from doae.recordings.recording import Recording
from doae.recordings.stored import Origin, Stored

READERS: dict[str, Callable[[Path, Options], list[Recording]]] = {
    **dict.fromkeys(DELIMITED, read_csv),
    **dict.fromkeys(SPREADSHEETS, read_spreadsheet),
    **dict.fromkeys(PARQUET, read_parquet),
    ".npy": read_npy,
    ".npz": read_npz,
    ".ts": read_ts,
    ".bvh": read_bvh,
    ".amc": read_amc,
    ".c3d": read_c3d,
    **dict.fromkeys(EDF_SUFFIXES, read_edf),
}
# Past this many bytes, files are not held in memory, and one file is read in slabs.
LARGE = 2**28
PACKED, PACKING = (".npz", *PARQUET, *SPREADSHEETS), 4

Found = list[Recording] | NotARecording

log = logging.getLogger("doae")


def read_files(files: Sequence[Path], options: Options) -> Iterator[Found]:
    """Each file's recordings, named by what follows its path, or else why it holds none."""
    sizes = [x.stat().st_size * (PACKING if x.suffix.lower() in PACKED else 1) for x in files]
    if sum(sizes) <= LARGE and worker_count() == 1:
        return (_attempt(_reader(file, options), file) for file in track(files, "Reading"))
    # Workers have their own current folders.
    return _left_in_files([file.absolute() for file in files], sizes, options)


def left_in_file(read: Read) -> list[Recording]:
    """What `read` gives, without the frames, which `read` is called again for."""
    origin = Origin(partial(_frames_of, read))
    recordings = []
    for position, recording in enumerate(read()):
        ends = recording.ends.ravel()
        stored = Stored.of(recording.frames, ends, origin, position, str(recording.name))
        recordings.append(recording.replace(values=stored))
    return recordings


def _frames_of(read: Read) -> list[ArrayFrames]:
    return [recording.frames.read() for recording in read()]


def _reader(file: Path, options: Options) -> Read:
    return partial(READERS.get(file.suffix.lower(), read_csv), file, options)


def _attempt(read: Read, file: Path) -> Found:
    try:
        recordings = read()
    except NotARecording as refusal:
        return refusal
    for recording in recordings:
        recording.name = str(recording.name).removeprefix(str(file))
    return recordings


def _left_in_files(files: Sequence[Path], sizes: list[int], options: Options) -> Iterator[Found]:
    large = [(file, size) for file, size in zip(files, sizes, strict=True) if size > LARGE]
    slabs = dict(on_workers(partial(_slabs, options), large, "Looking through large files"))
    plans = [slabs.get(file) or [_reader(file, options)] for file in files]
    jobs = [(read, file) for plan, file in zip(plans, files, strict=True) for read in plan]
    shares = [size // len(plan) + 1 for plan, size in zip(plans, sizes, strict=True) for _ in plan]
    found = chain.from_iterable(on_workers(_outlines, batches(jobs, shares, LARGE // 4), "Reading"))
    for file, plan in zip(files, plans, strict=True):
        parts = list(islice(found, len(plan)))
        try:
            yield stitched(file, parts, options) if len(parts) > 1 else parts[0]
        except Inseparable as cause:
            log.warning("%s is read whole, which takes much memory, since %s.", file, cause.args[1])
            yield from _outlines([(_reader(file, options), file)])


def _slabs(options: Options, sized: tuple[Path, int]) -> tuple[Path, list[Read]]:
    file, size = sized
    return file, slab_readers(file, -(-4 * size // LARGE), options)


def _outlines(jobs: Sequence[tuple[Read, Path]]) -> list[Found]:
    return [_attempt(partial(left_in_file, read), file) for read, file in jobs]
