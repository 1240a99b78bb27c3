"""Parsing delimited text into a table of numbers and text."""

import io
import re
import warnings
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from pyarrow.compute import call_function

from doae.errors import DoaeError
from doae.io.table import TEXT, Cells, Column, ColumnPart, Table
from doae.io.text.dialect import count_of, line_error, split_rows
from doae.io.text.numbers import MISSING, SWITCH_WORDS, numbers_by_code
from doae.io.text.plan import Kind, Plan
from doae.parallel import in_threads
from doae.recordings.names import CACHED_HEADERS

# A number in a form that is not read, such as (1.5), 1 234 or 1.5 kg, but no date or version.
ALMOST_NUMBER = re.compile(
    r"(?!\d+\.\d+\.(\d\d?|\d{4})\b)[-+(]?\d[\d\s.,']*[-)%]?|-?\d+[.,]\d+ ?\D{1,5}"
)
# The parsers read these themselves. Other spellings are understood too, but cell by cell.
USUAL_MISSING = [*MISSING, *map(str.upper, MISSING), "NaN", "None"]
# Text is parsed in pieces of about this size: long ones cut up, and short ones joined. A piece
# then outweighs Arrow's start, and is still in the processor's cache when it is copied out.
PIECE_BYTES = 2**20
BLANK = pa.scalar("", pa.large_string())
NO_TEXT = pa.scalar(None, pa.large_string())


class Shape(NamedTuple):
    """All that Arrow is told of a table. Files that agree in it can be parsed as one."""

    delimiter: str
    decimal: str
    are_numbers: tuple[bool, ...]


@dataclass(eq=False)
class Body:
    """A file's rows of data, in UTF-8."""

    data: bytes
    start: int
    """The byte of `data` at which they begin, on `first_line` of the file."""
    first_line: int
    plan: Plan
    cells: Cells | None = None
    """Once they are parsed, if they are regular."""

    @property
    def view(self) -> memoryview:
        return memoryview(self.data)[self.start :]

    def has_open_quote(self) -> bool:
        """Arrow would take all that follows for one cell. Finding is quicker than counting."""
        if self.data.find(b'"', self.start) < 0:
            return False
        return any(count_of('"', piece) % 2 for piece in self.pieces())

    def pieces(self) -> list[memoryview]:
        """Each of whole lines."""
        edges = [self.start]
        while edges[-1] < len(self.data):
            line_end = self.data.find(b"\n", edges[-1] + PIECE_BYTES)
            edges.append(len(self.data) if line_end < 0 else line_end + 1)
        return [memoryview(self.data)[start:stop] for start, stop in pairwise(edges)]


class Parser:
    """Parses the short tables that it is given together, when the first one is wanted.

    To start, Arrow takes several times as long as to parse a hundred rows.
    """

    def __init__(self) -> None:
        self._waiting: dict[Shape, list[Body]] = defaultdict(list)

    def add(self, source: object, data: bytes, plan: Plan, line: int = 1) -> Callable[[], Table]:
        """What gives the table in `data`, which is UTF-8 and begins at that `line` of its file."""
        first_line = max(plan.first_line, line)
        lines = io.BytesIO(data)
        for _ in range(first_line - line):
            lines.readline()
        body = Body(data, lines.tell(), first_line, plan)
        if not plan.is_spaced and not body.has_open_quote():
            are_numbers = tuple(kind in (Kind.NUMBERS, Kind.NOTHING) for kind in plan.kinds)
            self._waiting[Shape(plan.delimiter, plan.decimal, are_numbers)].append(body)
        return partial(self._table, source, body)

    def _table(self, source: object, body: Body) -> Table:
        while self._waiting:
            shape, bodies = self._waiting.popitem()
            short = list(filter(_may_be_joined, bodies))
            if len(short) > 1:
                _parse_together(short, shape)
            for other in bodies:
                if other.cells is None and (arrays := _parse_regular(other.pieces(), shape)):
                    other.cells = _cells(other, shape, *arrays)
        return _finished(source, body)


def parse_table(source: object, data: bytes, plan: Plan, line: int = 1) -> Table:
    """The table in `data`, which is UTF-8 and begins at that `line` of its file."""
    return Parser().add(source, data, plan, line)()


def _finished(source: object, body: Body) -> Table:
    """Without empty rows, and with numbers wherever a column is made of them."""
    cells, plan = body.cells, body.plan
    kinds_with_words = (Kind.WORDS,)
    if cells is None:
        cells = Cells.of(_parse_any(source, body))
        kinds_with_words = (Kind.WORDS, Kind.NUMBERS, Kind.NOTHING)
    if _has_row_without_floats(cells):
        cells = Cells.of(cells.frame.dropna(how="all"))
    changed = {}
    for name, kind in zip(plan.names, plan.kinds, strict=True):
        if kind in kinds_with_words and cells.kind(name) not in "fiub":
            column = _as_numbers(source, cells, name, plan)
            if column is not None:
                changed[name] = column
    if changed:
        cells = cells.replaced(changed)
    units = dict(zip(plan.names, plan.units, strict=False))
    return Table(cells, units, plan.decimal, has_lines=True)


def _has_row_without_floats(cells: Cells) -> bool:
    """The first column is enough to clear most tables."""
    lacks_first = np.isnan(cells.floats[:, :1])
    return bool(lacks_first.all(axis=1).any() and np.isnan(cells.floats).all(axis=1).any())


def _may_be_joined(body: Body) -> bool:
    """Arrow passes over a byte order mark only where it starts."""
    return 0 < len(body.view) <= PIECE_BYTES and not body.data.startswith(BOM_UTF8, body.start)


def _parse_together(bodies: Sequence[Body], shape: Shape) -> None:
    """Give each its cells, unless one of them is irregular."""
    texts = [x.view if x.data.endswith(b"\n") else bytes(x.view) + b"\n" for x in bodies]
    arrays = _parse_regular([memoryview(b"".join(texts))], shape)
    if arrays is None:
        return
    floats, words = arrays
    edges = accumulate((count_of("\n", text) for text in texts), initial=0)
    for body, (start, stop) in zip(bodies, pairwise(edges), strict=True):
        own = np.asfortranarray(floats[start:stop])
        body.cells = _cells(body, shape, own, [ColumnPart(x, slice(start, stop)) for x in words])


def _cells(body: Body, shape: Shape, floats: np.ndarray, words: list[Any]) -> Cells:
    names = body.plan.names
    lines = pd.RangeIndex.from_range(range(body.first_line, body.first_line + len(floats)))
    of_words = (x for x, is_number in zip(names, shape.are_numbers, strict=True) if not is_number)
    return Cells(names, lines, floats, dict(zip(of_words, words, strict=True)))


def _parse_regular(
    pieces: Sequence[memoryview], shape: Shape
) -> tuple[np.ndarray, list[Column]] | None:
    """The numbers as one array and each column of words; None unless each line is a plain row.

    Arrow takes only full rows, and cannot say where one is not. It is kept because a whole read
    takes two to three times as long without it, even on one core.
    """
    if not pieces:
        return None
    counts = list(map(_count_lines, pieces))
    floats = np.empty((sum(counts), sum(shape.are_numbers)), order="F")
    outputs = [floats[start:stop] for start, stop in pairwise(accumulate(counts, initial=0))]
    try:
        words = in_threads(
            lambda at: _parse_piece(pieces[at], shape, outputs[at]), range(len(pieces))
        )
    except pa.ArrowInvalid:
        return None
    columns = (pa.chunked_array(chunks) for chunks in zip(*words, strict=True))
    return floats, [Column(pd.array(column, TEXT)) for column in columns]


def _count_lines(text: memoryview) -> int:
    """The last may lack its newline."""
    return count_of("\n", text[:-1]) + 1


def _parse_piece(piece: memoryview, shape: Shape, floats: np.ndarray) -> list[pa.Array]:
    """Fill `floats`, which has a row for each line, and give the columns of words."""
    names = list(map(str, range(len(shape.are_numbers))))
    table = csv.read_csv(
        pa.BufferReader(piece),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(piece)),
        csv.ParseOptions(delimiter=shape.delimiter, ignore_empty_lines=False),
        _conversion(shape),
    )
    if len(table) != len(floats):
        raise pa.ArrowInvalid("A cell spans lines.")
    [batch] = table.combine_chunks().to_batches()
    numeric = list(compress(names, shape.are_numbers))
    if numeric:
        floats[:] = batch.select(numeric).to_tensor(null_to_nan=True, row_major=False).to_numpy()
    return [_blank_as_missing(column) for column in batch.drop_columns(numeric).columns]


@lru_cache(CACHED_HEADERS)
def _conversion(shape: Shape) -> Any:
    types = [pa.float64() if is_number else pa.large_string() for is_number in shape.are_numbers]
    return csv.ConvertOptions(
        column_types={str(at): kind for at, kind in enumerate(types)},
        decimal_point=shape.decimal,
        null_values=USUAL_MISSING,
    )


def _blank_as_missing(column: Any) -> Any:
    is_blank = call_function("equal", [column, BLANK])
    return call_function("if_else", [is_blank, NO_TEXT, column]) if is_blank.true_count else column


def _parse_any(source: object, body: Body) -> pd.DataFrame:
    """A row for every line. Short rows end in missing values."""
    plan = body.plan
    width = len(plan.names)
    # Spare columns take the delimiters at a row's end. No trimmed name begins with a space.
    spare = [f" {at}" for at in range(max(plan.trailing_cells, 1))]
    kinds = dict(zip(plan.names, plan.kinds, strict=True)) | dict.fromkeys(spare, Kind.TEXT)
    # Among words, "none" may be a state.
    missing = {
        name: USUAL_MISSING if kind is Kind.NUMBERS else [""] for name, kind in kinds.items()
    }
    data = io.BytesIO(body.data)
    data.seek(body.start)
    problem = "some row is too long."
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            rows = pd.read_csv(
                data,
                sep=plan.delimiter,
                decimal=plan.decimal,
                names=list(kinds),
                index_col=False,
                dtype={name: str for name, kind in kinds.items() if kind is Kind.TEXT},
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=missing,
                low_memory=False,
            )
        if not any(cell.strip() for name in spare for cell in rows.pop(name).dropna()):
            rows.index += body.first_line
            rows.columns = pd.Index(plan.names, dtype=object)
            return rows
    except (pd.errors.ParserError, pd.errors.ParserWarning) as cause:
        problem = str(cause).strip()
    # Empty lines stand in for those above, so that lines are numbered as in the file.
    text = "\n" * (body.first_line - 1) + str(body.view, "utf-8")
    for row in split_rows(source, text, plan.delimiter):
        if len(row.cells) > width:
            raise line_error(
                source,
                row.line,
                f"more cells than the header's {width}. Remove them, or give --header-line if "
                "the wrong line was taken for the header.",
            )
    raise DoaeError(f"{source}: {problem} Give every row the header's {width} columns.")


def _as_numbers(source: object, cells: Cells, name: str, plan: Plan) -> Any:
    """The column as numbers if most of it is, or None if it stays as it is.

    A stray word among numbers is an error.
    """
    codes, different = cells.factorized(name)
    words = [str(cell).strip().lower() for cell in different]
    words.append("")  # For an empty cell's code, -1.
    is_given = np.array([word in plan.missing for word in words])
    numbers, is_word = numbers_by_code(different, plan.decimal)
    numbers[is_given] = np.nan
    is_word &= ~is_given
    if not is_word.any():
        return numbers[codes]
    counts = np.bincount(codes[codes >= 0], minlength=len(words))
    # "off" among other words is one more state.
    is_switch = np.array([word in SWITCH_WORDS for word in words]) & ~is_given
    n_words = counts[is_word | is_switch].sum()
    n_present = counts[is_word | ~np.isnan(numbers)].sum()
    is_failed = np.array([bool(ALMOST_NUMBER.fullmatch(word)) for word in words]) & is_word
    if n_words > n_present / 2 and counts[is_failed].sum() < counts[is_word].sum() / 2:
        return cells[name].mask(is_given[codes]) if is_given.any() else None
    at = int(is_word[codes].argmax())
    raise line_error(
        source,
        cells.index[at],
        f'"{different[codes[at]]}" in the column "{name}" is not a number like '
        f"1234{plan.decimal}5. "
        "Correct it, or name it with --missing-values if it stands for a missing value.",
    )
