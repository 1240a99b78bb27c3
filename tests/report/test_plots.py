from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import doae
from doae.report.score_plots import plot_learning_curve, plot_trade


def test_plots_draw_on_the_axes_that_they_are_given(model, train):
    result = doae.evaluate(model, train[0], refit=False, favour={"walking": 5})
    axes = iter(Figure().subplots(8))
    shares = doae.plot_confusion(result, ax=next(axes)).images[0].get_array()
    np.testing.assert_allclose(shares.sum(axis=1), 100)
    alpha = doae.plot_alpha(model, train, ax=next(axes)).images[0].get_array()
    if model.method == "paper":  # It learns an α for every lag.
        assert alpha.count() == model.signals_.memory.sum()
    phase = model.history_[0]
    assert len(doae.plot_costs(phase, ax=next(axes)).lines) == len(phase.costs) > 0
    [line] = plot_trade(result, ax=next(axes)).lines
    np.testing.assert_allclose(line.get_xydata(), result.trade[["recall", "precision"]].dropna())
    curve = pd.DataFrame({"labelled_time": [1, 2], "accuracy": [0.5, 0.8], "macro_f1": [0.4, 0.7]})
    lines = plot_learning_curve(replace(result, learning_curve=curve), ax=next(axes)).lines
    assert [line.get_ydata()[-1] for line in lines] == [0.8, 0.7]
    for ax in (
        doae.plot_timeline(model, train[0], ax=next(axes)),
        doae.plot_labels(train[0], ax=next(axes)),
        doae.plot_features(model, train, ax=next(axes)),
    ):
        assert [text.get_text() for text in ax.get_legend().get_texts()] == model.classes_.tolist()


def test_an_estimator_of_the_wrong_kind_is_refused(train):
    with pytest.raises(doae.DoaeError, match=r"of type AutoEncoder. Give a doae.FrameClassifier"):
        doae.plot_features(doae.AutoEncoder(), train)
    with pytest.raises(doae.DoaeError, match="does not label frames"):
        doae.plot_timeline(doae.SignalEncoder(quick=True, random_state=0).fit(train), train[0])
