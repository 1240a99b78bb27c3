"""What either tracker's HDF5 file is read into, and the safe way to its arrays."""

from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.recording import check_size

BYTES_A_VALUE = 8


class TrackTable(NamedTuple):
    values: np.ndarray
    """(frames, columns)."""
    frames: np.ndarray
    """Each row's number in the video."""
    names: list[str]
    animals: list[str]
    """Each column's."""
    notes: list[str]


def member(group: Any, name: str) -> Any:
    """None if there is none. Links, which may lead into other files, are not followed."""
    import h5py

    return group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None


def array(group: Any, name: str, path: Path) -> np.ndarray:
    """A dataset's values, if they lie in this file and are not too many."""
    dataset = member(group, name)
    if dataset is None or dataset.external or dataset.is_virtual:
        raise DoaeError(f'{path} does not hold its "{name}". Export it again.')
    check_size(path, prod(dataset.shape) * dataset.dtype.itemsize / BYTES_A_VALUE, 1)
    return dataset[()]


def texts(values: np.ndarray) -> list[str]:
    return [x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in values.tolist()]
