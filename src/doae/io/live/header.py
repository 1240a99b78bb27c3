"""Finding a stream's header. No later line can help, so it is told by the channels' names."""

from collections.abc import Sequence
from typing import NamedTuple

from doae.errors import DoaeError
from doae.io.formats.makers.deeplabcut import LEVELS, column_names
from doae.io.live.layout import SOURCE, Layout
from doae.io.live.lines import LONGEST_LINE, Line
from doae.io.options import Options
from doae.io.text.dialect import DELIMITERS, split_line, trimmed
from doae.io.text.header import uncommented
from doae.io.text.numbers import is_number
from doae.recordings.intake import Intake
from doae.recordings.names import channel_key, distinct

# A stream may never end, so the search gives up after a long title block, or after more lines of
# numbers in a row than a title block has.
MOST_TITLE_LINES = 100
MOST_NUMBER_LINES = 5
# A lone column may have decimal commas, so the comma comes last among equals.
HEADER_DELIMITERS = sorted(DELIMITERS, key=lambda delimiter: delimiter == ",")


class Header(NamedTuple):
    layout: Layout
    is_frame: bool
    """Whether the line that settled it is itself data, since there are no names."""


class HeaderSearch:
    def __init__(self, intake: Intake, options: Options) -> None:
        self._intake = intake
        self._options = options
        self._columns = list(dict.fromkeys(map(intake.column_of, intake.channels)))
        self._wanted = set(map(channel_key, self._columns))
        # A state's own name stands for its column.
        self._state_columns = {channel_key(k): x.column for k, x in intake.states.items()}
        self._closest: list[str] = []
        """The line so far that names most of the channels."""
        self._number_lines = 0
        self._levels: list[list[str]] = []
        """The rows of DeepLabCut's header so far."""

    def consider(self, line: Line) -> Header | None:
        """None while the search goes on."""
        text = line.text[:LONGEST_LINE]
        cells = {delimiter: trimmed(split_line(text, delimiter)) for delimiter in DELIMITERS}
        if cells[","] and cells[","][0] in LEVELS:
            self._levels.append(cells[","])
            cells[","] = column_names(self._levels)
        delimiter = max(HEADER_DELIMITERS, key=lambda x: self._count_names(cells[x]))
        if self._count_names(cells[delimiter]) == len(self._wanted):
            return Header(self._layout(delimiter, cells[delimiter]), is_frame=False)
        self._closest = max(self._closest, cells[delimiter], key=self._count_names)

        delimiter = max(DELIMITERS, key=lambda x: _count_numbers(cells[x]))
        is_data = _count_numbers(cells[delimiter]) >= len(self._wanted)
        # A model that learned from files with no header knows its channels by position.
        if is_data and all(map(str.isdigit, self._intake.channels)):
            positions = [str(at) for at in range(len(cells[delimiter]))]
            return Header(self._layout(delimiter, positions), is_frame=True)
        self._number_lines = self._number_lines + 1 if is_data else 0
        if self._number_lines > MOST_NUMBER_LINES or line.number > MOST_TITLE_LINES:
            raise self.failure()
        return None

    def failure(self) -> DoaeError:
        if self._closest:
            try:
                self._layout(",", self._closest)
            except DoaeError as missing_channel:
                return missing_channel
        return DoaeError(
            f"{SOURCE} has no header that names the model's channels. Begin with a line such as "
            f"time,{','.join(self._columns)}"
        )

    def _layout(self, delimiter: str, cells: Sequence[str]) -> Layout:
        return Layout(delimiter, self._names(cells), self._intake, self._options)

    def _names(self, cells: Sequence[str]) -> list[str]:
        return [self._options.renamed(name) for name in distinct(uncommented(cells))]

    def _count_names(self, cells: Sequence[str]) -> int:
        columns = (self._state_columns.get(channel_key(x), x) for x in self._names(cells))
        return len(self._wanted.intersection(map(channel_key, columns)))


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(map(is_number, cells))
