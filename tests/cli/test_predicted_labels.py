import json
from pathlib import Path

import pandas as pd
import pytest

import doae


@pytest.fixture(scope="module")
def quick(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train[:2])


@pytest.fixture
def bare(run, quick, unseen):
    quick.save("m.doae")
    table = pd.DataFrame(unseen.values, columns=unseen.channels).assign(time=unseen.times)
    table.to_csv("a.csv", index=False)


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("--segments -o p.csv", "p.csv"),
        ("-o p.eaf", "p.eaf"),
        ("-o p.boris", "p.boris"),
        ("-o p.edf", "p.edf"),
        ("--format audacity -o out", "out/a_predicted.txt"),
    ],
)
def test_scores_say_first_that_the_labels_started_as_a_model_s(run, bare, options, file):
    run(f"predict m.doae a.csv {options}")
    line = f"evaluate a.csv --labels {file} --model m.doae --no-report"
    warning = f"The labels in {Path(file)} started as a model's predictions."
    assert run(line).out.startswith(warning)
    assert warning in json.loads(run(f"{line} --json").out)["methods"]


def test_a_person_s_own_confidence_is_no_sign_of_a_model(run, bare):
    Path("own.csv").write_text("start,end,label,confidence\n0,4,walking,high\n4,8,running,3\n")
    printed = run("evaluate a.csv --labels own.csv --model m.doae --no-report --json").out
    assert json.loads(printed)["predicted_labels"] == []
