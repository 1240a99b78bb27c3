"""Reading the lines under a header, by the same rules as a file's."""

import logging
from collections.abc import Sequence

import numpy as np

from doae.io.formats.tracks import likelihood_columns
from doae.io.live.lines import LONGEST_LINE
from doae.io.options import Options
from doae.io.text.dialect import padded, split_line, trimmed
from doae.io.text.numbers import UnclearComma, decimal_mark, number_of
from doae.recordings.channels import name_columns
from doae.recordings.details import State
from doae.recordings.intake import Intake
from doae.recordings.names import channel_key, plain_cell

SOURCE = "stdin"
# Enough of a bad cell to know it by.
QUOTED_CHARACTERS = 40
# A stream may never end, and noise on the wire could spell ever new states.
MOST_WARNINGS = 100

log = logging.getLogger("doae")


class BadLine(ValueError):
    """Why one line cannot be used."""


class Warnings:
    """Gives each of a stream's warnings once."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def give(self, *notes: str) -> None:
        for note in notes:
            if note not in self._given and len(self._given) < MOST_WARNINGS:
                self._given.add(note)
                log.warning("%s: %s.", SOURCE, note)


class Layout:
    """Where a model's channels are among the columns `names`."""

    def __init__(self, delimiter: str, names: list[str], intake: Intake, options: Options) -> None:
        self.warnings = Warnings()
        self._missing = options.missing_words
        self.delimiter = delimiter
        self.names = names
        self.decimal: str | None = None
        """Settled by the first line that has a fraction."""
        # A state comes as a word in its column, unless it has a column of zeros and ones.
        words = {name: state for name, state in intake.states.items() if name not in names}
        wanted = [words[name].column if name in words else name for name in intake.channels]
        unique = list(dict.fromkeys(wanted))
        places = dict(zip(unique, name_columns(SOURCE, names, unique), strict=True))
        self.columns = [places[name] for name in wanted]
        """Each channel's."""
        keys = set(map(channel_key, intake.channels))
        self._likelihoods = likelihood_columns(names, intake.min_likelihood, keys)
        self._words = [
            channel_key(words[name].value) if name in words else None for name in intake.channels
        ]
        self._known_words: dict[int, set[str]] = {}
        for at, word in zip(self.columns, self._words, strict=True):
            if word is not None:
                self._known_words.setdefault(at, set()).add(word)

    def cells(self, line: str) -> list[str]:
        """One for each name."""
        if len(line) > LONGEST_LINE:
            raise BadLine(f"it is past the limit of {LONGEST_LINE:,} characters")
        cells = trimmed(split_line(line, self.delimiter))
        if len(cells) > len(self.names):
            raise BadLine(f"it has {len(cells)} cells, and the header has {len(self.names)}")
        return padded(cells, len(self.names))

    def values(self, cells: Sequence[str]) -> list[float]:
        """A value for each channel."""
        try:
            decimal = self.decimal or decimal_mark(cells, self.delimiter)
        except UnclearComma as cause:
            raise BadLine(cause) from cause
        cells = self._with_blanks(cells, decimal or ".")
        values = []
        for at, word in zip(self.columns, self._words, strict=True):
            if word is None:
                value = number_of(cells[at], decimal or ".")
            else:
                value = _is_word(cells[at], word)
            if value is None:
                raise self.bad_cell(cells, at, "a number")
            values.append(value)
        self.decimal = decimal  # Only now, so that a bad line settles nothing.
        for at, known in self._known_words.items():
            word = plain_cell(cells[at])
            if word and channel_key(word) not in known:
                state = State(self.names[at], word[:QUOTED_CHARACTERS])
                self.warnings.give(f'the state "{state.channel}" was not seen in training')
        return values

    def number(self, cell: str) -> float | None:
        return number_of(cell, self.decimal or ".")

    def bad_cell(self, cells: Sequence[str], at: int, expected: str) -> BadLine:
        cell = cells[at][:QUOTED_CHARACTERS]
        return BadLine(f'"{cell}" in the column "{self.names[at]}" is not {expected}')

    def _with_blanks(self, cells: Sequence[str], decimal: str) -> list[str]:
        """Without the words for a missing value, and the points that a tracker is unsure of."""
        cells = list(cells)
        if self._missing:
            cells = ["" if plain_cell(cell) in self._missing else cell for cell in cells]
        for column, own, threshold in self._likelihoods:
            likelihood = number_of(cells[column], decimal)
            if threshold and likelihood is not None and likelihood < threshold:
                for at in own:
                    cells[at] = ""
        return cells


def _is_word(cell: str, word: str) -> float:
    """1 or 0, or NaN if the cell is empty."""
    return float(channel_key(plain_cell(cell)) == word) if cell else np.nan
