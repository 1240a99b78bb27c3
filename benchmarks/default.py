"""Every table for the default model, peers included."""

import argparse
from functools import cache
from pathlib import Path

import default_model as ours
import model_speed
import numpy as np
import uea
from disturbances import with_noise
from peers import PEERS, WindowPeer
from protocol import PROBLEMS, few_labels, split
from timing import print_table

DRAWS = range(5)
ABLATIONS = {
    "The default": {},
    "Untrained filters": {"learn_filters": False},
    "α fixed at 1": {"learn_alpha": False},
    "One η for all": {"learn_eta": False},
    "No self-training": {"self_training": False},
    "No unlabelled data": {"only_labelled": True},
}
DELAYS = {
    name: {"max_delay": seconds}
    for name, seconds in {"No limit": np.inf, "2 s": 2, "0.5 s": 0.5, "None": 0}.items()
}


class Benchmark:
    def __init__(self, folder, fold):
        self.folder, self.fold = folder, fold
        self.data, self.result = cache(self.data), cache(self.result)

    def data(self, name, noisy=False):
        train, test = split(self.folder, name, self.fold)
        return (with_noise(train, 1), with_noise(test, 2)) if noisy else (train, test)

    def result(self, name, model, few, noisy):
        """Mean macro-F1 and accuracy of a peer or an ablation, over the draws or seeds."""
        (train, test), window = self.data(name, noisy), PROBLEMS[name].window
        results = []
        for draw in DRAWS if few else range(1 if model in PEERS else 3):
            labelled = few_labels(train, window, draw) if few else train
            if model in PEERS:
                peer = WindowPeer(PEERS[model](), window).fit(labelled, few)
                results.append(peer.best_scores(test))
            else:
                results.append(
                    ours.scores(ours.fit(labelled, draw, **(ABLATIONS | DELAYS)[model]), test)
                )
        return np.mean(results, axis=0)

    def by_problem(self, title, measure, names=PROBLEMS):
        print_table(title, [{"Set": name} | measure(name, *self.data(name)) for name in names])

    def accuracy(self):
        for few in (True, False):

            def row(name, *_, few=few):
                found = {m: self.result(name, m, few, False) for m in ("The default", *PEERS)}
                ratio = (100 - found["The default"][0]) / min(100 - found[m][0] for m in PEERS)
                cells = {model: "{:.1f} ({:.1f})".format(*pair) for model, pair in found.items()}
                return cells | {"Error over best peer's": f"{ratio:.2f}"}

            self.by_problem(f"Macro-F1 (accuracy), %, with {'few' if few else 'all'} labels", row)

    def ablation(self):
        for title, models, noisy in (
            ("Few-label macro-F1 with a part taken out", ABLATIONS, False),
            (
                "Few-label macro-F1 with noise channels",
                ("The default", "α fixed at 1", *PEERS),
                True,
            ),
        ):
            rows = [
                {"Model": model}
                | {name: self.result(name, model, True, noisy)[0] for name in PROBLEMS}
                for model in models
            ]
            print_table(title, rows)

    def delay(self):
        rows = []
        for model in ("No limit", "The default", "2 s", "0.5 s", "None"):
            cells = {
                name: "{:.1f} / {:.1f}".format(
                    *(self.result(name, model, few, False)[0] for few in (True, False))
                )
                for name in PROBLEMS
            }
            rows.append({"Look-ahead": model} | cells)
        print_table("Macro-F1 with few / all labels", rows)

    def confidence(self):
        def row(_, train, test):
            auc, caught, lost = ours.withheld_activity(train, test)
            return {
                "Calibration error": f"{ours.calibration_error(ours.fit(train), test):.3f}",
                "AUC, withheld class": f"{auc:.2f}",
                "Withheld called unknown, %": caught,
                "Others called unknown, %": lost,
            }

        self.by_problem("Confidence, with all labels", row)
        self.by_problem("Transitions as rare events", lambda _, *x: ours.rare_events(*x), ["hapt"])

    def signals(self):
        def quarter(_, *data):
            return dict(
                zip(("All channels", "A quarter"), ours.quarter_of_channels(*data), strict=True)
            )

        self.by_problem("Planted noise, no labels", lambda _, train, __: ours.noise_ranking(train))
        self.by_problem("Macro-F1 on the channels that --keep names", quarter, ["daily_sports"])

    def suggest(self):
        def row(name, *data):
            found = [ours.suggested_and_random(*data, PROBLEMS[name].window, d) for d in range(3)]
            chosen, drawn = np.mean(found, axis=0)
            ratio = (100 - chosen) / (100 - drawn)
            return {"Suggested": chosen, "Random": drawn, "Error ratio": f"{ratio:.2f}"}

        self.by_problem("Macro-F1 for the same labelled seconds", row)

    def uea(self):
        print_table("UEA accuracy, %", uea.accuracy_rows(self.folder))

    def speed(self):
        def row(name, *data):
            return model_speed.beside_minirocket(*data, PROBLEMS[name].window)

        self.by_problem("Speed with all labels", row)


if __name__ == "__main__":
    tables = ("accuracy", "ablation", "delay", "confidence", "signals", "suggest", "uea", "speed")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the .npz files and uea.tar.xz")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument(
        "--fold", type=int, choices=range(3), help="validate; spare the test subjects"
    )
    options = parser.parse_args()
    benchmark = Benchmark(options.folder, options.fold)
    for table in options.only:
        getattr(benchmark, table)()
    print("\nData:", "; ".join(f"{name}: {problem.credit}" for name, problem in PROBLEMS.items()))
    print("UEA archive: Bagnall et al. 2018")
