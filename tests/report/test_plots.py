import numpy as np
import pytest
from matplotlib.figure import Figure
from synthetic import SMALL_PAPER

import doae


def test_plots_draw_on_the_axes_that_they_are_given(train):
    model = doae.FrameClassifier(**SMALL_PAPER, random_state=0).fit(train)
    result = doae.evaluate(doae.FrameClassifier(quick=True, random_state=0), train, folds=2)
    axes = iter(Figure().subplots(6))
    shares = doae.plot_confusion(result, ax=next(axes)).images[0].get_array()
    np.testing.assert_allclose(shares.sum(axis=1), 100)
    alpha = doae.plot_alpha(model, train, ax=next(axes)).images[0].get_array()
    assert alpha.count() == model.signals_.memory.sum()
    assert len(doae.plot_costs(model.history_[0], ax=next(axes)).lines) == 5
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
        doae.plot_timeline(doae.SignalEncoder(random_state=0).fit(train), train[0])
