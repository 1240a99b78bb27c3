"""The states that were found, as the page lists them."""

from collections.abc import Mapping
from typing import Any

from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.report.palette import colour
from doae.workflows.run_times import run_seconds

# Enough stretches to see what a state is, and few enough to look at each before naming it.
N_TYPICAL = 6


def list_states(model: Model, sample: Mapping[int, Recording]) -> list[dict[str, Any]]:
    """`sample` is by the recordings' positions, and may hold only some of their frames."""
    from doae.workflows.states import survey_states  # It imports SciPy.

    numbers, recordings = list(sample), list(sample.values())
    survey = survey_states(model, recordings)
    states = []
    for state, (share, signals) in enumerate(survey.table[["share", "signals"]].to_numpy()):
        typical = []
        for at, first, stop in survey.typical(state, N_TYPICAL):
            start, end = run_seconds(recordings[at], first, stop)
            typical.append({"recording": numbers[at], "start": start, "end": end})
        states.append(
            {
                "state": state,
                "share": float(share),
                "signals": signals if isinstance(signals, str) else "",
                "colour": colour(state),
                "typical": typical,
            }
        )
    return states
