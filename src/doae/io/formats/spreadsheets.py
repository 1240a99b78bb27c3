"""Excel's and OpenDocument's spreadsheets."""

from pathlib import Path

import pandas as pd

from doae.errors import NotARecording
from doae.io.formats.csv import text_recordings
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.recordings.details import Source
from doae.recordings.recording import Recording

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_texts(path: Path) -> dict[str, str]:
    """Each sheet as comma-separated text, so that titles and units are found as in any CSV."""
    require("python_calamine", "excel", path)
    with parsing(path, "a spreadsheet"):
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    return {
        str(name): sheet.to_csv(header=False, index=False, lineterminator="\n")
        for name, sheet in sheets.items()
        if not sheet.empty
    }


def read_spreadsheet(path: Path, options: Options) -> list[Recording]:
    """A recording for each sheet that holds one."""
    texts = sheet_texts(path)
    recordings = []
    skipped = []
    for name, text in texts.items():
        source = Source(str(path), (name,) if len(texts) > 1 else ())
        try:
            recordings += text_recordings(source, text, options)
        except NotARecording as refusal:
            skipped.append(f'the sheet "{name}" is passed over, since {refusal.args[1]}')
    if not recordings:
        raise NotARecording(path, "; ".join(skipped) or "it is empty")
    return [recording.with_notes(skipped) for recording in recordings]
