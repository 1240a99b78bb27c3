"""Long tables, in which key columns say which signal each row reports."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.table import Cells
from doae.io.tables.logs import Tag
from doae.io.tables.states import has_states
from doae.io.text.header import TAG
from doae.io.text.numbers import numbers_of
from doae.io.text.parsing import ALMOST_NUMBER
from doae.recordings.details import Assumption
from doae.recordings.names import plain_name
from doae.recordings.recording import MAX_CHANNELS, check_size
from doae.recordings.resample import spread

KEY = re.compile(
    rf"{TAG.pattern}|(measurement|device|station|site|location|node|machine|host|axis|track|"
    r"marker|joint|body ?part|keypoint)( ?name| id)?"
)
# A log on change may report twice in a second. With more than this share, a key is lacking.
CLASH_SHARE = 0.1
# Sources take turns if the key changes on more than this share of the rows.
TURNS_SHARE = 0.25
# A key's values each come on at least this many rows, on average. A row's own id does not.
ROWS_A_KEY = 3
JUDGED_ROWS = 5000


def find_keys(rows: pd.DataFrame, tag: str, clocks: list[str], spare: list[str]) -> list[str]:
    """The `tag`, and those of the `spare` columns that tell more signals apart."""
    keys = [tag]
    for name in spare:
        if KEY.fullmatch(plain_name(name)) and _count(rows, [*keys, name]) > _count(rows, keys):
            keys.append(name)
    # Names come before numbers, which may only be the export's own numbering of its signals.
    others = [name for name in spare if name not in keys and _may_be_key(rows[name])]
    others.sort(key=lambda name: rows[name].dtype.kind in "fiu")
    for name in others if clocks else ():
        n_apart = _count(rows, [*clocks, *keys])
        if n_apart >= (1 - CLASH_SHARE) * len(rows):
            break
        # A key multiplies the signals at each time. A quality flag parts only a few rows.
        if _count(rows, [*clocks, *keys, name]) >= min(1.5 * n_apart, len(rows)):
            keys.append(name)
    # What is measured comes before where, whatever the order of the columns.
    return sorted(keys, key=lambda x: (not TAG.fullmatch(plain_name(x)), "sensor" in x.lower(), x))


def refuse_turns(source: object, cells: Cells, order: list[str], spare: list[str]) -> None:
    """Rows of several sensors or animals in turn must not pass for the frames of one.

    `order` are the columns of times or frame numbers.
    """
    for name in spare:
        codes, _ = cells[name].array[:JUDGED_ROWS].factorize()
        if np.mean(codes < 0) > 0.5 or np.sum(np.diff(codes) != 0) <= TURNS_SHARE * len(codes):
            continue
        head = cells.frame[[*order, name]].iloc[:JUDGED_ROWS]
        parts_repeats = bool(order) and (
            head.duplicated(order).mean() > TURNS_SHARE and not head.duplicated().any()
        )
        if _may_be_key(head[name]) and (parts_repeats or KEY.fullmatch(plain_name(name))):
            raise DoaeError(
                f'{source}: its rows take turns between the values of "{name}". Give '
                f"--key-columns {name} if those are sensors of one recording, or "
                f"--split-column {name} if each is a recording."
            )


def series_names(keys: pd.DataFrame) -> pd.Series:
    """Each row's signal, named by its keys."""
    first, *others = (
        column.astype("str").str.normalize("NFKC").str.strip() for _, column in keys.items()
    )
    if not others:
        return first
    names = first.str.cat(pd.concat(others, axis=1), sep=" ", na_rep="").str.strip()
    return names.where(names != "")


def long_tags(
    names: pd.Series, readings: pd.DataFrame, times: np.ndarray, decimal: str
) -> tuple[list[Tag], list[str]]:
    """A tag for each of `names` and each column of `readings`, and notes on them."""
    order = np.argsort(times, kind="stable")
    names = names.iloc[order]
    readings = readings.iloc[order]
    times = times[order]
    rows_by_tag = names.groupby(names.str.lower()).indices
    check_size("The log", 1, len(rows_by_tag))
    tags = []
    notes: list[str] = []
    if names.hasnans:
        line = names.index[names.isna()].min()
        notes.append(Assumption(f"rows that name no signal, such as line {line}, are left out"))
    for _, rows in sorted(rows_by_tag.items()):
        for column, cells in readings.iloc[rows].items():
            name = names.iloc[rows[0]]
            if readings.shape[1] > 1:
                name = f"{name} {column}"
                if cells.isna().all():
                    continue
            values = _tag_values(cells.rename(name), decimal, notes)
            if values is not None:
                tags.append(_without_clashes(times[rows], values, cells.index, notes))
    return tags, notes


def _tag_values(cells: pd.Series, decimal: str, notes: list[str]) -> pd.Series | None:
    """A tag that is mostly words is a state. A word in a tag of numbers is a bad reading."""
    name = cells.name
    if cells.dtype.kind in "fiub":
        return cells.astype(float)
    numbers, is_word = numbers_of(cells, decimal)
    # Each tag may come from its own instrument, with its own decimal mark.
    numbers[is_word], is_word[is_word] = numbers_of(cells[is_word], ".")
    n_words = is_word.sum()
    words = cells[is_word].astype("str").str.strip()
    if n_words > len(cells) / 2 and words.str.fullmatch(ALMOST_NUMBER).mean() < 0.5:
        words = cells.astype("str").str.strip().str.lower()
        if has_states(words):
            return words
        notes.append(f'"{name}" is text, set aside')
        return None
    if n_words:
        first = int(is_word.argmax())
        notes.append(
            Assumption(
                f'assumed that {n_words} words among the numbers of "{name}" are bad '
                f'readings, such as "{cells.iloc[first]}" on line {cells.index[first]}'
            )
        )
    return pd.Series(numbers, name=name)


def _without_clashes(
    times: np.ndarray, values: pd.Series, lines: pd.Index, notes: list[str]
) -> Tag:
    """Rows that repeat count once. Different readings under one stamp follow one another."""
    shares_stamp = np.append(False, np.diff(times) == 0)
    if not shares_stamp.any():
        return Tag(times, values)
    codes, _ = pd.factorize(values)
    clashes = shares_stamp & np.append(False, np.diff(codes) != 0)
    if not clashes.any():
        return Tag(times[~shares_stamp], values[~shares_stamp])
    notes.append(
        Assumption(
            f'assumed that readings of "{values.name}" with one time, as on line '
            f"{lines[int(clashes.argmax())]}, follow one another; if they are of different "
            "signals, give --key-columns"
        )
    )
    is_coarse = shares_stamp.mean() > CLASH_SHARE
    return Tag(spread(times) if is_coarse else times, values)


def _may_be_key(column: pd.Series) -> bool:
    if column.dtype.kind == "f" and not (column.dropna() % 1 == 0).all():
        return False
    return 1 < column.nunique() <= min(MAX_CHANNELS, len(column) / ROWS_A_KEY)


def _count(rows: pd.DataFrame, columns: Sequence[str]) -> int:
    """How many different rows these columns have."""
    return int((~rows.duplicated(columns)).sum())
