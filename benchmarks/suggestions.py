"""Macro-F1 from labelling the stretches that `doae.suggest` names, beside two other ways to pick.

Each round reveals the true labels within ten stretches of two windows. The peers draw stretches
at random, or where extra trees are least sure. doae's classifier learns from all three alike.
"""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from default_model import fit, macro_f1
from measures import UNLABELLED, frame_scores, true_numbers
from protocol import DRAWS, PROBLEMS, argument_parser, find_classes, keep_labels, split
from results import Task, add_results_option, read_results, save_result
from timing import print_table

import doae

ROUND = 10
# The first round should meet every class that fills this share of the time.
LARGE_SHARE = 0.1
# For each way to pick, the numbers of stretches at which it is scored.
SCORED_AT = {"suggested": (10, 20, 30), "random": (30, 60), "least_sure": (30,)}


class Trial:
    """One seed on one set. A stretch is (recording index, start, stop)."""

    def __init__(self, train, test, problem, seed, options):
        self.train = train
        self.test = test
        self.problem = problem
        self.seed = seed
        self.options = options
        self.length = 2 * problem.window
        self._fitted = None, None

    def revealed(self, stretches):
        """A stretch in which no frame has a label gets the answer that a user would give."""
        recordings = keep_labels(self.train, stretches)
        for index, start, stop in stretches:
            labels = recordings[index].labels[start:stop]
            if pd.isna(labels).all():
                labels[:] = self.options.empty or None
        return recordings

    def classifier(self, stretches):
        """None until two classes are met. The last one is kept, for the next round's picks."""
        if self._fitted[0] != stretches:
            model = None
            if len(find_classes(keep_labels(self.train, stretches))) > 1:
                model = fit(self.revealed(stretches), self.seed, quick=self.options.quick)
            self._fitted = list(stretches), model
        return self._fitted[1]

    def score(self, stretches):
        if model := self.classifier(stretches):
            return macro_f1(model, self.test)
        # With one class met, every frame is guessed to be that.
        met = find_classes(keep_labels(self.train, stretches))
        truth = true_numbers(self.test, list(dict.fromkeys([*met, *find_classes(self.test)])))
        return frame_scores(truth, np.zeros_like(truth))["macro_f1"] if met else 0.0

    def missed(self, stretches):
        """The large classes that none of the stretches meets."""
        counts = Counter(label for r in self.train for label in r.labels)
        large = {label for label, n in counts.items() if n >= LARGE_SHARE * counts.total()}
        return sorted(large - {None, *find_classes(keep_labels(self.train, stretches))})

    def tiles(self):
        """Every stretch of a grid, in random order."""
        tiles = [
            (index, start, start + self.length)
            for index, r in enumerate(self.train)
            for start in range(0, len(r) - self.length + 1, self.length)
        ]
        return [tiles[at] for at in np.random.default_rng(self.seed).permutation(len(tiles))]


def suggested(trial):
    """Each picker yields all its stretches so far, after each round."""
    rate = trial.train[0].rate
    places = {r.name: index for index, r in enumerate(trial.train)}
    states = doae.StateFinder(random_state=trial.seed).fit(trial.revealed([]))
    stretches = []
    while True:
        table = doae.suggest(
            trial.classifier(stretches) or states,
            trial.revealed(stretches),
            count=ROUND,
            seconds=trial.length / rate,
            random_state=trial.seed,
        )
        for row in table.itertuples():
            stretches.append((places[row.file], round(row.start * rate), round(row.end * rate)))
        yield stretches


def random(trial):
    tiles = trial.tiles()
    for count in range(ROUND, len(tiles), ROUND):
        yield tiles[:count]


def least_sure(trial):
    # Only this picker needs the peers' libraries.
    from peer_models import PEERS, step_truth, steps_by_recording

    peer = PEERS["extra_trees"]
    step = trial.problem.step
    table = peer.features(trial.train, trial.problem).table(trial.train)
    classes = find_classes(trial.train)
    left = trial.tiles()
    stretches = []
    while True:
        truth = step_truth(keep_labels(trial.train, stretches), classes, step)
        if len(set(truth) - {UNLABELLED}) > 1:
            confidence = peer.fit(table, truth).predict_proba(table).max(axis=1)
            by_recording = steps_by_recording(confidence, trial.train, step)
            means = [
                by_recording[at][start // step : stop // step].mean() for at, start, stop in left
            ]
            left = [left[at] for at in np.argsort(means)]
        stretches += left[:ROUND]
        left = left[ROUND:]
        yield stretches


PICKERS = {"suggested": suggested, "random": random, "least_sure": least_sure}


def run_name(picker, options):
    """Runs with other options are saved apart."""
    parts = [picker, "quick" if options.quick else "full"]
    if picker == "suggested":
        parts.append(options.empty.strip("()") or "unrecorded")
    return "_".join(parts)


def run_set(name, options):
    train, test = split(options.data, name, options.fold)
    done = {Task(*(x[field] for field in Task._fields)) for x in read_results(options.results)}
    for picker, seed in product(options.pickers, range(options.seeds)):
        task = Task(run_name(picker, options), name, options.fold, "picked", seed)
        if task in done:
            continue
        trial = Trial(train, test, PROBLEMS[name], seed, options)
        scores = {}
        rounds = range(ROUND, max(SCORED_AT[picker]) + 1, ROUND)
        for count, stretches in zip(rounds, PICKERS[picker](trial), strict=False):
            if count == ROUND:
                missed = trial.missed(stretches)
            if count in SCORED_AT[picker]:
                scores[count] = trial.score(stretches)
        save_result(options.results, task, {"macro_f1": scores, "missed": missed})


def print_results(options):
    results = [x for x in read_results(options.results) if x["fold"] == options.fold]
    scores = []
    misses = []
    for name in options.sets:
        scores.append({"Set": name})
        misses.append({"Set": name})
        for picker in options.pickers:
            own = [
                x for x in results if (x["model"], x["set"]) == (run_name(picker, options), name)
            ]
            for count in SCORED_AT[picker]:
                scores[-1][f"{picker} {count}"] = np.mean([x["macro_f1"][str(count)] for x in own])
            misses[-1][picker] = f"{sum(bool(x['missed']) for x in own)} of {len(own)}"
    mean = pd.DataFrame(scores).mean(numeric_only=True).to_dict()
    print_table("Macro-F1, by the number of stretches", [*scores, {"Set": "Mean", **mean}])
    print_table("First rounds that miss a class which fills a tenth of the time", misses)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    add_results_option(parser)
    parser.add_argument("--pickers", nargs="+", choices=PICKERS, default=list(PICKERS))
    parser.add_argument("--seeds", type=int, default=DRAWS)
    parser.add_argument("--quick", action="store_true", help="fit classifiers without the network")
    parser.add_argument(
        "--empty",
        choices=["(none)", "(skip)", ""],
        default="(none)",
        help="what is recorded for a stretch in which no frame has a label",
    )
    options = parser.parse_args()
    for name in options.sets:
        run_set(name, options)
    print_results(options)
