"""Extra trees on rolling features, given doae's self-training and smoother.

Beside doae's own score, this shows how much of its lead comes from those two parts.
"""

import numpy as np
from peer_models import RollingFeatures, class_scores, sample_rows, step_truth, steps_by_recording
from peers import score_steps
from protocol import PROBLEMS, argument_parser, find_classes, split, with_labels
from results import add_results_option, pending_tasks, save_result
from sklearn.ensemble import ExtraTreesClassifier

from doae.methods.default.delay import share_delay
from doae.methods.default.rows import LabelledRows
from doae.methods.default.self_training import given_targets, needs_guesses, self_train
from doae.methods.default.smoother import fit_smoother
from doae.recordings.pieces import Piece

# Trees and rows for the final forest, and for the smaller ones that only guess.
FINAL = 200, 20_000
GUESSING = 40, 4000
# Keeps the logarithm of a share of the trees' votes finite.
LEAST_VOTE = 0.01


def fit_forest(table, labels, weights, n_trees, max_rows):
    rows = sample_rows(np.flatnonzero(weights), max_rows)
    forest = ExtraTreesClassifier(n_trees, n_jobs=-1, random_state=0)
    return forest.fit(table[rows], labels[rows], sample_weight=weights[rows])


def logits(forest, table, n_classes):
    return np.log(class_scores(forest, table, n_classes) + LEAST_VOTE).astype(np.float32)


def assisted_scores(train, train_table, test_tables, classes, step):
    labels = steps_by_recording(step_truth(train, classes, step), train, step)
    pieces = [Piece(own, own, r.subject, 0) for own, r in zip(labels, train, strict=True)]
    rows = LabelledRows(pieces, len(classes), np.random.default_rng(0))

    def refit(labels, weights):
        forest = fit_forest(train_table, labels, rows.thinned(weights), *GUESSING)
        return logits(forest, train_table, len(classes))

    if needs_guesses(rows):
        targets = self_train(rows, refit)
        forest = fit_forest(train_table, targets.labels, rows.thinned(targets.weights), *FINAL)
    else:
        targets = given_targets(rows)
        forest = fit_forest(train_table, targets.labels, targets.weights, *FINAL)
    ahead = share_delay(None, step).smoother
    smooth = fit_smoother(targets.sequence, rows.boundaries, len(classes), ahead)
    scores = logits(forest, np.vstack(test_tables), len(classes))
    outputs = np.hstack([scores, np.zeros_like(scores)])
    return [smooth(own) for own in np.split(outputs, np.cumsum(list(map(len, test_tables)))[:-1])]


def run_set(options, name):
    step = PROBLEMS[name].step
    train, test = split(options.data, name, options.fold)
    classes = find_classes(train + test)
    features = RollingFeatures(train, PROBLEMS[name])
    train_table = features.table(train)
    test_tables = [features.table([recording]) for recording in test]
    for task in pending_tasks(options.results, ["assisted_trees"], [name], options.fold):
        labelled = with_labels(train, name, task.labels, task.draw)
        scores = assisted_scores(labelled, train_table, test_tables, classes, step)
        save_result(options.results, task, score_steps(scores, test, classes, step))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    add_results_option(parser)
    options = parser.parse_args()
    for name in options.sets:
        run_set(options, name)
