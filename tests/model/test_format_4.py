"""Files of format 4, with every record that it added, answer as they did when they were saved."""

from pathlib import Path

import numpy as np
import pytest

import doae

FIXTURES = Path(__file__).parents[1] / "saved_models"


@pytest.mark.parametrize("name", ["pair_of_animals", "worn_states"])
def test_it_labels_scores_and_fills_as_it_did(name):
    model, expected = doae.load(FIXTURES / f"{name}.doae"), np.load(FIXTURES / f"{name}.npz")
    values = expected["values"]
    for method in ["predict_proba", "anomaly_score", "impute"]:
        [result] = getattr(model, method)(values)
        np.testing.assert_allclose(result, expected[method], rtol=0.01, atol=0.01, err_msg=method)
