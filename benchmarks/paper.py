"""The paper's Table 1 on the bundled trials: five 70/30 splits by trial."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from timing import print_table

from doae.learning.memory import wire
from doae.network.stages import Lags
from doae.workflows.demo import CREDIT, read_trials, run_demo

PUBLISHED = {"paper": "90.2 ± 3.5", "sparse": "89.1 ± 5.4", "denoising": "89.7 ± 4.8"}
SEEDS = range(5)


def logistic_accuracy(demo):
    """Logistic regression on five frames, prepared and scaled as for `demo`'s model."""
    intake, scale = demo.model.intake, demo.model.encoder[0]
    width = len(intake.signals)
    lags = Lags(*wire(np.full(width, 5), 5 * width)[:2])

    def windows(trials, every_frame):
        segments = [intake.segments(trial)[0] for trial in trials]
        rows = [lags(scale(s.values))[s.rows if every_frame else slice(None)] for s in segments]
        labels = [[trial.labels[0]] * len(r) for trial, r in zip(trials, rows, strict=True)]
        return np.vstack(rows), np.concatenate(labels)

    model = LogisticRegression(max_iter=2000).fit(*windows(demo.train, False))
    return model.score(*windows(demo.test, True))


def row(name, accuracies):
    percent = 100 * np.array(accuracies)
    return {
        "Method": name,
        "Accuracy, %": f"{percent.mean():.1f} ± {percent.std(ddof=1):.1f}",
        "In the paper": PUBLISHED.get(name, ""),
    }


if __name__ == "__main__":
    trials = read_trials()
    demos = {
        method: [run_demo(trials, {"method": method, "random_state": seed}) for seed in SEEDS]
        for method in (*PUBLISHED, "default")
    }
    rows = [row(name, [demo.evaluation.accuracy for demo in runs]) for name, runs in demos.items()]
    rows.append(row("logistic regression", [logistic_accuracy(demo) for demo in demos["paper"]]))
    print_table(f"CMU subject 16. {CREDIT}", rows)
