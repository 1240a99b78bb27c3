"""What a user can say about how files are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from doae.errors import DoaeError
from doae.io.text.time_units import per_second
from doae.recordings.names import channel_key, plain_cell, plain_name
from doae.recordings.timing import check_given_rate

Location = str | PathLike[str]
LISTS = (
    "missing_values",
    "key_columns",
    "value_columns",
    "channels",
    "keep_columns",
    "exclude",
    "behaviours",
    "ignore_labels",
)


@dataclass(frozen=True)
class Options:
    """docs/data.md describes each."""

    rate: float | None = None
    time_column: str | None = None
    time_unit: str | None = None
    day_first: bool | None = None
    timezone: str | None = None
    header_line: int | None = None
    missing_values: Sequence[str | float] = ()
    min_likelihood: float | None = None
    key_columns: Sequence[str] = ()
    value_columns: Sequence[str] = ()
    label_column: str | None = None
    subject_column: str | None = None
    split_column: str | None = None
    subject_pattern: str | None = None
    max_gap: str | float | None = None
    start: Any = None
    end: Any = None
    join: bool = False
    join_pattern: str | None = None
    channels: Sequence[str] | None = None
    keep_columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    labels: Location | Sequence[Location] | None = None
    label_subject: str | None = None
    behaviours: Sequence[str] = ()
    labels_from_folders: bool = False
    label_offset: str | float = 0.0
    epoch: str | float | None = None
    merge_labels: Mapping[str, str] = field(default_factory=dict)
    ignore_labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_given_rate(self.rate)
        if self.time_unit and not per_second(self.time_unit):
            raise DoaeError(
                f'The time unit is "{self.time_unit}". Choose from: ns, us, ms, s, min, h, days.'
            )
        if self.header_line is not None and self.header_line < 0:
            raise DoaeError(f"The header's line is {self.header_line}. Count lines from 1.")
        if self.min_likelihood is not None and not 0 <= self.min_likelihood <= 1:
            raise DoaeError(f"The least likelihood is {self.min_likelihood}. Give 0 to 1.")
        if self.timezone is not None:
            _check_zone(self.timezone)
        for name in LISTS:
            if isinstance(getattr(self, name), str):
                raise DoaeError(f"The option {name} is one piece of text. Give a list of names.")

    @property
    def label_paths(self) -> list[Path]:
        """The files and folders of annotations. Later ones correct earlier ones."""
        if isinstance(self.labels, str | PathLike):
            return [Path(self.labels)]
        return [Path(path) for path in self.labels or ()]

    @cached_property
    def missing_words(self) -> tuple[str, ...]:
        """`missing_values`, as cells are compared with them."""
        return tuple(plain_cell(str(value)) for value in self.missing_values)

    @cached_property
    def chosen_keys(self) -> frozenset[str]:
        """The `channel_key` of each column that is a signal, whatever its values suggest."""
        return frozenset(map(channel_key, [*(self.channels or ()), *self.keep_columns]))

    @cached_property
    def text_columns(self) -> frozenset[str]:
        """The `plain_name` of each column that is given a role in which it stays text."""
        given = (self.label_column, self.subject_column, self.split_column)
        given += (*self.key_columns, *self.value_columns)
        return frozenset(map(plain_name, filter(None, given)))

    def renamed(self, name: str) -> str:
        """What `rename` makes of a channel's or column's name."""
        for old, new in self.rename.items():
            if channel_key(old) == channel_key(name):
                return new
        return name


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError) as cause:
        raise DoaeError(
            f'The time zone is "{name}". Give a name like Europe/Paris, America/Chicago or UTC.'
        ) from cause
