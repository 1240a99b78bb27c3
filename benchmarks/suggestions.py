"""Macro-F1 from labelling the stretches that `doae.suggest` names, beside as many at random."""

import numpy as np
from default_model import fit, macro_f1
from protocol import PROBLEMS, RUNS_A_CLASS, argument_parser, find_classes, keep_labels, split
from timing import print_table

import doae

SEEDS = range(3)


def suggested_stretches(train, count, length, seed):
    rate = train[0].rate
    blank = [r.replace(labels=None) for r in train]
    encoder = doae.SignalEncoder(random_state=seed).fit(blank)
    table = doae.suggest(encoder, blank, count=count, seconds=length / rate, random_state=seed)
    places = {r.name: index for index, r in enumerate(train)}
    return [
        (places[row.file], round(row.start * rate), round(row.end * rate))
        for row in table.itertuples()
    ]


def random_stretches(train, count, length, seed):
    stretches = [
        (index, start, start + length)
        for index, r in enumerate(train)
        for start in range(0, len(r) - length, length)
    ]
    return np.random.default_rng(seed).permutation(stretches)[:count]


def mean_score(choose, train, test, window):
    count = RUNS_A_CLASS * len(find_classes(train))
    scores = []
    for seed in SEEDS:
        labelled = keep_labels(train, choose(train, count, 2 * window, seed))
        scores.append(macro_f1(fit(labelled, seed), test))
    return np.mean(scores)


if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    rows = []
    for name in options.sets:
        data = (*split(options.data, name, options.fold), PROBLEMS[name].window)
        suggested = mean_score(suggested_stretches, *data)
        rows.append(
            {"Set": name, "Suggested": suggested, "Random": mean_score(random_stretches, *data)}
        )
    print_table("Macro-F1 for the same labelled seconds", rows)
