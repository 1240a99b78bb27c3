"""DeepLabCut's H5: a pandas table, whose columns are named by scorer, animal, part and axis.

pandas would unpickle the file's attributes, which can run any code. Here none is unpickled.
"""

import pickletools
from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import NotARecording
from doae.io.formats.hdf5.table import TrackTable, array, member, texts

Column = tuple[str, ...]

# All that a pickled list of tuples of names is made of, by what it does.
NAMES = {"UNICODE", "STRING", "BINUNICODE", "SHORT_BINUNICODE", "INT", "LONG", "BININT1"}
REMEMBERS = {"PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"}
RECALLS = {"GET", "BINGET", "LONG_BINGET"}
ENDS_TUPLE = {"TUPLE", "TUPLE3"}
FRAMING = {"PROTO", "FRAME", "MARK", "LIST", "EMPTY_LIST", "APPEND", "APPENDS", "STOP"}


def deeplabcut_table(file: Any, path: Path) -> TrackTable | None:
    for key in file:
        group = member(file, key)
        if group is None:
            continue
        kind = group.attrs.get("pandas_type")
        if kind in (b"frame_table", "frame_table"):
            frames, blocks, columns = _in_table_format(group, path)
        elif kind in (b"frame", "frame") and "axis0_level0" in group:
            frames, blocks, columns = _in_fixed_format(group, path)
        else:
            continue
        if all(len(column) in (3, 4) for column in columns) and any("x" in x for x in columns):
            if frames is None or frames.dtype.kind not in "iuf":
                raise NotARecording(path, "it lists DeepLabCut's training images")
            # The scorer names the network, which is no part of a channel's name.
            names = [" ".join(column[1:]) for column in columns]
            animals = [column[1] if len(column) == 4 else "" for column in columns]
            notes = ["it is read by the layout of DeepLabCut"]
            return TrackTable(np.hstack(blocks, dtype=float), frames, names, animals, notes)
    return None


def _in_table_format(group: Any, path: Path) -> tuple[Any, list[np.ndarray], list[Column]]:
    """What DeepLabCut mostly writes. Only pickles hold the columns' names."""
    rows = array(group, "table", path)
    fields = [name for name in rows.dtype.names or () if name.startswith("values_block")]
    attributes = group["table"].attrs
    columns = [x for name in fields for x in pickled_columns(bytes(attributes[f"{name}_kind"]))]
    return rows["index"], [rows[name] for name in fields], columns


def _in_fixed_format(group: Any, path: Path) -> tuple[Any, list[np.ndarray], list[Column]]:
    """pandas' default. Each level of the names is a list, and each column's position in it."""
    blocks = []
    columns = []
    while f"block{len(blocks)}_values" in group:
        block = f"block{len(blocks)}"
        levels = []
        while f"{block}_items_level{len(levels)}" in group:
            names = texts(array(group, f"{block}_items_level{len(levels)}", path))
            positions = array(group, f"{block}_items_label{len(levels)}", path)
            levels.append([names[at] for at in positions])
        columns += zip(*levels, strict=True)
        blocks.append(array(group, f"{block}_values", path))
    frames = array(group, "axis1", path) if "axis1" in group else None
    return frames, blocks, columns


def pickled_columns(pickled: bytes) -> list[Column]:
    r"""The tuples of names that a pickle spells out. Its instructions are listed, and never run.

    >>> pickled_columns(b"(l(Vnose\np0\nVx\nta(g0\nVy\nta.")
    [('nose', 'x'), ('nose', 'y')]
    """
    columns = []
    names = []
    memory = {}
    for instruction, argument, _ in pickletools.genops(pickled):
        if instruction.name in NAMES:
            names.append(str(argument))
        elif instruction.name in REMEMBERS:
            memory[len(memory) if argument is None else argument] = names[-1] if names else ""
        elif instruction.name in RECALLS:
            names.append(memory[argument])
        elif instruction.name in ENDS_TUPLE:
            columns.append(tuple(names))
            names = []
        elif instruction.name not in FRAMING:
            raise ValueError("its columns are named by Python objects, which doae does not load")
    return columns
