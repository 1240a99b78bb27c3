"""The whole of `doae fit`: choose an estimator, fit and save it, and score a held-out fold."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from doae.errors import DoaeError
from doae.estimators.frames import FrameClassifier, SignalEncoder
from doae.io.label_columns import how_to_label
from doae.model.file import save_model
from doae.model.model import Model
from doae.recordings.labels import find_classes
from doae.recordings.odd_files import warn_of_odd_files
from doae.recordings.recording import Recording
from doae.workflows.metrics import Evaluation
from doae.workflows.search import Search, score_fairly
from doae.workflows.sparse_events import looks_like_events
from doae.workflows.statements import is_at_fault
from doae.workflows.verdicts import with_proven_verdicts

log = logging.getLogger("doae")


class Fit(NamedTuple):
    model: Model
    evaluation: Evaluation | None = None
    """That of one held-out fold."""
    failure: str | None = None
    """Why there is no evaluation, although one was asked for."""
    advice: str = ""
    """How to get labels, if there were none."""


def fit_and_save(
    classifier: FrameClassifier,
    recordings: Sequence[Recording],
    path: Path,
    hold_out: bool,
    origin: Search | None,
) -> Fit:
    """Fit a clone of `classifier` or, with no labels, an encoder with its settings.

    The model is saved before it is scored, so that nothing in the scoring can lose it.
    `origin` is the search that chose the settings, if one did.
    """
    if classifier.background is None and looks_like_events(recordings):
        log.warning(
            "The labels look like sparse events. If the time between them is none of your "
            "classes, add --background NAME; if it is only unlabelled, all is well."
        )
    warn_of_odd_files(recordings)
    estimator = _estimator_for(classifier, recordings).fit(recordings)
    estimator.save(path)
    model = estimator.fitted()
    if not model.class_labels:
        return Fit(model, advice=how_to_label(recordings))
    if not hold_out:
        return Fit(model)
    try:
        result = score_fairly(classifier, recordings, origin, first_only=True)
    except DoaeError as error:
        return Fit(model, failure=str(error))
    if result.has_one_class:
        failure = (
            f'The fold that best covers the classes has only "{result.commonest_class}", so its '
            "score would say nothing. doae evaluate scores all the folds together."
        )
        return Fit(model, failure=failure)
    if is_at_fault(result):
        model = with_proven_verdicts(model, result)
        save_model(model, path)
    return Fit(model, result)


def _estimator_for(
    classifier: FrameClassifier, recordings: Sequence[Recording]
) -> FrameClassifier | SignalEncoder:
    settings = classifier.settings()
    # Whoever gives one of these wants a classifier, and should hear that labels are missing.
    for_labels = [settings.pop("background"), settings.pop("max_delay")]
    if len(find_classes(recordings)) or any(value is not None for value in for_labels):
        return classifier.clone()
    return SignalEncoder(**settings)
