"""A copy of a delimited file, with its missing values filled and all else as it was."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from doae.formats.options import Options
from doae.formats.table import plan_file
from doae.formats.text import line_error, read_text
from doae.recordings.intake import channel_key
from doae.recordings.recording import Recording
from doae.recordings.resample import is_switch


def filled_text(
    path: Path, fillings: Sequence[tuple[Recording, np.ndarray]], options: Options
) -> str:
    """`fillings` are the recordings that were read from `path`, each with its filled values."""
    plan, lines = plan_file(path, lambda _: False), read_text(path).split("\n")
    renamed = {channel_key(old): new for old, new in options.rename.items()}
    places = {renamed.get(channel_key(name), name): at for at, name in enumerate(plan.names)}
    rows: dict[int, list[str]] = {}

    def cells(line: int) -> list[str]:
        if line not in rows:
            [row] = csv.reader([lines[line - 1]], delimiter=plan.delimiter, skipinitialspace=True)
            rows[line] = row + [""] * (len(plan.names) - len(row))
        return rows[line]

    changed = set()
    for recording, filled in fillings:
        assert recording.lines is not None
        if recording.lines[-1] < len(lines) - 1 and any(
            x.count('"') % 2 for x in lines[recording.lines[0] - 1 :]
        ):
            raise line_error(path, "?", "a cell spans lines. Remove the line break from it.")
        for name, old, new in zip(recording.channels, recording.values.T, filled.T, strict=True):
            frames = np.flatnonzero(np.isnan(old) & ~np.isnan(new))
            if name not in places or not len(frames):
                continue
            # A switch keeps its own spelling, such as "on".
            spellings = {
                value: cells(recording.lines[np.argmax(old == value)])[places[name]]
                for value in (0, 1)
                if is_switch(old) and value in old
            }
            for line, value in zip(
                recording.lines[frames].tolist(), new[frames].tolist(), strict=True
            ):
                cells(line)[places[name]] = spellings.get(value) or f"{value:.8g}".replace(
                    ".", plan.decimal
                )
                changed.add(line)
    for line in changed:
        text = io.StringIO()
        csv.writer(text, delimiter=plan.delimiter, lineterminator="").writerow(rows[line])
        lines[line - 1] = text.getvalue()
    return "\n".join(lines)
