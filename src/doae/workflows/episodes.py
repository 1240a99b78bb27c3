"""The episodes of alarm in many recordings, the worst first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.faults.alarms import Alarms
from doae.workflows.tables import interval_columns

COLUMNS = ["file", "start", "end", "score", "severity", "blame"]


def ranked_episodes(found: Sequence[Alarms]) -> pd.DataFrame:
    """`COLUMNS`, then each episode's position in `found`, its frames and its signals."""
    tables = []
    for number, alarms in enumerate(found):
        table = alarms.episodes()
        ends = (table[name].to_numpy(dtype=int) for name in ("first", "stop"))
        blame = [" + ".join(dict.fromkeys(alarms.names[signals])) for signals in table.signals]
        times = interval_columns(alarms.recording, *ends)
        tables.append(table.assign(**times, blame=blame, number=number))
    table = pd.concat(tables).sort_values("severity", ascending=False, ignore_index=True)
    table[["score", "severity"]] = table[["score", "severity"]].astype(np.float64).round(3)
    return table[[*COLUMNS, "number", "first", "stop", "signals"]]
