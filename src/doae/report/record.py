"""The section that ends every report: what it came from, and a paragraph of methods to cite."""

from collections.abc import Sequence

import pandas as pd

from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.report.page import Section, Table
from doae.workflows.provenance import Provenance


def record_section(model: Model | None, recordings: Sequence[Recording], methods: str) -> Section:
    """`methods` has the sentences that say what was done to the recordings."""
    return provenance_section(Provenance(model.settings if model else {}, recordings), methods)


def provenance_section(provenance: Provenance, methods: str) -> Section:
    settings = ", ".join(f"{name}={value}" for name, value in provenance.settings.items())
    facts = {
        "doae version": provenance.version,
        "settings given": settings or "none",
        "seed": "not fixed" if provenance.seed is None else str(provenance.seed),
        "checksum of the data": provenance.checksum,
    }
    table = pd.Series(facts, name="").to_frame()
    caption = "The checksum is of values, labels and subjects, whatever the files are called."
    return Section("Methods, to cite", [provenance.methods(methods), Table(caption, table)])
