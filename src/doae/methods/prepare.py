"""The first step of every fit: sample the recordings, and derive, scale and score signals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.io.label_columns import how_to_label
from doae.methods.base import Learned, Learner, TrainingData
from doae.methods.derivation import Derivation, combined
from doae.methods.inertial import derive_inertial
from doae.methods.poses.fitting import derive_poses
from doae.methods.signals.by_channel import columns_by_channel, ranking_by_channel
from doae.methods.signals.scaling import fit_scale
from doae.methods.signals.scores import score_signals
from doae.methods.signals.time_scale import choose_block
from doae.model.flag_check import constant_flags, warn_of_fitted_flags
from doae.model.model import Model
from doae.model.preparation import Preparation
from doae.progress import working
from doae.recordings.body_options import BodyOptions
from doae.recordings.excerpts import excerpts
from doae.recordings.intake import Intake
from doae.recordings.label_copies import without_label_copies
from doae.recordings.labels import find_classes
from doae.recordings.pieces import Piece, sample_pieces
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.stages.batch import advance
from doae.stages.layers import Scale

# A sample's pieces are long beside a block, so that few frames lie near an edge.
PIECE_BLOCKS = 1024
# They are also many, so that they come from all over the data.
MIN_PIECES = 64

# Each is given the training recordings, their intake and pieces, and the user's options. It gives
# None where the channels are not of its kind.
Deriver = Callable[[Sequence[Recording], Intake, Sequence[Piece], BodyOptions], Derivation | None]
DERIVERS: tuple[Deriver, ...] = (derive_poses, derive_inertial)


@dataclass(frozen=True)
class Prepared:
    """All that is learned before a method has its say."""

    recordings: list[Recording]
    """As much of those given as is held in memory."""
    pieces: list[Piece]
    """Those recordings in the intake's signals and rate, with nothing derived."""
    classes: np.ndarray
    intake: Intake
    derivation: Derivation
    """From the intake's signals to those that the method sees."""
    scale: Scale
    data: TrainingData
    """A sample of `pieces`, after `derivation`."""

    def model(self, learned: Learned, kind: str, settings: dict[str, Any]) -> Model:
        """The whole model. `kind` and `settings` say which estimator loading should make."""
        scores = self.data.scores
        signal_columns = {
            "focus": scores.focus,
            "memory": scores.memory,
            "relevance": scores.relevance,
            "verdict": scores.verdict,
        }
        model = Model(
            kind=kind,
            settings=settings,
            intake=self.intake,
            encoder=(*self.derivation.stages, self.scale, *learned.encoder),
            n_components=learned.n_components,
            signal_columns=signal_columns | learned.signal_columns,
            ranking=scores.ranking,
            history=learned.history,
            head=learned.head,
            class_labels=tuple(self.classes.tolist()),
            min_confidence=learned.min_confidence,
            generator=learned.generator,
        )
        if self.derivation.stages or self.derivation.facts:
            return self._with_scores_by_channel(model)
        return model

    def _with_scores_by_channel(self, model: Model) -> Model:
        """The user's table speaks of the intake's signals, and the derived ones' is kept apart."""
        derivation = self.derivation
        width = len(self.intake.signals)
        preparation = Preparation(
            signals=derivation.names,
            kept=tuple(at for at in range(width) if at not in derivation.replaced),
            columns=model.signal_columns,
            ranking=model.ranking,
            facts=derivation.facts,
        )
        return replace(
            model,
            signal_columns=columns_by_channel(model.signal_columns, derivation.sources, width),
            ranking=ranking_by_channel(model.ranking, derivation.sources),
            preparation=preparation,
        )


def prepare(
    recordings: Sequence[Recording],
    classes: np.ndarray,
    learner: Learner,
    seed: int | None,
    options: BodyOptions = BodyOptions(),  # noqa: B008
    time_scale: Callable[[Sequence[Piece], Scale, np.random.Generator], int] = choose_block,
) -> Prepared:
    """With no `classes`, every frame counts as unlabelled."""
    rng = make_rng(seed)
    recordings = list(excerpts(recordings, seed).values())
    if len(classes):
        recordings = without_label_copies(recordings)
    intake = Intake.of(recordings)
    pieces = intake.pieces(recordings, classes)
    with working("Surveying the signals"):
        found = [derive(recordings, intake, pieces, options) for derive in DERIVERS]
        derivation = combined([x for x in found if x is not None], intake.signals)
        derived = advance(derivation.stages, pieces) if derivation.stages else pieces
        scale = fit_scale(derived, derivation.resolution, derivation.hold)
        block = time_scale(derived, scale, rng)
        n_frames = learner.sample_size(len(derivation.names), block)
        piece_frames = min(PIECE_BLOCKS * block, n_frames // MIN_PIECES)
        sample = sample_pieces(derived, n_frames, piece_frames, rng)
        scaled = advance([scale], sample)
        scores = score_signals(scaled, block, rng)
    warn_of_fitted_flags(constant_flags(intake, derivation.names, scale.gain))
    data = TrainingData(scaled, sample, len(classes), block, scores, rng, scale, derivation)
    return Prepared(recordings, pieces, classes, intake, derivation, scale, data)


def require_classes(recordings: Sequence[Recording]) -> np.ndarray:
    """The classes, of which a classifier needs two."""
    classes = find_classes(recordings)
    if len(classes) > 1:
        return classes
    names = [recording.name for recording in recordings if recording.name]
    where = names[0] if names else "The recordings"
    if len(names) > 1:
        where += " and the rest"
    if len(classes):
        raise DoaeError(
            f'{where}: the only class is "{classes[0]}". Label a second class, or name the '
            "unlabelled time with the background option."
        )
    raise DoaeError(f"{where}: no frame has a label. {how_to_label(recordings)}")
