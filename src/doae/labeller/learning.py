"""The models behind the page, which are fitted in the background as the labels change."""

import time
from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from doae.labeller.background import Job
from doae.labeller.labels import Labels
from doae.labeller.plan import Plan
from doae.labeller.sample import Sampler
from doae.labeller.scores import Scores
from doae.labeller.states import list_states
from doae.labeller.tiles import TiledPredictions
from doae.labeller.traces import OpenTraces
from doae.progress import track
from doae.recordings.body_options import BodyOptions
from doae.recordings.excerpts import Place
from doae.recordings.labels import find_classes, with_background
from doae.recordings.recording import Recording
from doae.workflows.suggester import Suggester

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier

# A refit's sample is halved or doubled until the fit takes between these numbers of seconds,
# which leaves time to show its predictions within two.
QUICK_FIT = 0.5
SLOW_FIT = 1.3
# In frames: where it starts, and its bounds.
FIRST_BUDGET = 2**16
MIN_BUDGET = 2**15
MAX_BUDGET = 2**20
# No sample holds more values than this, 32 MB.
MAX_VALUES = 2**22
# The states and the score rest on this many frames, so that the machine's speed changes neither.
STEADY_BUDGET = 2**17
# The labels of this many edits come first in a sample, so that an edit always has its effect.
RECENT_EDITS = 20
# The score takes several fits, so it gathers edits for this many seconds.
SCORE_DELAY = 2.0
LEARNING_FEATURES = "Learning features"


class Learning:
    """Estimators are imported only in the background, since scikit-learn takes a second or two."""

    def __init__(self, labels: Labels, traces: OpenTraces, plan: Plan) -> None:
        self.predictions = TiledPredictions(traces.of)
        self.states = TiledPredictions(traces.of)
        self.scores = Scores()
        self.suggester: Suggester | None = None
        self.state_summaries: list[dict[str, Any]] = []
        self._labels = labels
        self._traces = traces
        self._plan = plan
        widest = max(len(recording.channels) for recording in labels.recordings)
        self._most_frames = MAX_VALUES // widest
        self._budget = min(FIRST_BUDGET, self._most_frames)
        self._steady_budget = min(STEADY_BUDGET, self._most_frames)
        self._has_started = False
        self._n_slow_fits = 0
        self._refit_sampler = Sampler(traces.if_open)
        self._score_sampler = Sampler(traces.if_open)
        self.refit = Job(self._refit)
        self.unsupervised = Job(self._learn_without_labels, gives_way_to=self.refit)
        self.scoring = Job(self._score, SCORE_DELAY, gives_way_to=self.refit)

    @property
    def jobs(self) -> list[Job]:
        """Each may ask only for those after it."""
        return [self.refit, self.unsupervised, self.scoring, self.predictions.job, self.states.job]

    @cached_property
    def quick(self) -> "FrameClassifier":
        """The final classifier's quick counterpart."""
        from doae.estimators.frames import FrameClassifier

        final = self._plan.classifier()
        if final.method == "default":
            return final.clone(quick=True)
        shared = {"background": final.background, "max_delay": final.max_delay}
        return FrameClassifier(quick=True, **shared, **_common_settings(final))

    @property
    def score_is_stale(self) -> bool:
        is_due = self.refit.is_busy or self.scoring.is_busy
        return is_due and self.scores.labels_version != self._labels.version

    @property
    def progress(self) -> dict[str, Any] | None:
        if self._has_started and not self.unsupervised.is_busy:
            return None
        return self.unsupervised.progress or {"name": LEARNING_FEATURES, "fraction": None}

    def start(self) -> None:
        if not self._has_started:
            self.refit.request()
            self.unsupervised.request()
            self._has_started = True

    def model_status(self) -> dict[str, str]:
        if (self.refit.is_busy or not self._has_started) and len(self._labels.runs) > 1:
            return {"status": "stale", "message": "Learning from your labels."}
        if self.refit.error:
            return {"status": "failed", "message": self.refit.error}
        if self.predictions.model is None:
            return {"status": "none", "message": "Label two classes to see predictions."}
        return {"status": "fresh", "message": "The predictions are up to date."}

    def _refit(self) -> None:
        recordings = self._with_background()
        if len(find_classes(recordings)) < 2:
            self.predictions.use(None)
            self.scores.clear()
            return
        steps = list(self._labels.undo_steps)[-RECENT_EDITS:]
        recent: list[Place] = [step.where for step in steps if step.where]
        sample = list(self._refit_sampler.sample(recordings, self._budget, recent).values())
        classifier = self.quick.clone(background=None)
        started = time.perf_counter()
        model = classifier.fit(sample).fitted()
        seconds = time.perf_counter() - started
        self.predictions.use(model)
        self.scoring.request()
        self._adapt_budget(seconds, sum(map(len, sample)))

    def _adapt_budget(self, seconds: float, n_frames: int) -> None:
        # One slow fit may only have met other work.
        self._n_slow_fits = self._n_slow_fits + 1 if seconds > SLOW_FIT else 0
        if self._n_slow_fits > 1:
            self._n_slow_fits = 0
            halved = min(self._budget, n_frames) // 2
            self._budget = max(halved, min(MIN_BUDGET, self._most_frames))
        elif seconds < QUICK_FIT:
            self._budget = min(2 * self._budget, MAX_BUDGET, self._most_frames)

    def _learn_without_labels(self) -> None:
        for step in track([self._find_states, self._prepare_suggestions], LEARNING_FEATURES):
            step()

    def _find_states(self) -> None:
        from doae.estimators.states import StateFinder

        sampler = Sampler(self._traces.if_open)
        sample = sampler.regardless_of_labels(self._labels.recordings, self._steady_budget)
        model = StateFinder(**_common_settings(self.quick)).fit(list(sample.values())).fitted()
        self.state_summaries = list_states(model, sample)
        self.states.use(model)

    def _prepare_suggestions(self) -> None:
        assert self.states.model
        seed = self.quick.random_state or 0
        self.suggester = Suggester(self.states.model, self._labels.recordings, seed=seed)

    def _score(self) -> None:
        version = self._labels.version
        if version == self.scores.labels_version:
            return
        recordings = self._with_background()
        sample = self._score_sampler.sample(recordings, self._steady_budget)
        is_whole = sum(map(len, recordings)) <= self._steady_budget
        self.scores.update(self.quick.clone(background=None), sample, is_whole, version)

    def _with_background(self) -> Sequence[Recording]:
        return with_background(self._labels.recordings, self._plan.background)


def _common_settings(classifier: "FrameClassifier") -> dict[str, Any]:
    """Those that every estimator of recordings takes."""
    names = ["random_state", *(field.name for field in fields(BodyOptions))]
    return {name: getattr(classifier, name) for name in names}
