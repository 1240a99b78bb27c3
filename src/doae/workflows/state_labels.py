"""Naming states, which turns them into labels that a classifier can start from."""

import logging
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.layout import SUGGESTED_COLUMNS
from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import STATE
from doae.recordings.names import tidy_name
from doae.workflows.run_times import interval_columns
from doae.workflows.states import Survey

log = logging.getLogger("doae")

# Enough bouts of a state to show its variety, and few enough to check, and for later labels by
# hand to count beside them.
BOUTS_A_STATE = 30
# Where one state gives way to another is least sure, so each bout loses this share at both ends.
MARGIN = 0.1
COLUMNS = [name for name in SUGGESTED_COLUMNS if name != "why"]


def checked_names(names: Mapping[Any, Any], n_states: int) -> dict[int, str]:
    """By state. A state may be given as text, as on the command line."""
    checked = {}
    for key, name in names.items():
        is_number = isinstance(key, Integral) or str(key).strip().isdecimal()
        if not is_number or not 0 <= int(key) < n_states:
            raise DoaeError(f'There is no state "{key}". The states are 0 to {n_states - 1}.')
        if name is None or not tidy_name(str(name)):
            raise DoaeError(f"State {key} is given no name. Name it, or leave it out.")
        checked[int(key)] = tidy_name(str(name))
    if not checked:
        raise DoaeError("No state is named. Name some, as in 0=rest 1=walk.")
    return checked


def named_rows(survey: Survey, names: Mapping[int, str]) -> pd.DataFrame:
    """Rows for labels.csv: bouts of the named states that have no label or answer yet."""
    places = list(survey.parts)
    bouts = survey.bouts[survey.bouts["state"].isin(names)]
    bouts = bouts[_are_free(survey, bouts)]
    if left := sorted(set(names) - set(bouts["state"])):
        log.warning(
            "No bout of state %s is left without a label. To correct an earlier name, change or "
            "delete its rows in labels.csv, or delete that file if doae name wrote it all.",
            ", ".join(map(str, left)),
        )
    rows = []
    for state, name in names.items():
        own = bouts[bouts["state"] == state]
        # The longer half is the surer. Taken at even steps, they come from all the recordings.
        if len(own) > BOUTS_A_STATE:
            own = own[own["seconds"] >= own["seconds"].median()]
            own = own.iloc[np.unique(np.linspace(0, len(own) - 1, BOUTS_A_STATE).astype(int))]
        for at, start, stop in own[["part", "start", "stop"]].to_numpy().tolist():
            part = survey.parts[places[at]]
            margin = int(MARGIN * (stop - start))
            times = interval_columns(part, np.array([start + margin]), np.array([stop - margin]))
            file = part.name or places[at].number
            row = [file, times["start"][0], times["end"][0], name, STATE]
            rows.append(((at, start), row))
    return pd.DataFrame([row for _, row in sorted(rows)], columns=COLUMNS)


def _are_free(survey: Survey, bouts: pd.DataFrame) -> np.ndarray:
    labels = [labels_and_answers(part) for part in survey.parts.values()]
    spans = bouts[["part", "start", "stop"]].to_numpy().tolist()
    is_free = [pd.isna(labels[at].cut(start, stop).values).all() for at, start, stop in spans]
    return np.array(is_free, dtype=bool)
