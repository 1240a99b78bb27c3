"""Writing tables in the format that an output's suffix names."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa

from doae.errors import DoaeError
from doae.files import replacing
from doae.io.formats.parquet import PARQUET_SUFFIXES
from doae.io.text.writer import Columns, Csv, as_csv, write_csv
from doae.recordings.names import unescape

# Suffixes that promise a format which doae does not write. Any other gets CSV.
OTHER_FORMATS = re.compile(
    r"\.(tsv|tab|xls.?|ods|jsonl?|xml|html?|np[yz]|mat|h5|hdf5?|nc|feather|arrow|pkl|pickle|rds"
    r"|sqlite|db|zip|bz2|xz|zst|[eb]df|c3d|bvh|amc|ts|doae|onnx|pdf|png)",
    re.I,
)
# A column that one recording has as seconds, and another as dates, takes the later type.
TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}


def check_format(path: Path | None) -> None:
    """Refuse a name that would make a table look like something else."""
    if path is None:
        return
    unpacked = Path(path.name.removesuffix(".gz"))
    if OTHER_FORMATS.fullmatch(unpacked.suffix) or is_parquet(unpacked) != is_parquet(path):
        raise DoaeError(
            f"{path}: doae does not write tables in this format. "
            "End the name in .csv, .csv.gz or .parquet."
        )


def is_parquet(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in PARQUET_SUFFIXES


def write_tables(tables: Iterable[Csv | Columns], path: Path | None) -> None:
    """Write tables with the same columns one below another, to `path` or else to stdout."""
    check_format(path)
    if path and is_parquet(path):
        _write_parquet((x if isinstance(x, Csv) else as_csv(x) for x in tables), path)
    else:
        write_csv(tables, path)


def _write_parquet(tables: Iterable[Csv], path: Path) -> None:
    """The lines wait in a scratch file, since a column's type is known only after the last."""
    from pyarrow import csv, parquet

    header = ""
    kinds = []
    with replacing(path) as scratch, TemporaryFile(dir=scratch.parent) as lines:
        for table in tables:
            lines.write((table.lines if header else table.header + table.lines).encode())
            header = table.header
            pairs = zip(kinds or table.kinds, table.kinds, strict=True)
            kinds = [max(pair, key=list(TYPES).index) for pair in pairs]
        lines.seek(0)
        names = csv.read_csv(pa.py_buffer(header.encode())).column_names
        schema = pa.schema(zip(names, map(TYPES.get, kinds), strict=True))
        batches = csv.open_csv(
            lines,
            parse_options=csv.ParseOptions(newlines_in_values=True),
            convert_options=csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True
            ),
        )
        with parquet.ParquetWriter(scratch, schema) as writer:
            for batch in batches:
                writer.write(pa.record_batch(list(map(_unescaped, batch.columns)), schema))


def _unescaped(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    codes = column.dictionary_encode()
    texts = pa.array(map(unescape, codes.dictionary.to_pylist()), pa.string())
    return texts.take(codes.indices)
