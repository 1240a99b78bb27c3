import pytest

import doae
from doae.workflows.fit import fit_and_save


def test_a_model_that_cannot_be_scored_is_still_saved(train, tmp_path):
    class NeedsEveryone(doae.FrameClassifier):
        def fit(self, X, y=None):
            if len(X) < len(train):
                raise doae.DoaeError("Someone is missing.")
            return super().fit(X, y)

    estimator = NeedsEveryone(quick=True, random_state=0)
    fit = fit_and_save(estimator, train, tmp_path / "m", True, None)
    assert (fit.evaluation, fit.failure) == (None, "Someone is missing.")
    assert doae.load(tmp_path / "m").score(train) > 0.9


def test_an_option_for_classifiers_needs_labels(unseen, tmp_path):
    unlabelled = [unseen.replace(labels=None)]
    with pytest.raises(doae.DoaeError, match="no frame has a label"):
        fit_and_save(doae.FrameClassifier(max_delay=0), unlabelled, tmp_path / "m", True, None)
