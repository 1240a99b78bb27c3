import re
from pathlib import Path

import numpy as np
import pandas as pd
from animals import animal, filmed, write_boris, write_deeplabcut

import doae

PAGE = Path(__file__).parents[2] / "docs/poses.md"


def test_the_manual_goes_from_tracks_to_a_time_budget(run):
    videos = {"day0": animal(0), "day1": animal(1), "day2": filmed(animal(2), 2, 0.5, 300)}
    likelihoods = 1 - 0.8 * (np.random.default_rng(0).random((600, 7)) < 0.1)
    for name, recording in videos.items():
        write_deeplabcut(Path(f"tracks/{name}DLC_resnet50.csv"), recording, likelihoods)
    write_boris(Path("boris.csv"), {f"{name}.avi": videos[name] for name in ("day0", "day1")})

    lines = PAGE.read_text("utf-8").splitlines()
    inspect, fit, predict = (x.removeprefix("doae") for x in lines if re.match("doae .*tracks/", x))
    assert "Points of body: back, left ear, left paw, nose," in run(inspect).out
    assert "Points of" not in run(inspect + " --points none").out
    run(fit + " --set quick=true --no-hold-out --min-likelihood 0.1")
    assert "What does each class look like?" in Path("mice.html").read_text("utf-8")
    assert doae.load("mice.doae").fitted().intake.min_likelihood == 0.1
    run(predict)
    budget = pd.read_csv("budget.csv").query("file == 'day2DLC_resnet50.csv'").set_index("label")
    np.testing.assert_allclose(budget.seconds[["other", "wag", "walk"]], 200 / 30, atol=1)
