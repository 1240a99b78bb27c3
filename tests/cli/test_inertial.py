from pathlib import Path

import numpy as np
import pandas as pd


def write_collar(folder, up):
    """Rest and trot, from an accelerometer whose names do not say so."""
    time = np.arange(1600) / 20
    is_trot = time // 10 % 2 == 1
    size = 1 + 0.5 * is_trot * np.sin(12 * time)
    values = np.outer(size, up) + 0.02 * np.random.default_rng(0).standard_normal((1600, 3))
    table = pd.DataFrame(values, columns=["p", "q", "r"])
    table = table.assign(time=time, label=np.where(is_trot, "trot", "rest"))
    Path(folder).mkdir()
    table.to_csv(f"{folder}/dog.csv", index=False)


def test_the_warning_names_an_option_that_mends_it(run):
    write_collar("upright", [0, 0.6, 0.8])
    write_collar("slipped", [1, 0, 0])
    assert "Inertial" not in run("inspect upright").out
    assert '"p", "q", "r" (with gravity)' in run("inspect upright --inertial p,q,r").out

    fit = "fit upright -o model.doae --inertial p,q,r --set quick=true"
    run(fit)
    assert "fit with --any-orientation" in run("predict model.doae slipped -o labels.csv").err
    run(f"{fit} --any-orientation")
    assert "gravity" not in run("predict model.doae slipped -o labels.csv").err
    assert np.mean(pd.read_csv("labels.csv").label == pd.read_csv("slipped/dog.csv").label) > 0.9
