"""From given labels and guesses to an `Evaluation`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.labels import subject_key
from doae.recordings.recording import Recording
from doae.recordings.splits import equal_shares
from doae.workflows.comparison import Comparison
from doae.workflows.metrics import STRETCHES, Evaluation, Weighting
from doae.workflows.tallies import Pairs, Totals, count_confusion, count_events, tally

# A measured rate is never exact. Rates within this ratio are one rate.
SAME_RATE = 1.01
# A lone recording's intervals are across this many stretches: few, so that they are long enough
# to be nearly independent.
N_STRETCHES = 8


class _Tally(NamedTuple):
    """What one recording adds to an evaluation."""

    number: int
    recording: Recording
    n_rows: int
    stretches: Totals
    """(stretches, classes). There is one stretch, unless the recording is the only one."""


def score(comparison: Comparison) -> Evaluation:
    classes = comparison.classes
    n_classes = len(classes)
    is_event = classes != comparison.background
    labelled = [comparison.recordings[number] for number in comparison.guesses]
    labelled = [recording for recording in labelled if pd.notna(recording.runs.values).any()]
    weighting = _weighting(labelled, comparison.every)

    tallies = []
    confusion = np.zeros((n_classes, n_classes), dtype=int)
    events = np.zeros((n_classes, 3), dtype=int)
    runs = np.zeros(n_classes, dtype=int)
    right_by_fold = np.zeros(len(comparison.folds))
    scored_by_fold = np.zeros(len(comparison.folds))
    unknown = 0.0
    for compared in comparison.by_recording():
        fold_edges = [edge for _, rows in compared.folds for edge in (rows.start, rows.stop)]
        cuts = [edge for edge in (*compared.boundaries, *fold_edges) if edge < len(compared.given)]
        pairs = Pairs.of(compared.given, compared.guess.numbers, cuts)
        n_scored = int(pairs.lengths[pairs.is_scored].sum())
        if not n_scored:
            continue
        weight = weighting.of(compared.recording)
        n_stretches = N_STRETCHES if len(labelled) == 1 else 1
        edges = equal_shares(pairs.runs(pairs.given, pairs.is_scored), n_stretches).tolist()
        totals = _weighted(tally(pairs, n_classes, compared.boundaries, edges), weight, is_event)
        tallies.append(_Tally(compared.number, compared.recording, n_scored, totals))

        confusion = confusion + weight * count_confusion(pairs, n_classes)
        events += count_events(pairs, n_classes, compared.boundaries)
        runs += _count_runs(pairs, n_classes)
        unknown += weight * np.count_nonzero(compared.guess.unsure & (compared.given >= 0))
        for fold, rows in compared.folds:
            is_own = (rows.start <= pairs.starts) & (pairs.starts < rows.stop)
            right_by_fold[fold] += weight * pairs.lengths[is_own & pairs.is_right].sum()
            scored_by_fold[fold] += weight * pairs.lengths[is_own & pairs.is_scored].sum()
    if not tallies:
        raise DoaeError(_nothing_to_score(comparison.every))

    unit, groups = _grouped(tallies, comparison.split)
    by_group = _stacked(list(groups.values()))
    across, independent = _independent(tallies, unit, by_group)
    has_scores = scored_by_fold > 0
    return Evaluation(
        split=comparison.split,
        weighting=weighting,
        fold_accuracies=tuple((right_by_fold[has_scores] / scored_by_fold[has_scores]).tolist()),
        confusion=pd.DataFrame(confusion, classes, classes),
        events=pd.DataFrame(events, classes, ["found", "missed", "invented"]).loc[is_event],
        runs=pd.Series(runs[is_event], classes[is_event]),
        groups=_group_table(groups, by_group, "epochs" if comparison.every else "frames"),
        unknown_share=float(unknown / confusion.sum()),
        across=across,
        independent=independent,
        comparison=comparison,
    )


def _weighting(recordings: Sequence[Recording], every: float | None) -> Weighting:
    if every:
        return Weighting("epochs", every)
    periods = [recording.period for recording in recordings if recording.rate]
    if not periods:
        return Weighting("frames", None)
    unit = "seconds" if max(periods) > SAME_RATE * min(periods) else "frames"
    return Weighting(unit, float(np.median(periods)))


def _weighted(totals: Totals, weight: float, is_event: np.ndarray) -> Totals:
    """The time between events is no bout."""
    return Totals(
        given=weight * totals.given,
        predicted=weight * totals.predicted,
        right=weight * totals.right,
        given_bouts=is_event * totals.given_bouts,
        predicted_bouts=is_event * totals.predicted_bouts,
        matched_bouts=is_event * totals.matched_bouts,
    )


def _count_runs(pairs: Pairs, n_classes: int) -> np.ndarray:
    """The labelled runs that were held out. A gap makes no more of them."""
    found, missed, _ = count_events(pairs, n_classes).T
    return found + missed


def _nothing_to_score(every: float | None) -> str:
    if every:
        return f"No held-out epoch of {every:g} s is at least half labelled. Give a shorter epoch."
    return "No held-out frame has a label to score against. Label more of the recordings."


def _grouped(tallies: Sequence[_Tally], split: str) -> tuple[str, dict[str, list[_Tally]]]:
    """By subject or, if there are not several, by recording; and which of those it is."""
    subjects = {subject_key(x.recording.subject or "") for x in tallies}
    by_subject = len(subjects) > 1 or split == "subject"
    spellings: dict[str, str] = {}
    names = Counter(x.recording.name for x in tallies)
    groups = defaultdict(list)
    for own in tallies:
        subject, name = own.recording.subject, own.recording.name
        if by_subject and subject:
            name = spellings.setdefault(subject_key(subject), subject)
        elif name is None or names[name] > 1:
            name = f"{name or 'Recording'} {own.number}"
        groups[name].append(own)
    return "subjects" if by_subject else "recordings", dict(sorted(groups.items()))


def _stacked(groups: Sequence[Sequence[_Tally]]) -> Totals:
    """(groups, classes)."""
    sums = [np.sum([own.stretches.pooled() for own in group], axis=0) for group in groups]
    return Totals(*np.stack(sums, axis=1))


def _independent(tallies: Sequence[_Tally], unit: str, by_group: Totals) -> tuple[str, Totals]:
    """The largest units of which there are several, and their totals."""
    if len(by_group.given) > 1:
        return unit, by_group
    if len(tallies) > 1:
        return "recordings", _stacked([[own] for own in tallies])
    return STRETCHES, tallies[0].stretches


def _group_table(
    groups: Mapping[str, Sequence[_Tally]], totals: Totals, rows_name: str
) -> pd.DataFrame:
    """A group's macro-F1 is over its own classes."""
    columns = {
        rows_name: [sum(own.n_rows for own in group) for group in groups.values()],
        "accuracy": totals.accuracy,
        "macro_f1": totals.mean_f1(totals.given > 0),
        "kappa": totals.kappa,
        "time_budget_error": totals.time_budget_error,
        "bout_count_error": totals.bout_count_error,
    }
    return pd.DataFrame(columns, pd.Index(list(groups)))
