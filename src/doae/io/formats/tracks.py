"""What the files of pose trackers share: points with likelihoods, in a video's numbered frames."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from doae.io.options import Options
from doae.recordings.details import Motion
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording

# By the last word of a column's name, the likelihood below which its point is missing.
# DeepLabCut's is its own usual cutoff. SLEAP's scores are no probabilities and run lower; it has
# already dropped the points below 0.2.
MIN_LIKELIHOODS = {"likelihood": 0.6, "score": 0.3}


def likelihood_of(channel: str) -> tuple[str, float] | None:
    """If this is a point's likelihood: the point's name, and the usual threshold.

    >>> likelihood_of("left ear likelihood"), likelihood_of("left ear x")
    (('left ear', 0.6), None)
    """
    point, _, word = channel.rpartition(" ")
    return (point, MIN_LIKELIHOODS[word]) if point and word in MIN_LIKELIHOODS else None


def likelihood_columns(
    names: Sequence[str], threshold: float | None, chosen_keys: Collection[str]
) -> list[tuple[int, list[int], float]]:
    """For each likelihood among `names`: its position, its point's, and its threshold.

    One that is chosen as a signal has no usual threshold, since the model weighs it itself.
    """
    positions = {name: at for at, name in enumerate(names)}
    found = []
    for at, name in enumerate(names):
        if likelihood := likelihood_of(name):
            point, usual = likelihood
            if channel_key(name) in chosen_keys:
                usual = 0
            own = [positions[f"{point} {x}"] for x in "xyz" if f"{point} {x}" in positions]
            found.append((at, own, usual if threshold is None else threshold))
    return found


def as_tracks(
    recording: Recording, animals: Sequence[Sequence[str]], options: Options
) -> Recording:
    """With its unlikely points missing, and without the likelihoods, unless those are chosen.

    `animals` has the names of each one's columns.
    """
    values = recording.values.copy()
    set_aside = set()
    thresholds = set()
    likelihoods = likelihood_columns(
        recording.channels, options.min_likelihood, options.chosen_keys
    )
    for column, own, threshold in likelihoods:
        if threshold > 0:
            values[np.ix_(values[:, column] < threshold, np.array(own, dtype=int))] = np.nan
            thresholds.add(threshold)
        if channel_key(recording.channels[column]) not in options.chosen_keys:
            set_aside.add(column)
    kept = [at for at in range(len(recording.channels)) if at not in set_aside]
    if not kept:
        raise recording.error("it has likelihoods, and no x or y. Export it again.")
    notes = [
        f"points with a likelihood below {threshold:g} are missing; --min-likelihood changes that"
        for threshold in sorted(thresholds)
    ]
    if set_aside:
        notes.append("the likelihoods are no signals, and are set aside")
    motion = Motion(
        tracks=tuple(map(tuple, animals)),
        tracker_file=str(Path(recording.source.file).absolute()),
        min_likelihood=options.min_likelihood,
    )
    channels = [recording.channels[at] for at in kept]
    tracks = recording.replace(values=values[:, kept], channels=channels, motion=motion)
    return tracks.with_notes(notes)


def at_frames(recording: Recording, frames: np.ndarray, rate: float | None) -> Recording:
    """A recording whose rows are these frames of a video. Only a `rate` makes them seconds."""
    is_every_frame = frames[0] == 0 and (np.diff(frames) == 1).all()
    return recording.replace(rate=rate, times=None if is_every_frame else frames / (rate or 1))


def by_animal(names: Sequence[str], animals: Sequence[str]) -> list[list[str]]:
    """The names of each animal's columns, given each column's animal."""
    found: dict[str, list[str]] = {}
    for name, animal in zip(names, animals, strict=True):
        found.setdefault(animal, []).append(name)
    return list(found.values())


def extra_tracks_note(n_tracks: int, most_at_once: int) -> str:
    return (
        f"assumed that its {n_tracks} tracks are as many animals, though no frame has more than "
        f"{most_at_once}; if they are not, join the tracks in SLEAP"
    )


def repeated_tracks(files: Sequence[Path]) -> dict[Path, Path]:
    """Each file that holds the same video's tracks as a better one among `files`, and that one.

    Trackers save both H5 and CSV, and DeepLabCut keeps the tracks beside their filtered copy.
    """
    present = set(files)
    repeats = {}
    for file in files:
        better = [file.with_suffix(".csv")] if file.suffix == ".h5" else []
        if "DLC" in file.name and file.suffix in (".csv", ".h5"):
            better[:0] = [file.with_name(f"{file.stem}_filtered{x}") for x in (".csv", ".h5")]
        if found := [other for other in better if other in present]:
            repeats[file] = found[0]
    return repeats
