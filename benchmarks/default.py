"""Score doae's default method and its variants on each set, and save what is not yet saved."""

from functools import partial

import numpy as np
from default_model import measure_fit
from protocol import argument_parser
from results import pending_tasks
from workers import add_worker_options, run_tasks

VARIANTS = {
    "default": {},
    "no_pretraining": {"pretrain": False},
    "fixed_alpha": {"learn_alpha": False},
    "one_eta": {"learn_eta": False},
    "no_self_training": {"self_training": False},
    "quick": {"quick": True},
    "no_delay": {"max_delay": 0},
    "unlimited_delay": {"max_delay": np.inf},
}


def measure_variant(variants, task, train, test):
    return measure_fit(task, train, test, variants[task.model])


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    add_worker_options(parser)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["default"])
    options = parser.parse_args()
    variants = {name: VARIANTS[name] for name in options.variants}
    tasks = pending_tasks(
        options.results, variants, options.sets, options.fold, options.draws, options.seeds
    )
    run_tasks(partial(measure_variant, variants), tasks, options)
