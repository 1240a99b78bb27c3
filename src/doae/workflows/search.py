"""Random search over a method's settings (Bergstra and Bengio 2012), which can be resumed."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import loguniform, uniform
from sklearn.model_selection import ParameterSampler

from doae.errors import DoaeError, Unsuitable
from doae.files import replacing
from doae.io.objects import as_recordings
from doae.methods.settings import Number
from doae.methods.table import METHODS, StackRecipe, make_recipe, only_settings
from doae.parallel import on_workers
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.recording import Recording
from doae.stages.windows import in_parts
from doae.workflows.evaluate import HOLD_OUT_FOLDS, Evaluation, cross_validate, partitions

MAX_TRIALS = 1000
# A setting is searched if the method has it switched on and the user has not fixed it.
SPACE: dict[str, Any] = {
    "learning_rate": loguniform(5e-4, 2e-2),
    "weight_decay": loguniform(1e-6, 3e-3),
    "sparsity_weight": loguniform(1e-3, 1),
    "sparsity_target": uniform(0.05, 0.45),
    "l1_weight": loguniform(1e-4, 0.1),
    "contraction": loguniform(0.01, 1),
    "corruption": uniform(0.05, 0.45),
    "hidden_noise": loguniform(0.02, 0.5),
    "gamma": loguniform(0.01, 3),
    "visible_deviation": uniform(0.3, 0.7),
    "n_components": [2, 4, 8, 16, 32, 64],
    "learn_filters": [True, False],
    "learn_eta": [True, False],
    "self_training": [True, False],
}

log = logging.getLogger("doae")


@dataclass
class Search:
    """A search so far. Its fields are those of the JSON file."""

    fixed: dict[str, Any]
    """The method, seed and settings that every trial shares."""
    folds: int
    data: list[str]
    """A checksum for each recording."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The best trial's, with the method: ready for `set_params`."""
    held_out_macro_f1: float | None = None
    """Theirs, on the fold that no trial saw."""
    trials: list[dict[str, Any]] = field(default_factory=list)
    """Each one's "settings" and validation "macro_f1", which is None if fitting failed."""

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Search":
        try:
            found = cls(**json.loads(path.read_bytes()))
            make_recipe(found.settings["method"], only_settings(found.settings))
        except OSError as cause:
            raise DoaeError(f"{path}: {cause.strerror}. `doae search` writes this file.") from cause
        except DoaeError as cause:
            raise DoaeError(f"{path}: {cause}") from cause
        except (ValueError, TypeError, KeyError, AttributeError) as cause:
            raise DoaeError(
                f"{path} was not written by `doae search`. Name another file."
            ) from cause
        return found


def search(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    trials: int = 20,
    folds: int = 3,
    path: str | PathLike[str] | None = None,
) -> Search:
    """Try random values for the settings that a `FrameClassifier` leaves as None.

    The first trial is the defaults. With `path`, each trial is saved, and a rerun goes on.
    """
    file = None if path is None else Path(path)
    return run_search(as_recordings(X, y), estimator.get_params(), trials, folds, file)


def run_search(
    recordings: Sequence[Recording],
    parameters: Mapping[str, Any],
    trials: int,
    folds: int,
    path: Path | None,
) -> Search:
    given = {name: value for name, value in parameters.items() if value is not None}
    fixed = json.loads(json.dumps({"random_state": 0} | given, default=lambda x: x.tolist()))
    state = Search(fixed, folds, checksums(recordings))
    if path and path.exists():
        earlier = Search.load(path)
        if (earlier.fixed, earlier.folds, earlier.data) != (fixed, folds, state.data):
            raise DoaeError(f"{path} holds a search of other data or options. Name a new file.")
        state = earlier
    wanted = candidates(fixed, Number(1, MAX_TRIALS).checked("trials", trials))
    parts, wanted = partitions(recordings, fixed, HOLD_OUT_FOLDS), wanted[len(state.trials) :]
    trial = partial(_trial, parts.cut(parts.folds[0].train), fixed, folds)
    for changes, score in zip(wanted, on_workers(trial, wanted, "Searching"), strict=True):
        state.trials.append({"settings": changes, "macro_f1": score})
        best = max(state.trials, key=lambda trial: trial["macro_f1"] or 0)
        state.settings = {"method": fixed["method"]} | only_settings(fixed) | best["settings"]
        state.held_out_macro_f1 = None
        if path:
            state.save(path)
    if state.held_out_macro_f1 is None:
        state.held_out_macro_f1 = score_fairly(recordings, fixed | state.settings, state).macro_f1
        if path:
            state.save(path)
    return state


def score_fairly(
    recordings: Sequence[Recording],
    settings: Mapping[str, Any],
    origin: Search | None,
    folds: int = HOLD_OUT_FOLDS,
    first_only: bool = False,
) -> Evaluation:
    """Cross-validate, but not on folds that had a say in `origin`'s choice of the settings."""
    sums = checksums(recordings) if origin else []
    if origin and sums == origin.data:
        seeded = {**settings, "random_state": origin.fixed["random_state"]}
        return cross_validate(recordings, seeded, HOLD_OUT_FOLDS, first_only=True)
    if origin and set(sums) & set(origin.data):
        log.warning("The settings were searched on some of this data, so its scores will flatter.")
    return cross_validate(recordings, settings, folds, first_only)


def candidates(fixed: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    """No change, then random ones. A larger `count` gives a longer list of the same."""
    recipe = make_recipe(fixed["method"], only_settings(fixed))
    active = vars(recipe) | {"n_components": False}
    if isinstance(recipe, StackRecipe):
        active["sparsity_target"], active["gamma"] = recipe.sparsity_weight, recipe.learn_alpha
        active["n_components"] = recipe.is_factor_model
    free = [x for x in METHODS[fixed["method"]].settings if active.get(x) and x not in fixed]
    # The sampler draws from a small grid without replacement, in an order that depends on `count`.
    space = {name: SPACE[name] for name in free if name in SPACE} | {"": uniform()}
    found: list[dict[str, Any]] = [{}]
    for draw in ParameterSampler(space, MAX_TRIALS, random_state=fixed["random_state"] % 2**32):
        changes = {name: _rounded(value) for name, value in draw.items() if name}
        changes = {name: x for name, x in changes.items() if x != getattr(recipe, name, None)}
        if changes not in found:
            found.append(changes)
    return found[:count]


def checksums(recordings: Sequence[Recording]) -> list[str]:
    return list(on_workers(partial(_checksum, find_classes(recordings)), recordings, "Checking"))


def _checksum(classes: np.ndarray, recording: Recording) -> str:
    digest = hashlib.sha256()
    for _, part in in_parts(recording):
        digest.update(part.values.tobytes())
    digest.update(class_numbers(recording, classes).tobytes() + str(recording.subject).encode())
    return digest.hexdigest()[:16]


def _trial(
    recordings: Sequence[Recording], fixed: dict[str, Any], folds: int, changes: dict[str, Any]
) -> float | None:
    try:
        return cross_validate(recordings, fixed | changes, folds).macro_f1
    except Unsuitable:
        return None


def _rounded(value: Any) -> Any:
    return float(f"{value:.3g}") if isinstance(value, float | np.floating) else value
