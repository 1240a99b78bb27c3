"""What each state is like: its time, its typical stretches, its signals, subjects and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from doae.methods.signals.features import N_FEATURES, signal_features
from doae.model.model import Model
from doae.recordings.excerpts import Place, sampled_parts
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.marks import MODEL_MADE
from doae.recordings.recording import Recording, name_of
from doae.recordings.runs import find_runs
from doae.stages.batch import advance, run
from doae.stages.stage import through
from doae.workflows.run_times import run_times

# A typical stretch is the middle of a bout, up to this many blocks: a few of any state's cycles.
TYPICAL_BLOCKS = 32
# A state belongs to one subject who has this share of it, and far less of the time as a whole.
OWNED_SHARE = 0.8
OWNER_TIME = 0.6
# A state matches a class that has this share of its labelled frames.
MATCH_SHARE = 0.6
# A state with this share of the labels that its time would lead one to expect has next to none.
HARDLY_LABELLED = 0.1
# The signals that are named for each state: this many, if this many deviations from the rest.
NAMED_SIGNALS = 3
LEAST_DIFFERENCE = 0.5
# Keeps a feature that hardly varies from standing out by its rounding.
DEVIATION_FLOOR = 1e-3
# For a signal's level, its fast energy and its slower energy: the words for less and for more
# than in the other states. Less need not be none, so the word is not "still".
WORDS = (("low", "high"), ("calm", "moving fast"), ("calm", "moving"))


@dataclass(frozen=True)
class Survey:
    """The states in some recordings or, if those are more than is held in memory, in a sample."""

    model: Model
    parts: dict[Place, Recording]
    bouts: pd.DataFrame
    """The part (by position), start, stop, state and seconds of each bout, and the distance of its
    mean features from those of its state."""
    is_sample: bool

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each state: share, bouts, median_bout, signals, subject and matches."""
        states = pd.RangeIndex(len(self.model.class_labels), name="state")
        seconds = self.bouts.groupby("state")["seconds"]
        names = self.model.prepared.signals
        columns = {
            "share": (seconds.sum() / seconds.sum().sum()).reindex(states, fill_value=0),
            "bouts": seconds.size().reindex(states, fill_value=0),
            "median_bout": seconds.median(),
            "signals": pd.Series({k: _in_words(x, names) for k, x in self._differences.items()}),
            "subject": self._owners(),
            "matches": self._matches(),
        }
        return pd.DataFrame(columns, states)

    @cached_property
    def overlap(self) -> pd.DataFrame:
        """(states, classes): the frames that a person labelled."""
        classes = find_classes(list(self.parts.values()))
        counts = np.zeros((len(self.model.class_labels), len(classes)), dtype=int)
        for part, states in zip(self.parts.values(), self._frame_states(), strict=True):
            if part.has_labels:
                numbers = class_numbers(part, classes)
                origins = part.origins
                is_guess = np.repeat([x in MODEL_MADE for x in origins.values], origins.lengths)
                is_given = (numbers >= 0) & ~is_guess
                np.add.at(counts, (states[is_given], numbers[is_given]), 1)
        table = pd.DataFrame(counts, columns=classes).rename_axis("state")
        return table.loc[:, table.any()]

    @cached_property
    def owner_kind(self) -> str:
        return "subject" if any(part.subject for part in self.parts.values()) else "recording"

    def typical(self, state: int, count: int) -> list[Place]:
        """Stretches of the recordings as they were given, from as many of them as can be."""
        own = self.bouts[self.bouts["state"] == state]
        own = own[own["seconds"] >= own["seconds"].median()].sort_values("distance")
        places = list(self.parts)
        turns = own.groupby([places[at].number for at in own["part"]]).cumcount()
        chosen = own.loc[turns.sort_values(kind="stable").index[:count]]
        rate = self.model.intake.rate
        stretches = []
        for at, start, stop in chosen[["part", "start", "stop"]].to_numpy().tolist():
            number, offset, _ = places[at]
            own_rate = self.parts[places[at]].rate
            longest = (
                TYPICAL_BLOCKS * self.model.block * (own_rate / rate if rate and own_rate else 1)
            )
            margin = max(int((stop - start - longest) // 2), 0)
            stretches.append(Place(number, offset + start + margin, offset + stop - margin))
        return stretches

    def frames(self, stretch: Place) -> Recording:
        """One of `typical`, with no file read again."""
        number, start, stop = stretch
        place = next(x for x in self.parts if x.number == number and x.start <= start < x.stop)
        return self.parts[place].cut(start - place.start, stop - place.start)

    def standardised(self, stretch: Recording) -> np.ndarray:
        """An unbroken stretch in the signals that the model sees."""
        return through(self.model.scaling, self.model.intake.segments(stretch)[0].values)

    def telling_signals(self, count: int) -> list[int]:
        """Positions of the signals that set the states apart. The states take turns to choose."""
        orders = [np.argsort(-abs(own).max(axis=1)) for own in self._differences.values()]
        in_turns = np.transpose(orders).ravel().tolist() or self.model.prepared.ranking
        return sorted(list(dict.fromkeys(in_turns))[:count])

    def _frame_states(self) -> list[np.ndarray]:
        lengths = self.bouts["stop"] - self.bouts["start"]
        states = self.bouts["state"].to_numpy().repeat(lengths)
        return np.split(states, np.cumsum([len(part) for part in self.parts.values()])[:-1])

    @cached_property
    def _differences(self) -> dict[int, np.ndarray]:
        """For each state, (signals, features): how many deviations it is from the other states."""
        model = self.model
        pieces = []
        for part, states in zip(self.parts.values(), self._frame_states(), strict=True):
            unscaled = model.intake.pieces([part.replace(labels=states)], model.classes)
            pieces += signal_features(advance(model.scaling, unscaled), self.model.block)
        rows = np.concatenate([piece.values for piece in pieces])
        states = np.concatenate([piece.labels for piece in pieces])
        if not np.ptp(states):  # A lone state has no others to differ from.
            return {}
        deviations = rows.std(axis=0) + DEVIATION_FLOOR
        differences = {}
        for state in np.unique(states).tolist():
            inside = states == state
            own = (rows[inside].mean(axis=0) - rows[~inside].mean(axis=0)) / deviations
            differences[state] = own.reshape(-1, N_FEATURES)
        return differences

    def _owners(self) -> pd.Series:
        """The subject, or else the recording, that a state belongs to."""
        names = [part.subject or name_of(part, place.number) for place, part in self.parts.items()]
        owners = np.array(names, dtype=object)[self.bouts["part"]]
        seconds = pd.crosstab(self.bouts["state"], owners, self.bouts["seconds"], aggfunc="sum")
        shares = seconds.fillna(0).div(seconds.sum(axis=1), axis=0)
        main = shares.idxmax(axis=1)
        is_minor = main.map(seconds.sum() / seconds.sum().sum()) <= OWNER_TIME
        return main.where((shares.max(axis=1) >= OWNED_SHARE) & is_minor)

    def _matches(self) -> pd.Series:
        """The class that most of a state's labelled frames have."""
        overlap = self.overlap
        if overlap.empty:
            return pd.Series(dtype=object)
        labelled = overlap.sum(axis=1)
        frames = (self.bouts["stop"] - self.bouts["start"]).groupby(self.bouts["state"]).sum()
        expected = labelled.sum() * frames.reindex(labelled.index, fill_value=0) / frames.sum()
        is_clear = overlap.max(axis=1) >= MATCH_SHARE * labelled
        return overlap.idxmax(axis=1).where(is_clear & (labelled > HARDLY_LABELLED * expected))


def survey_states(model: Model, recordings: Sequence[Recording]) -> Survey:
    parts = sampled_parts(recordings, 0)
    block = model.block
    tables = []
    means = []
    for at, part in enumerate(parts.values()):
        segments = model.intake.segments(part)
        codes = run(model.encoder, [segment.values for segment in segments])
        # A recording with no rate counts its frames, which are then the model's.
        unit = 1 if part.rate else 1 / (model.intake.rate or 1)
        for span, segment, code, rows in zip(
            part.segments, segments, codes, run(model.head, codes), strict=True
        ):
            of_frame = segment.rows // block
            bouts = find_runs(rows.argmax(axis=1)[of_frame])
            firsts = of_frame[bouts.starts]
            n_rows = np.diff(firsts, append=len(code)).clip(1)
            means.append(np.add.reduceat(code, firsts) / n_rows[:, None])
            starts, stops = span.start + bouts.starts, span.start + bouts.stops
            columns = {
                "part": at,
                "start": starts,
                "stop": stops,
                "state": bouts.values,
                "seconds": unit * np.diff(run_times(part, starts, stops), axis=0)[0],
            }
            tables.append(pd.DataFrame(columns))
    table = pd.concat(tables, ignore_index=True)
    features = pd.DataFrame(np.concatenate(means))
    offsets = features - features.groupby(table["state"]).transform("median")
    table["distance"] = np.linalg.norm(offsets, axis=1)
    return Survey(model, parts, table, sum(map(len, parts.values())) < sum(map(len, recordings)))


def _in_words(differences: np.ndarray, signals: Sequence[str]) -> str:
    """`differences` are (signals, features), in deviations.

    >>> _in_words(np.array([[0.1, 0.2, 0.0], [-0.9, 0.0, 0.0], [0.0, 1.0, 2.0]]), "xyz")
    'z moving, y low'
    """
    sizes = abs(differences).max(axis=1)
    phrases = []
    for signal in np.argsort(-sizes)[:NAMED_SIGNALS]:
        if sizes[signal] >= LEAST_DIFFERENCE:
            feature = abs(differences[signal]).argmax()
            less, more = WORDS[feature]
            word = more if differences[signal, feature] > 0 else less
            phrases.append(f"{signals[signal]} {word}")
    return ", ".join(phrases) or "none alone"
