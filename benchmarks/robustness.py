"""Check doae's default method on harder versions of each set, and print a table for each check."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import disturbances
import numpy as np
import pandas as pd
from default_model import all_classes, confidences, fit, macro_f1
from measures import UNLABELLED, bouts, class_numbers, event_f1, true_numbers
from protocol import PROBLEMS, argument_parser, find_classes, load, print_credits
from results import Task, pending_tasks, read_results
from sklearn.metrics import roc_auc_score
from timing import print_table
from workers import add_worker_options, run_tasks

import doae

RARE_EVENTS = {
    "hapt": {
        "stand_to_sit",
        "sit_to_stand",
        "sit_to_lie",
        "lie_to_sit",
        "stand_to_lie",
        "lie_to_stand",
    },
    "daphnet": {"freeze"},
}


def noise_cost(task, train, test):
    """Macro-F1 with as many noise channels as real ones."""
    rng = np.random.default_rng(task.draw)
    noisy_model = fit(disturbances.with_noise(train, rng), task.draw)
    noisy = macro_f1(noisy_model, disturbances.with_noise(test, rng))
    clean = macro_f1(fit(train, task.draw), test)
    return {"As recorded": clean, "With noise": noisy, "Cost": clean - noisy}


def noise_ranking(task, train, test):
    """With no labels: the AUC of focus for real channels over white and spiky ones; verdicts."""
    noisy = disturbances.with_noise(train, np.random.default_rng(task.draw))
    unlabelled = [r.replace(labels=None) for r in noisy]
    signals = doae.SignalEncoder(random_state=task.draw).fit(unlabelled).signals_
    real = signals.index.isin(train[0].channels)
    drift = signals.index.str.startswith("drift")
    return {
        "AUC of focus, %": 100 * roc_auc_score(real[~drift], signals.focus[~drift]),
        "Noise called noisy, %": 100 * np.mean(signals.verdict[~real & ~drift] == "noisy"),
        "Drift called irrelevant, %": 100 * np.mean(signals.verdict[drift] == "irrelevant"),
        "Real called useful, %": 100 * np.mean(signals.verdict[real] == "useful"),
    }


def withheld_class(task, train, test):
    """Low confidence as a sign of a class that was cut out of training, over each class in turn."""
    classes = find_classes(train + test)
    label = classes[task.draw]
    if label not in find_classes(test) or len(set(find_classes(train)) - {label}) < 2:
        return {}
    model = fit(disturbances.without_class(train, label))
    truth = true_numbers(test, classes)
    confidence = confidences(model, test)[truth != UNLABELLED]
    known = truth[truth != UNLABELLED] != task.draw
    unknown = confidence < model.min_confidence_
    return {
        "AUC, %": 100 * roc_auc_score(known, confidence),
        "Withheld called unknown, %": 100 * unknown[~known].mean(),
        "Others called unknown, %": 100 * unknown[known].mean(),
    }


def quarter_of_channels(task, train, test):
    """Macro-F1 on the quarter of the channels that `doae signals --keep` names."""
    model = fit(train, task.draw)
    names = model.ranking_[: len(train[0].channels) // 4]
    smaller = fit(disturbances.only_channels(train, names), task.draw)
    whole = macro_f1(model, test)
    quarter = macro_f1(smaller, disturbances.only_channels(test, names))
    return {"All channels": whole, "A quarter": quarter, "Cost": whole - quarter}


def dead_sensor(task, train, test):
    """Macro-F1 with one random channel dead, beside a model that never had that channel."""
    channels = train[0].channels
    dead = np.random.default_rng(task.draw).choice(channels)
    others = [name for name in channels if name != dead]
    intact = fit(train, task.draw)
    without = fit(disturbances.only_channels(train, others), task.draw)
    trained_empty = fit(disturbances.with_dead_channel(train, dead), task.draw)
    empty_test = disturbances.with_dead_channel(test, dead)
    labelled = true_numbers(test, find_classes(test)) != UNLABELLED

    def unknown_percent(recordings):
        return 100 * np.mean(confidences(intact, recordings)[labelled] < intact.min_confidence_)

    return {
        "Intact": macro_f1(intact, test),
        "Without it": macro_f1(without, disturbances.only_channels(test, others)),
        "Empty in training": macro_f1(trained_empty, test),
        "Empty throughout": macro_f1(trained_empty, empty_test),
        "Empty later": macro_f1(intact, empty_test),
        "Zero later": macro_f1(intact, disturbances.with_dead_channel(test, dead, reading=0)),
        "Unknown when intact, %": unknown_percent(test),
        "Unknown when empty later, %": unknown_percent(empty_test),
    }


def unlabelled_data(task, train, test):
    """Macro-F1 by the share of the unlabelled training frames that is kept."""
    scores = {}
    for share in (0, 0.25, 1):
        model = fit(disturbances.with_unlabelled_share(train, share), task.draw)
        scores[f"{share:.0%}"] = macro_f1(model, test)
    return scores


def rare_events(task, train, test):
    """Rare classes, when all other frames are left unlabelled and taken as background."""
    events = RARE_EVENTS[task.set]
    model = fit(disturbances.only_events(train, events), task.draw, background="none")
    test = disturbances.only_events(test, events, background="none")
    classes = all_classes(model, test)
    truth = true_numbers(test, classes)
    guess = class_numbers(model.predict(test), classes)
    lengths = [len(r) for r in test]
    true_bouts = bouts(truth, guess, lengths)
    true_events = true_bouts[true_bouts.number != classes.index("none")]
    return {"Event F1": event_f1(true_events, bouts(guess, truth, lengths))}


class Check(NamedTuple):
    measure: Callable
    labels: Collection[str]
    sets: Collection[str] = PROBLEMS


CHECKS = {
    "noise_cost": Check(noise_cost, ["few", "all"]),
    "noise_ranking": Check(noise_ranking, ["all"]),
    "withheld_class": Check(withheld_class, ["all"]),
    "quarter_of_channels": Check(quarter_of_channels, ["all"], ["daily_sports"]),
    "dead_sensor": Check(dead_sensor, ["few", "all"]),
    "unlabelled_data": Check(unlabelled_data, ["few"]),
    "rare_events": Check(rare_events, ["all"], RARE_EVENTS),
}


def measure_check(task, train, test):
    return CHECKS[task.model].measure(task, train, test)


def pending_checks(options):
    for check_name in options.checks:
        check = CHECKS[check_name]
        for name in [name for name in options.sets if name in check.sets]:
            seeds = options.seeds
            if check.measure is withheld_class:  # Its draw is the number of a class.
                seeds = len(find_classes(load(options.data, name)))
            tasks = pending_tasks(
                options.results, [check_name], [name], options.fold, options.draws, seeds
            )
            yield from (task for task in tasks if task.labels in check.labels)


def print_check(check_name, options):
    results = [
        result
        for result in read_results(options.results)
        if (result["model"], result["fold"]) == (check_name, options.fold)
        and result["set"] in options.sets
        and len(result) > len(Task._fields)
    ]
    if not results:
        return
    table = pd.DataFrame(results).rename(columns={"set": "Set", "labels": "Labels"})
    groups = table.drop(columns=["model", "fold", "draw"]).groupby(["Labels", "Set"])
    means = groups.mean().assign(Runs=groups.size()).reset_index()
    print_table(CHECKS[check_name].measure.__doc__, means.to_dict("records"))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    add_worker_options(parser)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    options = parser.parse_args()
    try:
        run_tasks(measure_check, list(pending_checks(options)), options)
    finally:
        for check_name in options.checks:
            print_check(check_name, options)
        print_credits(options.sets)
