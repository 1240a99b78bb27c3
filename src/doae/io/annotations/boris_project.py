"""BORIS's projects (.boris), which are what it opens and imports observations from.

A project is JSON. Each observation lists events as [time, subject, behaviour, modifier, comment].
The events of a state behaviour take turns to start and to stop it.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.table import AnnotationTable
from doae.io.annotations.track import Track, one_line
from doae.recordings.details import Source

BORIS = ".boris"
FORMAT_VERSION = "7.0"
DESCRIPTION = "Labelled by a model of doae."
STATE = "State event"
# BORIS allows no bar in a behaviour's code or a subject's name, so a broken bar stands for one.
BAR = "|"
BROKEN_BAR = "¦"
ROLES = ["start", "edge", "subject", "label", "modifier"]


def project_table(path: Path) -> AnnotationTable:
    """A row for each START, STOP and POINT. They are numbered, in place of lines."""
    try:
        rows = list(_events(json.loads(path.read_bytes())))
    except (ValueError, LookupError, TypeError, AttributeError) as cause:
        raise DoaeError(
            f"{path} is damaged, or is no BORIS project ({cause}). Save it again from BORIS."
        ) from cause
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), [*ROLES, "observation", "media"], dtype=str)
    cells = cells.rename(columns={"start": "time (s)"})
    roles = {role: role for role in ROLES} | {"start": "time (s)"}
    return AnnotationTable.of(Source(str(path)), cells, roles, ["observation", "media"])


def project_file(tracks: Sequence[Track]) -> bytes:
    """An observation for each recording, and a state behaviour for each class."""
    codes = [_code(label) for label in tracks[0].classes]
    subjects = sorted({_code(track.recording.subject or "") for track in tracks} - {""})
    now = datetime.now()
    project = {
        "project_format_version": FORMAT_VERSION,
        "project_name": "Predictions",
        "project_date": now.isoformat(timespec="seconds"),
        "project_description": DESCRIPTION,
        "time_format": "hh:mm:ss",
        "subjects_conf": _numbered([{"key": "", "name": x, "description": ""} for x in subjects]),
        "behaviors_conf": _numbered([_behaviour(code, codes) for code in codes]),
        "observations": {track.recording.name: _observation(track, now) for track in tracks},
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    # All in ASCII, since BORIS reads the file in the system's own encoding.
    return json.dumps(project, ensure_ascii=True).encode()


def _events(project: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    behaviours = project["behaviors_conf"].values()
    states = {x["code"] for x in behaviours if x["type"].startswith(STATE)}
    for name, observation in project["observations"].items():
        first_player = (observation.get("file") or {}).get("1")
        media = first_player[0] if first_player else ""
        offset = float(observation.get("time offset") or 0)
        seen = Counter()
        for time, subject, code, modifier, *_ in sorted(observation["events"], key=lambda x: x[0]):
            key = subject, code, modifier
            seen[key] += 1
            edge = "POINT"
            if code in states:
                edge = "START" if seen[key] % 2 else "STOP"
            names = [text.replace(BROKEN_BAR, BAR) for text in (subject, code)]
            yield f"{time - offset:.3f}", edge, *names, modifier, name, media


def _code(name: str) -> str:
    return one_line(name).replace(BAR, BROKEN_BAR)


def _numbered(items: Sequence[Any]) -> dict[str, Any]:
    return {str(number): item for number, item in enumerate(items)}


def _behaviour(code: str, codes: Sequence[str]) -> dict[str, Any]:
    # To start one class in BORIS then stops the others. The list has no way to quote a comma.
    excluded = [other for other in codes if other != code and "," not in other]
    blank = dict.fromkeys(["key", "description", "color", "category", "coding map"], "")
    return {"type": STATE, "code": code, "modifiers": {}, "excluded": ",".join(excluded)} | blank


def _observation(track: Track, now: datetime) -> dict[str, Any]:
    """A live one, since any other kind needs its media files."""
    subject = _code(track.recording.subject or "")
    clock = track.recording.calendar
    date = track.clock_start if clock and clock.dated else None
    return {
        "type": "LIVE",
        "file": [],
        "date": (date or now).isoformat(timespec="milliseconds"),
        "description": "",
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "scan_sampling_time": 0,
        "independent_variables": {},
        "events": [
            [milliseconds / 1000, subject, _code(label), "", ""]
            for start, end, label in track.in_milliseconds()
            for milliseconds in (start, end)
        ],
    }
