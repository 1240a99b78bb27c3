import re

import numpy as np
import pytest

import doae
from doae.estimators.loading import ESTIMATORS


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_docstring_describes_every_parameter_and_fitted_attribute(estimator):
    parameters, _, attributes = estimator.__doc__.partition("Attributes\n")
    entry = r"(?m)^ *(\w+) : .+\n +\S"
    assert set(re.findall(entry, parameters)) == set(estimator().get_params())
    fitted = {name for name in dir(estimator) if re.fullmatch(r"[a-z]\w*_", name)}
    assert set(re.findall(entry, attributes)) >= fitted | {"model_"}


class Thresholded(doae.FrameClassifier):
    def __init__(self, threshold=0.5, random_state=None):
        super().__init__(quick=True, random_state=random_state)
        self.threshold = threshold


class Squeezer(doae.AutoEncoder):
    pass


def test_a_subclass_with_its_own_parameters_saves_and_loads(train, unseen, tmp_path):
    mine = Thresholded(threshold=0.9, random_state=3).fit(train)
    mine.save(tmp_path / "m.doae")
    loaded = doae.load(tmp_path / "m.doae")
    assert type(loaded) is doae.FrameClassifier
    assert loaded.random_state == 3
    np.testing.assert_array_equal(loaded.predict_proba(unseen), mine.predict_proba(unseen))


def test_a_subclass_for_tables_saves_and_loads(unseen, tmp_path):
    mine = Squeezer(method="ppca", n_components=2, random_state=0).fit(unseen.values)
    mine.save(tmp_path / "m.doae")
    loaded = doae.load(tmp_path / "m.doae")
    assert type(loaded) is doae.AutoEncoder
    np.testing.assert_array_equal(loaded.transform(unseen.values), mine.transform(unseen.values))


@pytest.mark.parametrize(
    ("workflow", "estimator"),
    [
        (doae.evaluate, doae.SignalEncoder()),
        (doae.evaluate, doae.RecordingClassifier()),
        (doae.search, doae.StackedClassifier()),
        (doae.suggest, doae.RecordingClassifier()),
        (doae.label_frames, doae.SignalEncoder()),
        (doae.find_episodes, "model.doae"),
    ],
)
def test_workflows_refuse_the_wrong_kind(workflow, estimator, train):
    message = f"of type {type(estimator).__name__}. Give a doae.FrameClassifier"
    with pytest.raises(doae.DoaeError, match=message):
        workflow(estimator, train)
