"""Random search over a method's settings (Bergstra and Bengio 2012), which can be resumed."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import uniform
from sklearn.model_selection import ParameterSampler

from doae.errors import DoaeError, Unsuitable
from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier
from doae.files import replacing
from doae.io.objects import as_recordings
from doae.methods.settings import Number
from doae.methods.table import make_recipe, only_settings
from doae.parallel import on_workers
from doae.recordings.recording import Recording
from doae.workflows.evaluate import HOLD_OUT_FOLDS, cross_validate
from doae.workflows.metrics import Evaluation
from doae.workflows.partitions import TooFewRuns, partitions
from doae.workflows.provenance import checksums, given_settings

# This many are always drawn, so that a longer search starts with the trials of a shorter one.
MAX_TRIALS = 1000
# From lists alone, the sampler would draw without replacement, in an order that depends on the
# count. A distribution under this name keeps it from that.
DUMMY_SETTING = ""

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
    """Theirs, on the fold that no trial saw; None if that has only one class."""
    trials: list[dict[str, Any]] = field(default_factory=list)
    """Each one's "settings" and validation "macro_f1", which is None if fitting failed."""

    def add_trial(self, changes: dict[str, Any], macro_f1: float | None) -> None:
        self.trials.append({"settings": changes, "macro_f1": macro_f1})
        best = max(self.trials, key=lambda trial: trial["macro_f1"] or 0)
        shared = {"method": self.fixed["method"]} | only_settings(self.fixed)
        self.settings = shared | best["settings"]
        self.held_out_macro_f1 = None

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
    estimator: FrameClassifier,
    X: Any,
    y: Any = None,
    *,
    trials: int = 20,
    folds: int = 3,
    path: str | PathLike[str] | None = None,
) -> Search:
    """Try random values for the settings that `estimator`, a `FrameClassifier`, leaves as None.

    `X` and `y` are recordings and labels, as for `fit`. Each of the `trials` is scored on that many
    validation `folds`, and the first is the defaults. With `path`, each trial is saved, and a rerun
    goes on. The result's `settings` are the best, ready for `set_params`.
    """
    require(estimator, FrameClassifier)
    trials = Number(1, MAX_TRIALS).checked("trials", trials)
    recordings = as_recordings(X, y)
    file = None if path is None else Path(path)
    if estimator.random_state is None:
        # A rerun must make the same folds and trials.
        estimator = estimator.clone(random_state=0)
    state = _resumed(
        Search(given_settings(estimator.settings()), folds, checksums(recordings)), file
    )

    parts = partitions(estimator, recordings, HOLD_OUT_FOLDS)
    trial = partial(_trial, estimator.clone(), parts.cut(parts.best_fold().train), folds)
    wanted = candidates(state.fixed, trials)[len(state.trials) :]
    for changes, score in zip(wanted, on_workers(trial, wanted, "Searching"), strict=True):
        state.add_trial(changes, score)
        if file:
            state.save(file)
    if state.held_out_macro_f1 is None:
        best = estimator.clone(**state.settings)
        result = score_fairly(best, recordings, state)
        state.held_out_macro_f1 = None if result.has_one_class else result.macro_f1
        if file:
            state.save(file)
    return state


def score_fairly(
    estimator: FrameClassifier,
    recordings: Sequence[Recording],
    origin: Search | None,
    folds: int = HOLD_OUT_FOLDS,
    first_only: bool = False,
    **options: Any,
) -> Evaluation:
    """Cross-validate, but not on folds that had a say in `origin`'s choice of the settings.

    `options` are for `cross_validate`.
    """
    if origin:
        sums = checksums(recordings)
        if sums == origin.data:
            seeded = estimator.clone(random_state=origin.fixed["random_state"])
            return cross_validate(seeded, recordings, HOLD_OUT_FOLDS, first_only=True, **options)
        if set(sums) & set(origin.data):
            log.warning(
                "The settings were searched on some of this data, so its scores will flatter."
            )
    return cross_validate(estimator, recordings, folds, first_only, **options)


def candidates(fixed: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    """No change, then random ones. A larger `count` gives a longer list of the same."""
    recipe = make_recipe(fixed["method"], only_settings(fixed))
    space = {name: values for name, values in recipe.search_space().items() if name not in fixed}
    space[DUMMY_SETTING] = uniform()
    found: list[dict[str, Any]] = [{}]
    for draw in ParameterSampler(space, MAX_TRIALS, random_state=fixed["random_state"] % 2**32):
        drawn = {name: _rounded(value) for name, value in draw.items() if name != DUMMY_SETTING}
        changes = {name: x for name, x in drawn.items() if x != getattr(recipe, name, None)}
        if changes not in found:
            found.append(changes)
    return found[:count]


def _resumed(fresh: Search, path: Path | None) -> Search:
    """The same search as far as it came before, if it is in the file."""
    if path is None or not path.exists():
        return fresh
    earlier = Search.load(path)
    if (earlier.fixed, earlier.folds, earlier.data) != (fresh.fixed, fresh.folds, fresh.data):
        raise DoaeError(f"{path} holds a search of other data or options. Name a new file.")
    return earlier


def _trial(
    estimator: FrameClassifier, recordings: Sequence[Recording], folds: int, changes: dict[str, Any]
) -> float | None:
    try:
        return cross_validate(estimator.clone(**changes), recordings, folds).macro_f1
    except Unsuitable:
        return None
    except TooFewRuns as cause:
        raise DoaeError(
            "A search needs labelled runs to learn from, to choose by and to test on. Label each "
            "class in at least three places."
        ) from cause


def _rounded(value: Any) -> Any:
    return float(f"{value:.3g}") if isinstance(value, float | np.floating) else value
