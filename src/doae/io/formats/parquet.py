"""Parquet."""

from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import parquet

from doae.io.dtypes import plain_columns
from doae.io.formats.extras import parsing
from doae.io.options import Options
from doae.io.slabs import Read, slab_recordings
from doae.io.tables.recordings import split_table
from doae.io.tables.typed import typed_table
from doae.recordings.chunks import chunks
from doae.recordings.details import Source
from doae.recordings.recording import Recording, check_size

PARQUET_SUFFIXES = (".parquet", ".pq")
KIND = "Parquet"


def read_parquet(path: Path, options: Options) -> list[Recording]:
    with parsing(path, KIND):
        metadata = parquet.read_metadata(path)
        # Up to half of the columns may be set aside.
        check_size(path, metadata.num_rows, ceil(metadata.num_columns / 2))
        rows = plain_columns(pd.read_parquet(path))
    return split_table(typed_table(rows, options), Source(str(path)), options)


def parquet_slabs(path: Path, count: int, options: Options) -> list[Read]:
    """A slab is some of the file's row groups."""
    with parsing(path, KIND):
        metadata = parquet.read_metadata(path)
    lengths = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
    first_rows = np.cumsum([1, *lengths]).tolist()
    groups_a_slab = max(len(lengths) // count, 1)
    return [
        partial(_read_slab, path, options, chunk.own, first_rows[chunk.own.start])
        for chunk in chunks(len(lengths), groups_a_slab)
    ]


def _read_slab(path: Path, options: Options, groups: slice, first_row: int) -> list[Recording]:
    with parsing(path, KIND), parquet.ParquetFile(path) as file:
        rows = plain_columns(file.read_row_groups(range(groups.start, groups.stop)).to_pandas())
    return slab_recordings(path, typed_table(rows, options, first_row), options)
