"""Bringing the records of older model files up to the present format.

A migration is given each record's tag and fields, the innermost records first. It changes the
fields in place, and gives the tag that the record now has.
"""

from typing import Any

import numpy as np

FORMAT_VERSION = 4

Fields = dict[str, Any]


def migrate(version: int, tag: str, fields: Fields) -> str:
    """Run every migration from the file's `version` on."""
    for older in range(version, FORMAT_VERSION):
        tag = MIGRATIONS[older](tag, fields)
    return tag


def _from_format_1(tag: str, fields: Fields) -> str:
    """Stages had no `ahead`: they looked as far ahead as back."""
    if tag == "Bank":
        fields["ahead"] = int(np.abs(fields["lags"]).max())
    elif tag == "Pool":
        fields["ahead"] = max(len(kernel) for kernel in fields["kernels"]) // 2
    elif tag == "Smooth":
        fields["ahead"] = fields["lag"]
    return tag


def _from_format_2(tag: str, fields: Fields) -> str:
    if tag == "Join":  # One branch, with its input beside it.
        fields["branches"] = (fields.pop("stages"), ())
        return "Concat"
    if tag == "Model":
        fields["labels_recordings"] = fields["kind"] == "RecordingClassifier"
        fields["settings"].pop("learn_filters", None)  # No method has this setting any more.
    elif tag == "Intake":  # A state was known by the spelling of its channel's name.
        names = [name for name in fields["channels"] if " = " in name]
        fields["states"] = {name: tuple(name.split(" = ", 1)) for name in names}
    elif tag == "CrossChannel":
        fields["detector"] = fields.pop("watch")
    return tag


def _from_format_3(tag: str, fields: Fields) -> str:
    """Every field that format 4 added has a default under which a model does as it did."""
    return tag


# By the format that each starts from.
MIGRATIONS = {
    1: _from_format_1,
    2: _from_format_2,
    3: _from_format_3,
}
