"""The contract of every stage. A new stage needs one entry in `EXAMPLES`."""

import pkgutil
from dataclasses import fields, is_dataclass
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runtimes import Exported

import doae.stages
from doae.model.file import STAGES, load_model, save_model
from doae.onnx_export import emitters
from doae.onnx_export.forms import StepForm, WholeForm
from doae.stages import batch, decision, features, inertial, layers, posture, pyramid
from doae.stages.decision import Head, Smooth
from doae.stages.features import Bank, Departure, Log, Pool
from doae.stages.inertial import AlongGravity
from doae.stages.layers import Concat, Dense, Lags, Residual, Scale
from doae.stages.live import BufferedChain
from doae.stages.posture import Posture
from doae.stages.pyramid import Octave, Pyramid
from doae.stages.stage import ceil_div, exact_reach, through

WIDTH = 4  # Of every example's input.


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)


def scale(rng):
    return Scale(normal(rng, WIDTH), 1 + rng.random(WIDTH), hold=int(rng.integers(4)))


def dense(rng, width=WIDTH):
    activation = str(rng.choice(list(emitters.ACTIVATIONS)))
    return Dense(normal(rng, width, WIDTH), normal(rng, WIDTH), activation)


def lags(rng):
    return Lags(rng.integers(WIDTH, size=WIDTH), rng.integers(6, size=WIDTH))


def bank(rng, block=None):
    block = block or int(rng.integers(1, 6))
    ahead = int(rng.integers(1 - block, 6))
    taps = rng.integers(-ahead, 9, size=(2, 3))
    low = normal(rng, 2, 1)
    signals = rng.integers(WIDTH, size=taps.shape)
    return Bank(signals, taps, normal(rng, 2, 1, 3), low, low + 1, block, ahead)


def filter_pyramid(rng):
    block = int(rng.choice([1, 2, 4]))
    octaves = []
    for scale in np.sort(rng.choice([1, 2, 4, 8], size=3)).tolist():
        mixes = normal(rng, 2, WIDTH) * (rng.random((2, WIDTH)) < 0.5)
        filters, low = normal(rng, 2, 2, rng.choice([1, 3])), normal(rng, 2, 2)
        octaves.append(Octave(scale, mixes, filters, low, low + 1, normal(rng, 2, 2, 2)))
    return Pyramid(tuple(octaves), block, ahead=int(rng.integers(1 - block, 14)))


def departure(rng):
    return Departure(rng.integers(WIDTH, size=2), length=int(rng.integers(1, 30)))


def residual(rng):
    dilation = int(rng.integers(1, 5))
    weights = normal(rng, 3, WIDTH, WIDTH)
    return Residual(weights, normal(rng, WIDTH), dilation, int(rng.integers(dilation + 1)))


def pool(rng):
    kernels = tuple(normal(rng, rng.integers(1, 9)) for _ in range(2))
    return Pool(kernels, (3, 1), ahead=int(rng.integers(5)))


def log(rng):
    return Log(width=int(rng.integers(1, WIDTH)), floor=10.0)


def head(rng):
    centres = normal(rng, 2, WIDTH)
    spreads = 1 + rng.random(2, dtype=np.float32)
    whitening = normal(rng, WIDTH, WIDTH)
    return Head(normal(rng, WIDTH, 2), normal(rng, 2), whitening, centres, spreads, 1.5)


def smooth(rng):
    transitions = np.float32([[0.95, 0.05], [0.2, 0.8]])
    lag, ahead = rng.integers(7, size=2).tolist()
    return Smooth(transitions, lag, 1.0, 0.5, 1e-3, slope=0.3, offset=0.1, ahead=ahead)


def body(rng):
    """Three points in 2-D or 3-D, and two other animals of one and two points."""
    n_axes = int(rng.integers(2, 4))
    return Posture(
        columns=np.array([[0, 1, 2, 3, 0], [1, 2, 3, 0, 2], [2, 3, 0, 1, 1]])[:n_axes],
        template=normal(rng, n_axes, 3),
        weights=1 + rng.random(3),
        links=np.array([[0, 1], [1, 2]]),
        lengths=1 + rng.random(2),
        memory=int(rng.integers(1, 20)),
        turns=bool(rng.integers(2)),
        ends=(0, 2),
        targets=((3,), (3, 4)),
        other_ends=(4,),
        crowd=int(rng.choice([0, 2])),
    )


def along_gravity(rng):
    triads = np.array([rng.permutation(WIDTH)[:3] for _ in range(2)])
    return AlongGravity(triads, int(rng.integers(2, 6)), pasts=(3, 20)[: rng.integers(3)])


def concat(rng):
    """Branches that differ in reach, with a stride or with the input among them, and nested."""
    if rng.random() < 0.3:
        return Concat(((pool(rng), lags(rng)), (), (pool(rng),)))
    inner = Concat(((bank(rng, 2), bank(rng, 3)), (pool(rng), bank(rng, 6))))
    return Concat(((bank(rng, 6), pool(rng)), (lags(rng), inner, dense(rng, 2 * WIDTH))))


EXAMPLES = {
    Posture: body,
    Scale: scale,
    Dense: dense,
    Lags: lags,
    Concat: concat,
    Bank: bank,
    Pyramid: filter_pyramid,
    Departure: departure,
    Residual: residual,
    Pool: pool,
    Log: log,
    Head: head,
    Smooth: smooth,
    AlongGravity: along_gravity,
}

every_stage = pytest.mark.parametrize("kind", EXAMPLES, ids=lambda kind: kind.__name__)
seeds = st.integers(0, 10**6)
lengths = st.integers(1, 150)


def example(kind, seed, length):
    """A stage, and rows for it."""
    rng = np.random.default_rng(seed)
    stage, rows = EXAMPLES[kind](rng), normal(rng, length, WIDTH)
    if kind is Scale:
        rows[rng.random(rows.shape) < 0.5] = np.nan
    if kind is Posture:
        rows[rng.random(rows.shape) < 0.1] = np.nan
    if kind is AlongGravity:
        rows[length // 3 : length // 2, 1] = np.nan
    if kind is Pyramid:
        rows[length // 3 : length // 2, 1] = 0  # A dead signal.
    return stage, rows


def assert_close(result, expected):
    np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-3)


def small_chunks(patch, size):
    patch.setattr(batch, "CHUNK_FRAMES", 1)
    patch.setattr(batch, "CHUNK_ROWS", size)


def test_every_stage_has_a_tag_an_emitter_and_an_example():
    modules = pkgutil.iter_modules(doae.stages.__path__, "doae.stages.")
    defined = {
        value
        for module in modules
        for value in vars(import_module(module.name)).values()
        if isinstance(value, type) and is_dataclass(value) and hasattr(value, "reach")
    }
    assert set(STAGES.values()) == defined
    assert set(emitters.EMITTERS) == defined
    assert set(EXAMPLES) == defined
    tagged = (inertial, posture, layers, features, pyramid, decision)
    assert len(STAGES) == sum(len(module.TAGS) for module in tagged)


@every_stage
@given(seeds, lengths, st.integers(1, 12))
def test_chunks_give_the_same_as_the_whole(kind, seed, length, size):
    stage, rows = example(kind, seed, length)
    whole = stage(rows)
    assert len(whole) == ceil_div(length, stage.reach.stride)
    with pytest.MonkeyPatch.context() as patch:
        small_chunks(patch, size)
        assert_close(batch.run([stage], [rows])[0], whole)


@every_stage
@given(seeds, lengths, st.lists(st.integers(1, 20), min_size=1, max_size=4))
def test_live_rows_are_the_same_and_come_when_due(kind, seed, length, sizes):
    stage, rows = example(kind, seed, length)
    _, ahead, stride = stage.reach
    chain, given_rows, start = BufferedChain([stage]), [], 0
    for stop in np.cumsum(np.resize(sizes, length)).clip(max=length):
        if stop > start:
            given_rows += chain.push([rows[start:stop]], is_over=False)
            assert sum(map(len, given_rows)) >= (stop - ahead) // stride
        start = stop
    given_rows += chain.push([], is_over=True)
    assert_close(np.concatenate(given_rows), stage(rows))


@every_stage
@given(seeds, st.integers(0, 99))
def test_a_row_changes_no_output_beyond_the_reach(kind, seed, at):
    stage, rows = example(kind, seed, 200)
    back, ahead, stride = stage.reach
    changed = rows.copy()
    changed[at] = 3
    moved = np.flatnonzero((abs(stage(changed) - stage(rows)) > 1e-4).any(axis=1))
    assert (moved * stride - back <= at).all()
    assert (at < (moved + 1) * stride + ahead).all()


def assert_the_same_in_onnx(stages, rows, form, folder):
    reach = exact_reach(stages)
    expected = through(stages, rows).repeat(reach.stride, axis=0)[: len(rows)]
    graph = form(WIDTH, reach.stride)
    outputs = {"rows": (emitters.through(stages, graph.frames, graph.time), [expected.shape[1]])}
    proto = graph.finished(outputs, graph.time.after(reach), {})
    (folder / "stages.onnx").write_bytes(proto.SerializeToString())
    assert_close(Exported(folder / "stages.onnx")(rows)["rows"], expected)


@every_stage
@pytest.mark.parametrize("form", [WholeForm, StepForm])
@settings(max_examples=6)
@given(seeds, lengths)
def test_onnx_gives_the_same(kind, form, tmp_path_factory, seed, length):
    stage, rows = example(kind, seed, length)
    assert_the_same_in_onnx([stage], rows, form, tmp_path_factory.getbasetemp())


@settings(max_examples=15)
@given(seeds, lengths)
def test_stages_in_turn_keep_in_step_in_onnx(tmp_path_factory, seed, length):
    rng = np.random.default_rng(seed)
    stages = [make(rng) for make in rng.choice([scale, lags, bank, pool, residual], size=4)]
    rows = normal(rng, length, WIDTH)
    assert_the_same_in_onnx(stages, rows, StepForm, tmp_path_factory.getbasetemp())


@every_stage
def test_a_saved_stage_gives_the_same(kind, tmp_path):
    stage, rows = example(kind, 0, 50)
    save_model(stage, tmp_path / "stage.doae")
    loaded = load_model(tmp_path / "stage.doae")
    assert fields(loaded) == fields(stage)
    np.testing.assert_array_equal(loaded(rows), stage(rows))


@given(seeds, lengths, st.integers(1, 12))
def test_stages_in_turn_reach_far_enough(seed, length, size):
    rng = np.random.default_rng(seed)
    makers = rng.choice([scale, lags, bank, pool], size=4)
    stages, rows = [make(rng) for make in makers], normal(rng, length, WIDTH)
    with pytest.MonkeyPatch.context() as patch:
        small_chunks(patch, size)
        assert_close(batch.run(stages, [rows])[0], through(stages, rows))


def test_branches_of_different_strides_are_refused():
    with pytest.raises(ValueError, match=r"need one stride, and these have \[3, 1\]"):
        Concat(((bank(np.random.default_rng(0), 3),), ()))
