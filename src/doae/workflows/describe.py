"""What was read, for `doae inspect`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from doae.recordings.labels import label_counts
from doae.recordings.recording import Recording


def describe(recordings: Sequence[Recording], remarks: Sequence[str]) -> dict[str, Any]:
    """Plain data: the recordings, frames by label, files by channel and by note, and remarks."""
    labels = [label_counts(recording) for recording in recordings]
    return {
        "recordings": [
            {
                "file": recording.name,
                "subject": recording.subject,
                "frames": len(recording),
                "channels": len(recording.channels),
                "rate": recording.rate,
                "start": recording.stamps(np.array(recording.extent[:1])).tolist()[0],
                "seconds": recording.duration,
                "gaps": len(recording.boundaries),
                "missing": int(np.sum(len(recording) - recording.totals()[0])),
                "labelled": counts.total(),
            }
            for recording, counts in zip(recordings, labels, strict=True)
        ],
        "channels": dict(Counter(name for r in recordings for name in r.channels)),
        "labels": dict(sorted(sum(labels, Counter()).items())),
        "notes": dict(Counter(note for r in recordings for note in r.notes)),
        "annotations": [
            {"file": r.name} | event._asdict() for r in recordings for event in r.events
        ],
        "warnings": list(remarks),
    }
