"""Channels whose level is many times their deviation."""

import io

import numpy as np
import pandas as pd
import pytest
from synthetic import pump

import doae
from doae.faults.fitting import fit_fault_model


def beside_the_pump(seed, level):
    steady = level * (1 + 0.01 * np.random.default_rng(seed).standard_normal(600))
    return np.column_stack([pump(seed, 600).values[:, :4], steady])


@pytest.mark.parametrize(("level", "decimals"), [(0.0264, 2), (0.0749, 1), (2.4, 0), (-0.33, 1)])
def test_rounding_that_leaves_one_constant_is_no_fault(level, decimals):
    model = fit_fault_model([beside_the_pump(0, level)], np.random.default_rng(0))

    def share_blamed(column):
        score, signal = model(np.column_stack([new[:, :4], column])).T
        return np.mean((score > model.threshold(0.002)) & (signal == 4))

    new = beside_the_pump(1, level)
    rounded = new[:, 4].round(decimals)
    assert np.ptp(rounded) == 0
    assert share_blamed(rounded) == 0
    assert share_blamed(rounded + 3 * 10.0**-decimals) == 1
    assert share_blamed(0 * rounded) == 1
    assert share_blamed(1.15 * new[:, 4]) == 1


@pytest.mark.parametrize(("factor", "is_advised"), [(0.85, False), (2.2, True)])
def test_drift_gets_no_advice_about_units(run, monkeypatch, factor, is_advised):
    def table(values):
        return pd.DataFrame(values, columns=list("abcde"))

    encoder = doae.SignalEncoder(quick=True, random_state=0).fit(table(beside_the_pump(0, 79)))
    encoder.save("m.doae")
    table(beside_the_pump(1, 79 * factor)).to_csv("day.csv", index=False)
    assert ("units" in run("score m.doae day.csv").err) == is_advised
    lines = table(beside_the_pump(1, 79 * factor)).to_csv(index=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert ("units" in run("stream m.doae --score").err) == is_advised
