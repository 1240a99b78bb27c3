"""All that names a setting is held to the setting's declaration."""

import re
from pathlib import Path

import numpy as np
import pytest

import doae
from doae.methods.dense.recipes import StackRecipe
from doae.methods.dense.table_recipe import TABLE_RECIPES
from doae.methods.settings import Between, Choice, Flag, Number, Widths
from doae.methods.table import METHODS, only_settings
from doae.methods.training.terms import PENALTY_TERMS

DOCS = Path(__file__).parents[2] / "docs"
FOR_RECORDINGS = [doae.FrameClassifier, doae.SignalEncoder, doae.RecordingClassifier]
FOR_TABLES = [doae.AutoEncoder, doae.RBM, doae.StackedClassifier]
NEED_LABELS = {"fine_tune", "join_input", "dropout", "input_dropout"}
NEED_TIME = {"order", "upper_order", "gamma_decay", "autoregressive"}
NEED_TIME |= {"rounds", "all_rounds", "keep_weights"}


def names_in(recipes):
    return {name for recipe in recipes.values() for name in recipe.settings}


def rows_of_table(page):
    """The cells of each row of the page's tables under the heading Settings."""
    section = (DOCS / page).read_text("utf-8").partition("## Settings\n")[2].partition("\n## ")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line[:3] == "| `"]


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        *((estimator, names_in(METHODS)) for estimator in FOR_RECORDINGS),
        (doae.StackedClassifier, names_in(TABLE_RECIPES) - NEED_TIME),
        (doae.AutoEncoder, names_in(TABLE_RECIPES) - NEED_TIME - NEED_LABELS),
        (doae.RBM, names_in(doae.RBM.recipes) - NEED_TIME - NEED_LABELS | {"order"}),
    ],
)
def test_signatures_have_every_setting_and_leave_it_to_the_method(estimator, expected):
    assert only_settings(estimator().get_params()) == dict.fromkeys(expected)


@pytest.mark.parametrize("estimator", FOR_TABLES)
def test_docstrings_describe_every_parameter_and_fitted_attribute(estimator):
    fitted = estimator(n_components=2, epochs=1, pretraining="none").fit(np.eye(4), [0, 1, 0, 1])
    attributes = {name for name in dir(fitted) if re.fullmatch(r"[a-z]\w*_", name)}
    parameters, _, rest = estimator.__doc__.partition("Attributes")
    assert set(re.findall(r"(?m)^(\w+) : ", parameters)) == set(fitted.get_params())
    assert set(re.findall(r"(?m)^(\w+) : ", rest)) == attributes | {"feature_names_in_"}


def test_the_docs_list_the_familys_settings():
    listed = [x for names, *_ in rows_of_table("family.md") for x in re.findall(r"`(\w+)`", names)]
    assert sorted(listed) == sorted(StackRecipe.declared())


def test_the_docs_give_the_default_methods_settings_with_their_defaults():
    listed = {name.strip("`"): default for name, default, *_ in rows_of_table("reference.md")}
    recipe = METHODS["default"]
    for name in recipe.settings:
        assert listed[name].strip("`") == str(getattr(recipe, name)).lower()


def test_every_penalty_has_a_term_and_every_term_a_weight():
    declared = StackRecipe.declared().items()
    numbers = {name for name, x in declared if x.role in ("penalty", "pretraining penalty")}
    assert numbers == {*PENALTY_TERMS, "sparsity_target"}


@pytest.mark.parametrize("method", METHODS)
def test_defaults_and_search_spaces_lie_in_the_declared_ranges(method):
    for recipe in (METHODS[method], TABLE_RECIPES.get(method, METHODS[method])):
        for name, declared in recipe.settings.items():
            values = declared.search or []
            if isinstance(values, Between):
                values = [values.low, values.high]
            for value in [getattr(recipe, name), *values]:
                assert value is None or declared.values.checked(name, value) == value


def test_a_search_tries_only_what_is_switched_on():
    always = {"learning_rate", "weight_decay"}
    assert set(METHODS["denoising"].search_space()) == always | {"corruption"}
    assert set(METHODS["ica"].search_space()) == always | {"n_components"}
    sparse = METHODS["denoising"].with_settings("denoising", {"sparsity_weight": 1})
    assert {"sparsity_weight", "sparsity_target"} < set(sparse.search_space())


@pytest.mark.parametrize(
    ("values", "value", "remedy"),
    [
        (Number(1, 9), 2.5, "Give a whole number from 1 to 9"),
        (Number(0.0, 1), float("nan"), "Give a number from 0 to 1"),
        (Widths(Number(1, 9)), (), "Give the widths of 1 to 8 layers"),
        (Widths(Number(1, 9)), "55", "Give a whole number from 1 to 9"),
        (Flag(), 1, "Give true or false"),
        (Choice("a", "b"), "c", "Choose from: a, b"),
    ],
)
def test_a_wrong_value_is_named_with_a_remedy(values, value, remedy):
    with pytest.raises(doae.DoaeError) as refusal:
        values.checked("x", value)
    assert str(refusal.value) == f'The setting "x" is {value!r}. {remedy}.'
