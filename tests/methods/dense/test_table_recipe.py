import numpy as np
import pytest

from doae import DoaeError
from doae.methods.dense.table_recipe import table_recipe
from doae.methods.table import make_recipe

SHARES = np.linspace(0, 1, 60).reshape(2, 30)


def test_the_users_settings_beat_the_methods_and_those_beat_all_tables():
    assert table_recipe("denoising", {}, SHARES, False).weight_decay == 0
    assert table_recipe("sparse", {}, SHARES, False).weight_decay == 1e-3
    assert table_recipe("sparse", {"weight_decay": 2}, SHARES, False).weight_decay == 2


def test_values_from_0_to_1_are_probabilities_unless_a_setting_says_otherwise():
    assert table_recipe("denoising", {}, SHARES, False).binary
    assert not table_recipe("denoising", {}, 2 * SHARES, False).binary
    assert not table_recipe("denoising", {"loss": "squared"}, SHARES, False).binary
    assert not table_recipe("ppca", {}, SHARES, False).binary


def test_a_bottleneck_is_a_third_of_the_columns_unless_given():
    assert table_recipe("undercomplete", {}, SHARES, False).hidden == (256, 10)
    assert table_recipe("undercomplete", {"n_components": 25}, SHARES, False).hidden == (256, 25)


def test_recordings_have_no_choice_of_loss():
    with pytest.raises(DoaeError, match='has no setting "loss"') as refusal:
        make_recipe("sparse", {"loss": "squared"})
    assert "loss" not in str(refusal.value).partition("Choose from")[2]
