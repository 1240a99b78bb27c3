"""Score doae when each test subject wears the sensors at another angle, and time its labelling."""

import logging
import time

import numpy as np
import pandas as pd
from default_model import all_classes, fit
from measures import class_numbers, frame_scores, true_numbers
from protocol import argument_parser, print_credits
from results import pending_tasks, read_results
from scipy.spatial.transform import Rotation
from timing import print_table
from workers import add_worker_options, run_tasks

VARIANTS = {
    "raw_axes": {"inertial": "none"},
    "tilted_copies": {},
    "any_orientation": {"any_orientation": True},
}
# Each set's channels as (devices, triads, axes). A device's first triad is its accelerometer.
DEVICES = {
    "hapt": np.arange(6).reshape(1, 2, 3),
    "daily_sports": np.arange(45).reshape(5, 3, 3),
    "daphnet": np.arange(9).reshape(3, 1, 3),
    "wrist_stress": np.arange(3).reshape(1, 1, 3),
}
TILTS = (20, 90)
# Each angle is tried about this many axes.
REPEATS = 3


def turned(recordings, devices, degrees, seed):
    """Each subject's devices, each turned about an axis of its own.

    The axis is level, which is the hardest case. With no `degrees`, the rotation is any at all.
    """
    mean = np.mean([r.values.mean(axis=0) for r in recordings], axis=0)
    result = []
    for recording in recordings:
        rng = np.random.default_rng([seed, int(recording.subject)])
        values = recording.values.copy()
        for triads in devices:
            if degrees is None:
                rotation = Rotation.random(None, rng)
            else:
                axis = np.cross(rng.standard_normal(3), mean[triads[0]])
                rotation = Rotation.from_rotvec(degrees * axis / np.linalg.norm(axis), degrees=True)
            values[:, triads] = values[:, triads] @ rotation.as_matrix().T
        result.append(recording.replace(values=values))
    return result


def measure(task, train, test):
    logging.getLogger("doae").setLevel(logging.ERROR)  # It would warn of every turned recording.
    model = fit(train, task.draw, **VARIANTS[task.model])
    classes = all_classes(model, test)
    truth = true_numbers(test, classes)
    seconds = []

    def scores(recordings):
        start = time.process_time()
        labels = model.predict(recordings)
        seconds.append(time.process_time() - start)
        return frame_scores(truth, class_numbers(labels, classes))

    recorded = scores(test)
    measured = {"Macro-F1": recorded["macro_f1"], "Accuracy": recorded["accuracy"]}
    for degrees in (*TILTS, None):
        versions = (turned(test, DEVICES[task.set], degrees, seed) for seed in range(REPEATS))
        name = f"At {degrees}°" if degrees else "At any angle"
        measured[name] = np.mean([scores(version)["accuracy"] for version in versions])
    return measured | {"Labelling, CPU ms": 1000 * min(seconds)}


def print_results(options):
    table = pd.DataFrame(read_results(options.results))
    is_wanted = table.fold.isna() if options.fold is None else table.fold == options.fold
    table = table[is_wanted & table.model.isin(options.variants) & table.set.isin(options.sets)]
    table = table.drop(columns=["fold", "draw"]).dropna(axis=1, how="all")
    table = table.rename(columns={"set": "Set", "labels": "Labels", "model": "Variant"})
    groups = table.groupby(["Labels", "Set", "Variant"])
    print_table(__doc__, groups.mean().assign(Fits=groups.size()).reset_index().to_dict("records"))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.set_defaults(sets=list(DEVICES))
    add_worker_options(parser)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args()
    if not set(options.sets) <= set(DEVICES):
        parser.error(f"the sets with inertial sensors are {', '.join(DEVICES)}")
    tasks = pending_tasks(
        options.results, options.variants, options.sets, options.fold, options.draws, options.seeds
    )
    run_tasks(measure, tasks, options)
    print_results(options)
    print_credits(options.sets)
