"""The estimators for tables, as scikit-learn's users meet them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import doae
from doae import RBM, AutoEncoder, DoaeError, StackedClassifier
from doae.methods.dense.recipes import FAMILY

FLOWERS, SPECIES = load_iris(return_X_y=True, as_frame=True)
QUICK = {"n_components": 3, "epochs": 3, "learning_rate": 0.05, "random_state": 0}


@parametrize_with_checks(
    [AutoEncoder(hidden=2, epochs=1), RBM(**QUICK), StackedClassifier(hidden=8, **QUICK)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", FAMILY)
def test_every_method_encodes_decodes_and_saves(method, tmp_path):
    model = AutoEncoder(method=method, n_components=3, epochs=20, random_state=0).fit(FLOWERS)
    model.save(tmp_path / "m.doae")
    loaded = doae.load(tmp_path / "m.doae").set_output(transform="pandas")
    codes = loaded.transform(FLOWERS)
    assert codes.columns.tolist() == ["autoencoder0", "autoencoder1", "autoencoder2"]
    np.testing.assert_array_equal(codes, model.transform(FLOWERS))
    error = np.mean((loaded.inverse_transform(codes) - FLOWERS.to_numpy()) ** 2)
    assert error == pytest.approx(-model.score(FLOWERS))
    assert error < 0.75 * FLOWERS.var().mean()
    assert hasattr(model, "sample") == (model.model_.generator is not None)
    if hasattr(model, "score_samples"):
        assert np.isfinite(loaded.score_samples(FLOWERS)).all()
    if hasattr(model, "sample"):
        np.testing.assert_array_equal(loaded.sample(5), model.sample(5))
    with pytest.raises(ValueError, match="feature names should match"):
        loaded.transform(FLOWERS.iloc[:, ::-1])


@pytest.mark.parametrize(
    "settings",
    [{"method": "dbn"}, {"method": "ica"}, {"method": "sparse", "corruption": 0.1, "tied": True}],
)
def test_a_stack_classifies_and_saves(settings, tmp_path):
    names = np.array(["setosa", "versicolor", "virginica"])[SPECIES]
    model = StackedClassifier(**settings, n_components=3, join_input=True, random_state=0)
    model.fit(FLOWERS[::2], names[::2], unlabelled=FLOWERS[1::2]).save(tmp_path / "m.doae")
    assert model.components_.shape[1] == 4
    assert doae.load(tmp_path / "m.doae").score(FLOWERS[1::2], names[1::2]) > 0.9


def test_without_fine_tuning_the_features_ignore_the_labels():
    models = [
        StackedClassifier(hidden=8, fine_tune=False, **QUICK).fit(FLOWERS, y)
        for y in (SPECIES, np.roll(SPECIES, 20))
    ]
    np.testing.assert_array_equal(*(model.transform(FLOWERS) for model in models))


def test_a_pipeline_can_be_searched():
    pipeline = make_pipeline(AutoEncoder(method="ppca"), LogisticRegression())
    search = GridSearchCV(pipeline, {"autoencoder__n_components": [1, 3]}).fit(FLOWERS, SPECIES)
    assert search.best_params_ == {"autoencoder__n_components": 3}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"activation": "linear", "learning_rate": 1e3, "hidden": (9, 9)}, "Training diverged"),
        ({"method": "variational", "learning_rate": 10}, "diverged in epoch 1. Lower the setting"),
        ({"method": "sparse", "activation": "relu"}, "sparsity_weight needs sigmoid codes"),
        ({"method": "rbm", "walkback": 2}, 'The method "rbm" has no setting "walkback"'),
        ({"method": "dbn", "pretraining": "whole"}, "Choose from: layers, none"),
        ({"method": "deep"}, 'There is no method "deep"'),
        ({"noise": "pink"}, "Choose from: masking, gaussian, salt_and_pepper"),
        ({"method": "ppca", "n_components": 9}, "spans only 4 dimensions"),
    ],
)
def test_mistakes_leave_no_model(settings, message):
    model = AutoEncoder(**settings, random_state=0)
    with pytest.raises(DoaeError, match=message):
        model.fit(FLOWERS)
    assert not hasattr(model, "model_")


def test_rbm_takes_only_machines():
    with pytest.raises(DoaeError, match=r'RBM has no method "ica". Choose from: rbm, dbn, crbm,'):
        RBM(method="ica").fit(FLOWERS)


@pytest.mark.parametrize("parent", [AutoEncoder, RBM, StackedClassifier])
def test_a_subclass_saves_and_loads_as_its_parent(parent, tmp_path):
    @dataclass(eq=False, repr=False, kw_only=True)
    class Mine(parent):
        note: str = "not a setting"

    model = Mine(**QUICK).fit(FLOWERS, SPECIES)
    model.save(tmp_path / "m.doae")
    loaded = doae.load(tmp_path / "m.doae")
    assert type(loaded) is parent
    np.testing.assert_array_equal(loaded.transform(FLOWERS), model.transform(FLOWERS))


def test_an_empty_column_and_huge_units_do_no_harm():
    table = pd.DataFrame(FLOWERS * 1e12 + 1e15).assign(empty=np.nan, fixed=3.0)
    assert (
        StackedClassifier(hidden=8, random_state=0).fit(table, SPECIES).score(table, SPECIES) > 0.9
    )
