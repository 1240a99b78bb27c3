"""The family's `fit` on a small and a large table, beside PyTorch and scikit-learn, in one run."""

import argparse
import time
import warnings
from functools import partial

import numpy as np
import torch_twin
from sklearn.neural_network import BernoulliRBM, MLPClassifier, MLPRegressor
from timing import matrix_rate, median_seconds, print_table

import doae
from doae.methods.dense.table_recipe import table_recipe

TRAINED = ("undercomplete", "sparse", "denoising", "contractive", "variational", "gsn", "rbm")
TABLES = {
    "small": ((2048, 64), {"epochs": 50}, (*TRAINED, "softmax")),
    "large": (
        (16_384, 1024),
        {"epochs": 4, "hidden": (1024,), "batch_size": 1024, "learning_rate": 1e-3},
        ("undercomplete", "denoising", "rbm"),
    ),
}
MACHINE = {"persistent": True, "sparsity_weight": 0.0}  # As scikit-learn trains it.
# The step on labels, alone.
SOFTMAX = {"hidden": (200, 200), "pretraining": "none", "dropout": 0.0}


def scikit_learn(method, recipe, rows, labels):
    shared = {"batch_size": recipe.batch_size}
    if method == "rbm":
        return partial(BernoulliRBM(*recipe.hidden, n_iter=recipe.epochs, **shared).fit, rows)
    shared |= {"max_iter": recipe.epochs, "n_iter_no_change": recipe.epochs}
    if method == "softmax":
        return partial(MLPClassifier(recipe.hidden, "logistic", **shared).fit, rows, labels)
    widths = recipe.hidden + recipe.hidden[-2::-1]
    return partial(MLPRegressor(hidden_layer_sizes=widths, **shared).fit, rows, rows)


def measure(method, rows, settings):
    labels = rows[:, :10].argmax(axis=1) if method == "softmax" else None
    if labels is None:
        settings |= MACHINE if method == "rbm" else {}
        if method == "contractive":
            settings["tied"] = False  # As its twin in PyTorch is.
        model = doae.AutoEncoder(method=method, **settings)
        settings |= {"loss": "cross_entropy"} if method in TRAINED[2:6] else {}
        recipe = table_recipe(method, settings, rows, has_labels=False)
    else:
        model = doae.StackedClassifier(**settings, **SOFTMAX)
        recipe = table_recipe("denoising", settings | SOFTMAX, rows, has_labels=True)
    jobs = {
        "doae": partial(model.fit, rows, labels),
        "eager": torch_twin.trainer(recipe, rows, labels, compiled=False),
        "compiled": torch_twin.trainer(recipe, rows, labels, compiled=True),
    }
    if method in ("undercomplete", "rbm", "softmax"):
        jobs["scikit-learn"] = scikit_learn(method, recipe, rows, labels)
    first = {}
    for name, job in jobs.items():
        start = time.perf_counter()
        job()
        first[name] = time.perf_counter() - start
    seconds = median_seconds(jobs)
    own, peer = seconds["doae"], seconds.get("scikit-learn")
    # Five products a step, for a single layer.
    flops = 5 * 2 * rows.size * recipe.hidden[0] * recipe.epochs
    return {
        "Model": method,
        "fit, s": f"{own:.2f}",
        "First fit, s": first["doae"],
        "Lead on PyTorch": f"{min(seconds['eager'], seconds['compiled']) / own:.1f}x",
        "Lead on scikit-learn": f"{peer / own:.1f}x" if peer else "",
        "GFLOP/s": round(flops / own / 1e9) if len(recipe.hidden) == 1 else "",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    torch_twin.use_device_of_jax()
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    for name in parser.parse_args().only:
        shape, settings, methods = TABLES[name]
        rows = np.random.default_rng(0).random(shape, dtype=np.float32)
        results = [measure(method, rows, dict(settings)) for method in methods]
        print_table(f"{shape[0]} x {shape[1]}; the limit is {matrix_rate():.0f} GFLOP/s", results)
