"""What a result came from: the version, the settings, the seed and a checksum of the data."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any

import numpy as np

from doae.parallel import on_workers
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.recording import Recording
from doae.wording import counted

# In hexadecimal digits: enough that no two data sets share one by chance, and short enough to cite.
CHECKSUM_LENGTH = 16


@dataclass(frozen=True)
class Provenance:
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The estimator's, and any options of the scoring."""
    recordings: Sequence[Recording] = field(default=(), repr=False)

    @property
    def version(self) -> str:
        return version("doae")

    @property
    def seed(self) -> int | None:
        return given_settings(self.parameters).get("random_state")

    @property
    def settings(self) -> dict[str, Any]:
        """Those that were given. With the version, they decide all the others."""
        settings = given_settings(self.parameters)
        settings.pop("random_state", None)
        return settings

    @cached_property
    def checksum(self) -> str:
        """Of the values, labels and subjects. Files may be renamed, and come in any order."""
        names = str(find_classes(self.recordings).tolist())
        digest = hashlib.sha256("".join([names, *sorted(checksums(self.recordings))]).encode())
        return digest.hexdigest()[:CHECKSUM_LENGTH]

    def methods(self, particulars: str) -> str:
        """A paragraph to cite, around the sentences that say what was done."""
        settings = [f"{name}={value}" for name, value in self.settings.items()]
        seed = "no fixed seed" if self.seed is None else f"seed {self.seed}"
        subjects = {recording.subject for recording in self.recordings} - {None}
        data = counted(len(self.recordings), "recording")
        if subjects:
            data += f" of {counted(len(subjects), 'subject')}"
        return (
            f"We analysed {data} (checksum {self.checksum}) with doae {self.version} "
            f"({', '.join([*settings, seed])}). {particulars}"
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "settings": self.settings,
            "seed": self.seed,
            "checksum": self.checksum,
        }


def given_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None, as they will read back from JSON."""
    given = {name: value for name, value in parameters.items() if value is not None}
    return json.loads(json.dumps(given, default=lambda array: array.tolist()))


def checksums(recordings: Sequence[Recording]) -> list[str]:
    return list(on_workers(partial(_checksum, find_classes(recordings)), recordings, "Checking"))


def _checksum(classes: np.ndarray, recording: Recording) -> str:
    digest = hashlib.sha256()
    for _, part in recording.in_parts():
        digest.update(part.values.tobytes())
    digest.update(class_numbers(recording, classes).data)
    digest.update(str(recording.subject).encode())
    return digest.hexdigest()[:CHECKSUM_LENGTH]
