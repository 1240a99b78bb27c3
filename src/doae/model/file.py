"""The model file: safetensors arrays under one JSON header. Opening one runs no code.

The header holds the format's version, the model as a tree, and a checksum of tree and arrays. In
the tree, a record is {tag: {field: value}}, a dict is {"dict": {key: value}}, an array is
{"array": its name}, and a tuple is a list.
"""

import hashlib
import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from doae.errors import DoaeError
from doae.faults.detector import AnomalyDetector
from doae.faults.fault_model import FaultModel
from doae.faults.regimes import Regimes
from doae.files import replacing
from doae.model import samplers
from doae.model.boltzmann import Machine
from doae.model.migrations import FORMAT_VERSION, migrate
from doae.model.model import Model, Phase, TableModel
from doae.model.preparation import Preparation
from doae.recordings.intake import Intake
from doae.stages import decision, features, inertial, layers, posture, pyramid

Arrays = dict[str, np.ndarray]

# Tags and the records' field names are the file format: to change one, add a migration.
STAGES: dict[str, type] = (
    inertial.TAGS | posture.TAGS | layers.TAGS | features.TAGS | pyramid.TAGS | decision.TAGS
)
RECORDS: dict[str, type] = STAGES | {
    "Octave": pyramid.Octave,
    "Model": Model,
    "TableModel": TableModel,
    "Intake": Intake,
    "Preparation": Preparation,
    "Phase": Phase,
    "CrossChannel": FaultModel,
    "Regimes": Regimes,
    "Watch": AnomalyDetector,
    "Machine": Machine,
    "Latent": samplers.LatentSampler,
    "Chain": samplers.GsnSampler,
    "Belief": samplers.DbnSampler,
    "Continuation": samplers.CrbmSampler,
}
TAG_OF = {record: tag for tag, record in RECORDS.items()}


def save_model(model: Model | TableModel, path: Path) -> None:
    """Write the model, or nothing at all if it could not be loaded again."""
    arrays: Arrays = {}
    try:
        tree = _flatten(model, arrays, "model")
    except TypeError as cause:
        raise DoaeError(f"{path} was not written, since it would not load: {cause}") from cause
    header = {"version": FORMAT_VERSION, "model": tree, "sha256": _digest(tree, arrays)}
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, {"doae": json.dumps(header)}))


def load_model(path: Path) -> Model | TableModel:
    if not path.is_file():
        raise DoaeError(f"{path}: there is no such model file. `doae fit` makes one.")
    damaged = f"{path} is damaged, or is not a doae model. Copy it again, or fit a new one."
    newer = f"{path} was saved by a newer doae. Upgrade doae to open it."
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["doae"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > FORMAT_VERSION:
            problem = newer
        elif header["sha256"] != _digest(header["model"], arrays):
            problem = damaged
        else:
            return _rebuild(header["model"], arrays, header["version"])
    except _UnknownTag:  # A new kind of stage needs no new version of the format.
        problem = newer
    except (SafetensorError, ValueError, KeyError, TypeError):
        problem = damaged
    raise DoaeError(problem)


class _UnknownTag(Exception):
    pass


def _flatten(value: Any, arrays: Arrays, where: str) -> Any:
    """`value` as JSON, with its arrays moved to `arrays`. `where` names it in errors."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        name = f"{len(arrays):05}"
        arrays[name] = np.asarray(value, order="C")  # safetensors ignores strides.
        return {"array": name}
    if isinstance(value, tuple | list):
        return [_flatten(entry, arrays, f"{where}[{at}]") for at, entry in enumerate(value)]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": _flatten_entries(value, arrays, where)}
    if is_dataclass(value) and type(value) in TAG_OF:
        entries = {field.name: getattr(value, field.name) for field in fields(value)}
        return {TAG_OF[type(value)]: _flatten_entries(entries, arrays, where)}
    raise TypeError(
        f"{where} is of the type {type(value).__name__}. A model file holds only text, numbers, "
        "arrays of numbers, tuples, dicts with text keys, and stages that have a tag."
    )


def _flatten_entries(entries: dict[str, Any], arrays: Arrays, where: str) -> dict[str, Any]:
    return {key: _flatten(entry, arrays, f"{where}.{key}") for key, entry in entries.items()}


def _rebuild(tree: Any, arrays: Arrays, version: int) -> Any:
    if isinstance(tree, list):
        return tuple(_rebuild(entry, arrays, version) for entry in tree)
    if not isinstance(tree, dict):
        return tree
    [(tag, content)] = tree.items()
    if tag == "array":
        return arrays[content]
    entries = {key: _rebuild(entry, arrays, version) for key, entry in content.items()}
    if tag == "dict":
        return entries
    tag = migrate(version, tag, entries)
    if tag not in RECORDS:
        raise _UnknownTag(tag)
    return RECORDS[tag](**entries)


def _digest(tree: Any, arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
