"""Time fitting with all labels and labelling the test subjects, beside LightGBM and MiniRocket.

Every time includes the features. Each model is fitted once, and doae's fit includes whatever JAX
has not compiled for an earlier set. Labelling is the median of turns taken alternately.
"""

from functools import partial

import numpy as np
from default import VARIANTS
from peer_models import (
    PEERS,
    class_scores,
    fit_scaled,
    frame_guesses,
    step_truth,
    steps_by_recording,
)
from protocol import PROBLEMS, argument_parser, find_classes, print_credits, split
from rolling import moving_average
from scipy.stats import gmean
from sklearn.linear_model import RidgeClassifier
from timing import median_seconds, print_table

import doae


def fit_quick_ridge(x, y):
    """One Cholesky solve, in place of the search for the penalty."""
    return fit_scaled(RidgeClassifier(100, solver="cholesky", copy_X=False), x, y)


TIMED_PEERS = {
    "LightGBM": PEERS["lightgbm"],
    "MiniRocket": PEERS["minirocket"]._replace(fit_classifier=fit_quick_ridge),
}
# A moving average takes the same time at any width.
SMOOTHING_STEPS = 9


class PeerLabeller:
    """A peer from raw recordings to a label for each frame, as doae's estimator is."""

    def __init__(self, peer, problem):
        self.peer = peer
        self.problem = problem

    def fit(self, train):
        self.classes = np.array(find_classes(train), dtype=object)
        self.features = self.peer.features(train, self.problem)
        truth = step_truth(train, self.classes, self.problem.step)
        self.classifier = self.peer.fit(self.features.table(train), truth)

    def predict(self, test):
        scores = class_scores(self.classifier, self.features.table(test)[:], len(self.classes))
        step_scores = steps_by_recording(scores, test, self.problem.step)
        smoothed = [moving_average(rows, SMOOTHING_STEPS) for rows in step_scores]
        return self.classes[frame_guesses(smoothed, test, self.problem.step)]


def time_set(options, name):
    """The seconds that each model takes to fit, and to label."""
    train, test = split(options.data, name, options.fold)
    problem = PROBLEMS[name]
    models = {"doae": doae.FrameClassifier(random_state=0, **VARIANTS[options.variant])}
    for peer_name in options.peers:
        peer = TIMED_PEERS[peer_name]
        peer.features(train[:1], problem).table(train[:1])[:2]  # Load Numba's code untimed.
        models[peer_name] = PeerLabeller(peer, problem)
    fitting = {key: partial(model.fit, train) for key, model in models.items()}
    labelling = {key: partial(model.predict, test) for key, model in models.items()}
    return median_seconds(fitting, turns=1), median_seconds(labelling, options.turns)


def print_times(title, seconds_by_set, peer_names):
    rows = {
        name: {f"{model}, s": f"{time:.3g}" for model, time in seconds.items()}
        for name, seconds in seconds_by_set.items()
    }
    means = dict.fromkeys(next(iter(rows.values())), "")
    for peer in peer_names:
        column = f"Times as fast as {peer}"
        ratios = {name: seconds[peer] / seconds["doae"] for name, seconds in seconds_by_set.items()}
        for name, ratio in ratios.items():
            rows[name][column] = f"{ratio:.2f}"
        means[column] = f"{gmean(list(ratios.values())):.2f}"
    rows["Geometric mean"] = means
    print_table(title, [{"Set": name} | cells for name, cells in rows.items()])


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--variant", choices=VARIANTS, default="default")
    parser.add_argument("--peers", nargs="+", choices=TIMED_PEERS, default=list(TIMED_PEERS))
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    fitting = {}
    labelling = {}
    for name in options.sets:
        fitting[name], labelling[name] = time_set(options, name)
    print_times("Fitting, with all labels", fitting, options.peers)
    print_times("Labelling the test subjects", labelling, options.peers)
    print_credits(options.sets)
