"""What can be said of frames besides their class: other answers, and where a label came from."""

from typing import Any

import pandas as pd

from doae.recordings.runs import Runs, aligned

# Answers that stand in place of a label. The brackets keep them apart from any class.
SKIP = "(skip)"
NONE = "(none)"
ERASE = "(unlabelled)"
# In lower case, and without spaces.
SPELLINGS = {
    SKIP: SKIP,
    NONE: NONE,
    "(noneofmyclasses)": NONE,
    "noneofmyclasses": NONE,  # Unlike "none", it can be no class's name.
    ERASE: ERASE,
    "(unlabeled)": ERASE,
}

DRAWN = "drawn"
SUGGESTED = "suggested"
RANDOM = "random"
ACCEPTED = "accepted"
STATE = "state"
PERSON_MADE = (DRAWN, SUGGESTED, RANDOM)
# A score against these would only say how well one model agrees with another.
MODEL_MADE = (ACCEPTED, STATE)
ORIGINS = (*PERSON_MADE, *MODEL_MADE)


def as_answer(label: Any) -> str | None:
    """The answer that a label spells, if it is no class.

    >>> as_answer(" ( Skip )"), as_answer("skip")
    ('(skip)', None)
    """
    if not isinstance(label, str):
        return None
    return SPELLINGS.get("".join(label.split()).casefold())


def take_answers(labels: Runs | None, answers: Runs | None) -> tuple[Runs | None, Runs | None]:
    """The labels that are classes, and the answers with those that were among the labels.

    A frame has a class or an answer, never both. With no answer at all, the second is None.
    """
    if labels is None:
        return None, unless_blank(answers)
    spelled = {label: answer for label in set(labels.values) if (answer := as_answer(label))}
    if not spelled and answers is None:
        return labels, None
    labels, answers = aligned(labels, answers or labels.blank())
    answers.values[pd.notna(labels.values)] = None
    for label, answer in spelled.items():
        is_spelled = labels.values == label
        labels.values[is_spelled] = None
        if answer != ERASE:
            answers.values[is_spelled] = answer
    return labels.merged(), unless_blank(answers.merged())


def unless_blank(runs: Runs | None) -> Runs | None:
    return runs if runs is not None and pd.notna(runs.values).any() else None
