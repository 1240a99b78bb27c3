"""The model file: safetensors arrays under one JSON header. Opening one runs no code."""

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
from doae.model.model import Model, Phase, TableModel
from doae.recordings.intake import Intake
from doae.stages import base as stages
from doae.stages import decision

# Version 2 added `ahead` to some stages. Its default is what version 1 meant.
FORMAT_VERSION = 2
RECORDS = {
    "Model": Model,
    "TableModel": TableModel,
    "Intake": Intake,
    "Phase": Phase,
    "Scale": stages.Scale,
    "Dense": stages.Dense,
    "Lags": stages.Lags,
    "Join": stages.Join,
    "Bank": stages.Bank,
    "Pool": stages.Pool,
    "Log": stages.Log,
    "Head": decision.Head,
    "Smooth": decision.Smooth,
    "CrossChannel": FaultModel,
    "Regimes": Regimes,
    "Watch": AnomalyDetector,
    "Machine": Machine,
    "Latent": samplers.LatentSampler,
    "Chain": samplers.GsnSampler,
    "Belief": samplers.DbnSampler,
    "Continuation": samplers.CrbmSampler,
}
TAGS = {record: tag for tag, record in RECORDS.items()}


def save_model(model: Model | TableModel, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    tree = _flatten(model, arrays)
    header = {"version": FORMAT_VERSION, "model": tree, "sha256": _digest(tree, arrays)}
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, {"doae": json.dumps(header)}))


def load_model(path: Path) -> Model | TableModel:
    if not path.is_file():
        raise DoaeError(f"{path}: there is no such model file. `doae fit` makes one.")
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["doae"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        newer = header["version"] > FORMAT_VERSION
        if not newer and header["sha256"] == _digest(header["model"], arrays):
            return _rebuild(header["model"], arrays)
    except (SafetensorError, ValueError, KeyError, TypeError):
        newer = False
    if newer:
        raise DoaeError(f"{path} was saved by a newer doae. Upgrade doae to open it.")
    raise DoaeError(f"{path} is damaged, or is not a doae model. Copy it again, or fit a new one.")


def _flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, with its arrays moved to `arrays`."""
    if isinstance(value, np.ndarray):
        name = f"{len(arrays):05}"
        arrays[name] = np.asarray(value, order="C")  # safetensors ignores strides.
        return {"array": name}
    if is_dataclass(value):
        named = {
            field.name: _flatten(getattr(value, field.name), arrays) for field in fields(value)
        }
        return {TAGS[type(value)]: named}
    if isinstance(value, dict):
        return {"dict": {key: _flatten(entry, arrays) for key, entry in value.items()}}
    if isinstance(value, tuple | list):
        return [_flatten(entry, arrays) for entry in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(tree: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(tree, list):
        return tuple(_rebuild(entry, arrays) for entry in tree)
    if not isinstance(tree, dict):
        return tree
    [(kind, content)] = tree.items()
    if kind == "array":
        return arrays[content]
    entries = {key: _rebuild(entry, arrays) for key, entry in content.items()}
    return entries if kind == "dict" else RECORDS[kind](**entries)


def _digest(tree: Any, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
