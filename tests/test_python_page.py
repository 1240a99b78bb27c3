"""docs/python.md and the docstrings are held to the public names and their signatures."""

import inspect
import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

import doae
from doae.estimators.loading import ESTIMATORS
from doae.estimators.parameters import BODY_PARAMETERS
from doae.io.options import Options
from doae.methods.table import only_settings
from doae.model.model import Phase
from doae.model.stream import Stream
from doae.workflows.alarm_check import AlarmCheck
from doae.workflows.alarm_stream import AlarmStream
from doae.workflows.episodes import Faults
from doae.workflows.label_stream import LabelStream
from doae.workflows.metrics import Evaluation
from doae.workflows.search import Search

PAGE = (Path(__file__).parent.parent / "docs/python.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^##+ (.*?)\n(.*?)(?=^##|\Z)", PAGE))
PUBLIC = {name: getattr(doae, name) for name in doae.__all__}
FUNCTIONS = [x for x in PUBLIC.values() if inspect.isfunction(x)]
RETURNED = [Phase, Evaluation, Search, Faults, AlarmCheck, Stream, LabelStream, AlarmStream]
CLASSES = {cls.__name__: cls for cls in [*ESTIMATORS, doae.Recording, *RETURNED]}
# What the estimators have for the rest of doae, and not for its users.
INTERNAL = {"clone", "fitted", "learner", "settings", "with_fault_model"}


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def rows(text):
    """The cells of each table row that starts with code."""
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line[:3] == "| `"]


COMMON = {name for first, _ in rows(SECTIONS["Common parameters"]) for name in quoted(first)}


def parameters(function):
    return [x for x in inspect.signature(function).parameters.values() if x.name != "self"]


def written(parameter):
    if parameter.kind is parameter.VAR_KEYWORD:
        return f"**{parameter.name}"
    default = parameter.default
    if default is parameter.empty:
        return parameter.name
    if isinstance(default, str):
        return f"{parameter.name}={json.dumps(default)}"
    return f"{parameter.name}={'...' if hasattr(default, '_fields') else repr(default)}"


def signature(function):
    """As the page writes it: without types, and with a record as `...`."""
    words = [written(x) for x in parameters(function)]
    kinds = [x.kind for x in parameters(function)]
    if inspect.Parameter.KEYWORD_ONLY in kinds:
        words.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    return f"{function.__name__}({', '.join(words)})"


def check_entry(entry, meaning, function):
    assert entry == signature(function)
    assert {x.name for x in parameters(function)} <= COMMON | set(quoted(meaning)), entry


def members(cls):
    """The entry and the meaning of each member that the page gives a class."""
    [text] = [text for heading, text in SECTIONS.items() if cls.__name__ in quoted(heading)]
    for first, *owners, meaning in rows(text):
        if owners in ([], ["All"]) or cls.__name__ in quoted(owners[0]):
            yield from ((entry, meaning) for entry in quoted(first))


def entries():
    """The same by name, for the tables that are not about one class's members or about options."""
    texts = [text for heading, text in SECTIONS.items() if not quoted(heading)]
    found = [(quoted(first)[0], meaning) for text in texts for first, meaning in rows(text)]
    return {x.partition("(")[0]: (x, meaning) for x, meaning in found if "(" in x or "Error" in x}


def test_the_page_has_the_public_names_and_no_others():
    assert {*entries(), "Recording"} == set(PUBLIC)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_has_its_signature_and_each_parameter_a_meaning(function):
    check_entry(*entries()[function.__name__], function)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_functions_docstring_names_each_parameter(function):
    text = inspect.getdoc(function)
    headings = re.findall(r"(?m)^\**(\w+(?:, \w+)*)(?: : .*)?$", text)
    named = {*re.findall(r"`(\w+)", text), *", ".join(headings).split(", ")}
    assert {x.name for x in parameters(function)} <= named


def test_the_options_of_read_are_listed():
    table = SECTIONS["Reading"].partition("| Option |")[2]
    listed = [name for first, _ in rows(table) for name in quoted(first)]
    assert sorted(listed) == sorted(field.name for field in fields(Options))


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_an_estimator_has_its_parameters(cls):
    """tests/methods/test_settings.py holds the tables of settings to the same names."""
    meanings = {quoted(first)[0]: meaning for first, meaning in rows(SECTIONS["Estimators"])}
    assert set(quoted(meanings["body"])) == set(BODY_PARAMETERS)
    groups = dict.fromkeys(BODY_PARAMETERS, "**body")
    groups |= dict.fromkeys(only_settings(cls().get_params()), "**settings")
    words = {groups.get(x.name) or written(x) for x in parameters(cls)}
    entry, _ = entries()[cls.__name__]
    assert set(entry.removesuffix(")").partition("(*, ")[2].split(", ")) == words
    assert {word.strip("*").partition("=")[0] for word in words} <= COMMON | set(meanings)


def test_a_recording_has_its_parameters():
    assert f"`{signature(doae.Recording)}`" in SECTIONS["`Recording`"]
    listed = {entry for entry, _ in members(doae.Recording)}
    assert {x.name for x in parameters(doae.Recording)} <= listed


@pytest.mark.parametrize("cls", CLASSES.values())
def test_the_members_that_the_page_gives_exist(cls):
    owner = cls([0.0]) if cls is doae.Recording else cls
    names = {*dir(owner), *getattr(cls, "__dataclass_fields__", ())}
    listed = list(members(cls))
    assert listed
    for entry, meaning in listed:
        name, is_method, _ = entry.partition("(")
        assert name in names
        if is_method:
            check_entry(entry, meaning, getattr(cls, name))
            assert inspect.getdoc(getattr(cls, name)), entry


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_an_estimators_methods_and_fitted_attributes_are_all_listed(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("doae.")]
    # A descriptor is a method or a property. scikit-learn adds the `set_..._request` ones.
    names = {name for base in own for name, x in vars(base).items() if hasattr(x, "__get__")}
    public = {name for name in names if not name.startswith(("_", "set_"))} - INTERNAL
    assert public <= {entry.partition("(")[0] for entry, _ in members(cls)}
