"""Score the peers on each set, with few labels and with all, and save what is not yet saved."""

from functools import cache

from measures import frame_scores, true_numbers
from peer_models import PEERS, class_scores, frame_guesses, step_truth, steps_by_recording
from protocol import PROBLEMS, argument_parser, find_classes, split, with_labels
from results import add_results_option, pending_tasks, save_result
from rolling import moving_average

SMOOTHING_STEPS = (1, 5, 9, 17, 33)


def score_steps(step_scores, test, classes, step):
    """Macro-F1 and accuracy, from a (steps, classes) array of scores for each test recording.

    Saved under a model that `tables.HEADLINE` names, the result gets a column beside doae's.
    """
    return frame_scores(true_numbers(test, classes), frame_guesses(step_scores, test, step))


def score_each_smoothing(step_scores, test, classes, step):
    """Every width is kept, so that the tables can pick the best over all draws."""
    by_width = []
    for width in SMOOTHING_STEPS:
        smoothed = [moving_average(scores, width) for scores in step_scores]
        by_width.append({"steps": width} | score_steps(smoothed, test, classes, step))
    return {"smoothings": by_width}


def run_set(options, name):
    problem = PROBLEMS[name]
    train, test = split(options.data, name, options.fold)
    classes = find_classes(train + test)

    @cache
    def tables(kind):
        features = kind(train, problem)
        return features.table(train), features.table(test)[:]

    for task in pending_tasks(options.results, options.peers, [name], options.fold):
        peer = PEERS[task.model]
        train_table, test_rows = tables(peer.features)
        labelled = with_labels(train, name, task.labels, task.draw)
        classifier = peer.fit(train_table, step_truth(labelled, classes, problem.step))
        scores = class_scores(classifier, test_rows, len(classes))
        step_scores = steps_by_recording(scores, test, problem.step)
        measured = score_each_smoothing(step_scores, test, classes, problem.step)
        save_result(options.results, task, measured)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    add_results_option(parser)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    for name in options.sets:
        run_set(options, name)
