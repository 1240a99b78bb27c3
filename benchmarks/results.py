"""A folder of results: a file for each model, and in it a line of JSON for each fit.

A fit that has a line is not run again. To measure a changed model afresh, delete its file.
"""

import json
from pathlib import Path
from typing import NamedTuple

from protocol import DRAWS


class Task(NamedTuple):
    """What tells one fit from another."""

    model: str
    set: str
    fold: int | None
    labels: str
    """Either "few" or "all"."""
    draw: int
    """The draw of few labels, and doae's seed."""


def add_results_option(parser):
    parser.add_argument("results", type=Path, help="the folder of results")


def read_results(folder):
    paths = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def save_result(folder, task, measured):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{task.model}.jsonl").open("a") as file:
        file.write(json.dumps(task._asdict() | measured) + "\n")
    print(*task, flush=True)


def pending_tasks(folder, models, sets, fold, draws=DRAWS, seeds=1):
    """The fits with no result yet: `draws` with few labels, and `seeds` with all."""
    done = {Task(*(result[field] for field in Task._fields)) for result in read_results(folder)}
    tasks = [
        Task(model, name, fold, labels, draw)
        for name in sets
        for model in models
        for labels, count in {"few": draws, "all": seeds}.items()
        for draw in range(count)
    ]
    return [task for task in tasks if task not in done]
