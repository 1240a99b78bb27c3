"""What each model of the family is known for, on small data."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.preprocessing import minmax_scale
from synthetic import activity

import doae
from doae import RBM, AutoEncoder
from doae.methods.dense.recipes import FAMILY
from doae.reproduce.slides import spiral, spiral_denoiser

TRAIN, TEST = np.split(np.random.default_rng(0).permutation(load_digits().data / 16), [1400])
PATTERNS = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 0], [1, 0, 0, 0, 1, 1]])
# A known distribution over six bits: one of three patterns, with each bit flipped one time in ten.
STATES = np.array(list(product([0, 1], repeat=6)))
CHANCES = np.where(STATES[:, None] == PATTERNS, 0.9, 0.1).prod(axis=2) @ [0.5, 0.3, 0.2]
BITS = np.random.default_rng(0).choice(STATES, 8000, p=CHANCES)


def fitted(rows=TRAIN, **settings):
    return AutoEncoder(**settings, random_state=0).fit(rows)


def test_the_linear_auto_encoder_spans_the_principal_subspace():
    model, pca = fitted(activation="linear", n_components=8), PCA(8).fit(TRAIN)
    assert np.degrees(subspace_angles(model.components_.T, pca.components_.T)).max() < 1


def test_the_nonlinear_one_beats_pca():
    error = -fitted(n_components=4).score(TEST)
    assert error < 0.8 * -fitted(method="ppca", n_components=4).score(TEST)


def test_sparse_codes_are_sparse():
    kl = fitted(method="sparse", sparsity_target=0.05).transform(TEST)
    assert kl.mean() == pytest.approx(0.05, abs=0.015)
    l1 = fitted(method="sparse", sparsity_weight=0, l1_weight=0.5, activation="relu")
    assert np.mean(l1.transform(TEST) == 0) > 0.8
    assert -l1.score(TEST) < 0.25 * TEST.var(axis=0).mean()


@pytest.mark.parametrize("noise", ["masking", "gaussian", "salt_and_pepper"])
def test_denoising_fills_gaps_better_than_the_mean(noise):
    missing = np.random.default_rng(0).random(TEST.shape) < 0.2
    model = fitted(16 * TRAIN, method="denoising", noise=noise)
    filled = model.impute(np.where(missing, np.nan, 16 * TEST)) / 16
    np.testing.assert_array_equal(filled[~missing], TEST[~missing])
    errors = [np.mean((guess - TEST)[missing] ** 2) for guess in (filled, TRAIN.mean(axis=0))]
    assert errors[0] < 0.7 * errors[1]


def steady_swing(seed):
    """One swing at two speeds. No line parts them, so a softmax starts with nothing to go on."""
    rng = np.random.default_rng(seed)
    is_quick = np.repeat(rng.permutation([0, 0, 1, 1]), 400)
    angle = np.cumsum(0.2 + 0.4 * is_quick)
    values = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.1, (len(angle), 2))
    return doae.Recording(values, labels=is_quick)


@pytest.mark.parametrize("settings", [{}, {"method": "sparse", "contraction": 0.1}])
def test_contraction_does_not_flatten_the_code_while_labels_are_learned(settings):
    model = doae.FrameClassifier(method="contractive", random_state=0).set_params(**settings)
    model.fit([steady_swing(seed) for seed in range(3)])
    assert "contraction" in model.history_[0].costs
    assert model.score([steady_swing(3)]) > 0.95


def test_contraction_does_not_flatten_a_tables_code_to_be_undone_by_the_decoder():
    flowers = minmax_scale(load_iris().data)
    model = fitted(flowers, method="contractive", hidden=8)
    encoder, decoder = model.model_.encoder[0].weights, model.model_.decoder[0].weights
    assert np.linalg.norm(decoder) < 1.5 * np.linalg.norm(encoder)
    assert -model.score(flowers) < 0.25 * flowers.var(axis=0).mean()


def test_the_vector_field_points_to_the_spiral():
    model, curve = spiral_denoiser(), KDTree(spiral(5000))
    points = spiral(500) + 0.07 * np.random.default_rng(0).standard_normal((500, 2))
    moved = model.inverse_transform(model.transform(points))
    assert curve.query(moved)[0].mean() < 0.3 * curve.query(points)[0].mean()


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "gsn", "hidden": 32, "corruption": 0.05, "walkback": 1},
        {"method": "variational", "hidden": (32, 2)},
        {"method": "rbm", "hidden": 6, "sparsity_weight": 0, "persistent": True},
        {"method": "dbn", "hidden": (8, 8)},
    ],
    ids=lambda settings: settings["method"],
)
def test_samples_recover_a_known_distribution(settings):
    samples = fitted(BITS, **settings).sample(10_000)
    shares = (samples[:, None] == STATES).all(axis=2).mean(axis=0)
    # Independent bits would be 0.52 away.
    assert abs(shares - CHANCES).sum() / 2 < 0.13


@pytest.mark.parametrize("persistent", [False, True])
def test_a_machine_nears_the_best_likelihood(persistent):
    model = RBM(hidden=6, sparsity_weight=0, persistent=persistent, random_state=0).fit(BITS)
    logs = model.score_samples(STATES) - model.log_partition()
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-4)
    assert CHANCES @ (np.log(CHANCES) - logs) < 0.05


def test_factor_models_give_scikit_learns_likelihood():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((500, 2)) @ rng.standard_normal((2, 6)) + rng.random((500, 6))
    for method, peer in {"ppca": PCA(2), "factor": FactorAnalysis(2)}.items():
        scores = fitted(rows, method=method, n_components=2).score_samples(rows)
        np.testing.assert_allclose(scores, peer.fit(rows).score_samples(rows), atol=0.02)


def test_ica_unmixes():
    sources = np.random.default_rng(0).laplace(size=(2000, 2))
    rows = sources @ [[1, 0.6], [0.4, 1]]
    codes = fitted(rows, method="ica", n_components=2).transform(rows)
    assert abs(np.corrcoef(sources.T, codes.T)[:2, 2:]).max(axis=1).min() > 0.99


@pytest.mark.parametrize("method", ["undercomplete", "contractive", "variational", "gsn"])
def test_alpha_finds_a_noise_column(method):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.random((999, 1)) * rng.normal(size=7), rng.random(999)])
    focus = fitted(rows / rows.std(axis=0), method=method, hidden=1, learn_alpha=True).focus_
    assert focus[-1] < 0.8 * focus[:-1].min()


def test_a_conditional_machine_keeps_a_rhythm():
    walk = activity(0, ["walking"] * 8)
    model = doae.SignalEncoder(method="crbm", hidden=30, epochs=300, random_state=0).fit(walk)
    swing = model.generate(walk, 500)[0].values[250:, 0]
    assert abs(np.fft.rfft(swing)).argmax() / 5 == pytest.approx(2, abs=0.21)
    assert swing.std() == pytest.approx(walk.values[:, 0].std(), rel=0.25)


@pytest.mark.parametrize("method", FAMILY)
def test_every_method_labels_recordings(method, train, unseen, tmp_path):
    doae.FrameClassifier(method=method, random_state=0).fit(train).save(tmp_path / "m.doae")
    linear = method in ("ppca", "factor", "ica")  # No line parts a small swing from a large one.
    assert doae.load(tmp_path / "m.doae").score(unseen) > (0.6 if linear else 0.9)
