"""From recordings and a method's name to a fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.faults.fitting import fault_sample, fit_fault_model
from doae.methods.default.bank import context, fit_bank, fit_code
from doae.methods.default.delay import UNLIMITED, Ahead, allowed_delay, checked_delay, share_delay
from doae.methods.default.head import HeadLearner
from doae.methods.signals.scaling import fit_scale
from doae.methods.signals.scores import SignalScores, longest_memory, score_signals
from doae.methods.signals.time_scale import choose_time_scale
from doae.methods.table import BankRecipe, StackRecipe, make_recipe
from doae.model.model import Model
from doae.model.samplers import CrbmSampler
from doae.progress import working
from doae.recordings.chunks import Piece, sample_pieces
from doae.recordings.excerpts import excerpts
from doae.recordings.intake import Intake
from doae.recordings.labels import find_classes, with_background
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.stages.batch import advance, run

# Training looks at no more than this, however large the data.
MAX_BLOCKS, MAX_VALUES, MAX_STACK_FRAMES = 2**16, 2**26, 2**18
PIECE_BLOCKS = 256


def fit_model(
    recordings: Sequence[Recording], kind: str, settings: Mapping[str, Any], across: bool = False
) -> Model:
    """Fit what the estimator class `kind` needs; `settings` are its parameters.

    Only a "FrameClassifier" gets a head here. With `across`, any model can fill gaps and score.
    """
    options = dict(settings)
    rng = make_rng(seed := options.pop("random_state", None))
    recordings = with_background(recordings, options.pop("background", None))
    max_delay = checked_delay(options.pop("max_delay", None))
    recipe = make_recipe(options.pop("method", "default"), options)
    classes = np.array([]) if kind == "SignalEncoder" else require_classes(recordings)
    recordings = list(excerpts(recordings, seed).values())
    intake = Intake.of(recordings)
    pieces = intake.pieces(recordings, classes)
    wanted = across or kind == "SignalEncoder"
    with working("Surveying the signals"):
        scale = fit_scale(pieces)
        own = make_rng(seed)
        cross_channel = fit_fault_model(fault_sample(pieces, own), own) if wanted else None
        block, stretch = choose_time_scale(pieces, scale, rng)
        budget = min(MAX_BLOCKS * block, max(MAX_VALUES // len(scale.gain), 2**11 * block))
        if isinstance(recipe, StackRecipe):
            budget = MAX_STACK_FRAMES
        pieces = sample_pieces(pieces, budget, min(PIECE_BLOCKS * block, budget // 64), rng)
        scaled = advance([scale], pieces)
        survey = score_signals(scaled, block, rng)
    model = Model(
        kind=kind,
        settings=dict(settings),
        intake=intake,
        encoder=(scale,),
        n_components=0,
        signal_columns={
            name: getattr(survey, name) for name in ("focus", "memory", "relevance", "verdict")
        },
        ranking=survey.ranking,
        class_labels=tuple(classes.tolist()),
        cross_channel=cross_channel,
    )
    if isinstance(recipe, BankRecipe):
        usual = stretch if kind == "FrameClassifier" else None
        ahead = share_delay(allowed_delay(max_delay, usual, intake, recordings), block)
        return _with_bank(model, recipe, scaled, survey, block, ahead, rng)
    return _with_stack(model, recipe, scaled, [~np.isnan(piece.values) for piece in pieces], rng)


def require_classes(recordings: Sequence[Recording]) -> np.ndarray:
    classes = find_classes(recordings)
    if len(classes) > 1:
        return classes
    names = [recording.name for recording in recordings if recording.name]
    where = "The recordings" if not names else names[0] + " and the rest" * (len(names) > 1)
    if len(classes):
        raise DoaeError(
            f'{where}: the only class is "{classes[0]}". Label a second class, or name the '
            "unlabelled time with the background option."
        )
    raise DoaeError(
        f"{where}: no frame has a label. Add a label column or a labels.csv, or in Python give "
        "labels or y; to learn without labels, use SignalEncoder."
    )


def _with_bank(
    model: Model,
    recipe: BankRecipe,
    pieces: Sequence[Piece],
    survey: SignalScores,
    block: int,
    ahead: Ahead,
    rng: np.random.Generator,
) -> Model:
    share = survey.share if recipe.learn_alpha else np.ones(len(survey.share))
    memory = survey.memory
    if not recipe.learn_eta:
        memory = np.full(len(share), longest_memory(pieces, block))
    with working("Learning features"):
        segments = [piece.values for piece in pieces]
        bank, alpha = fit_bank(segments, share, memory, block, ahead, recipe.learn_filters, rng)
        pieces = advance(bank, pieces)
        code = fit_code([piece.values for piece in pieces], alpha, rng)
    upper = [code] if model.kind == "RecordingClassifier" else [code, context(ahead.context)]
    model = replace(
        model,
        encoder=(*model.encoder, *bank, *upper),
        n_components=recipe.n_components,
        signal_columns=model.signal_columns | {"memory": memory},
    )
    if model.kind != "FrameClassifier":
        return model
    n_classes = len(model.class_labels)
    with working("Learning the classes"):
        pieces = advance([code], pieces)

        def hindsight() -> np.ndarray:
            return np.concatenate(run([context(UNLIMITED)], [piece.values for piece in pieces]))

        learner = HeadLearner(advance(upper[1:], pieces), n_classes, rng)
        head, threshold = learner.fit(hindsight if recipe.self_training else None, ahead.smooth)
    return replace(model, head=head, min_confidence=threshold)


def _with_stack(
    model: Model,
    recipe: StackRecipe,
    pieces: Sequence[Piece],
    observed: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> Model:
    from doae.methods.dense.stack import StackLearner  # Only this path pays for importing JAX.

    masks = None if all(mask.all() for mask in observed) else observed
    n_classes = len(model.class_labels) if model.kind == "FrameClassifier" else 0
    recipe = recipe.sized_for(len(model.intake.signals))
    stack = StackLearner(recipe, pieces, masks, n_classes, rng).fit()
    return replace(
        model,
        encoder=model.encoder + stack.encoder,
        head=stack.head,
        n_components=recipe.hidden[-1],
        signal_columns=model.signal_columns | {"focus": stack.focus, "memory": stack.memory},
        history=stack.history,
        generator=stack.generator if isinstance(stack.generator, CrbmSampler) else None,
    )
