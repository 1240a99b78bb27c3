"""SLEAP's analysis file: one array of every track's points in every frame."""

from pathlib import Path
from typing import Any

import numpy as np

from doae.errors import DoaeError
from doae.io.formats.hdf5.table import TrackTable, array, member, texts
from doae.io.formats.tracks import extra_tracks_note
from doae.recordings.details import Assumption

# The orders of the axes of "tracks": t for track, a for x and y, n for node, and f for frame.
# The first is SLEAP's usual one, which suits MATLAB.
ORDERS = ("tanf", "fnat", "ftna")


def sleap_table(file: Any, path: Path) -> TrackTable | None:
    """As in SLEAP's CSV, a frame with no animal has no row, and a lone animal has no name."""
    if member(file, "tracks") is None or member(file, "node_names") is None:
        return None
    nodes = [name.replace(".", " ") for name in texts(array(file, "node_names", path))]
    tracks = texts(array(file, "track_names", path)) if "track_names" in file else []
    points = array(file, "tracks", path)
    order = _order(points.shape, len(nodes), len(tracks), path)
    points = np.einsum(f"{order}->ftna", points)
    is_found = ~np.isnan(points).all(axis=(2, 3))
    fields = ["x", "y"]
    if "point_scores" in file:
        scores = np.einsum(f"{order.replace('a', '')}->ftn", array(file, "point_scores", path))
        points = np.concatenate([points, scores[..., None]], axis=-1)
        fields.append("score")

    tracks = tracks or [f"untracked {number + 1}" for number in range(points.shape[1])]
    frames = np.flatnonzero(is_found.any(axis=1))
    most_at_once = is_found.sum(axis=1).max(initial=0)
    notes: list[str] = ["it is read by the layout of SLEAP"]
    if most_at_once == 1:
        points = points[frames, is_found[frames].argmax(axis=1)]
        prefixes = [""]
    else:
        used = np.flatnonzero(is_found.any(axis=0))
        points = points[np.ix_(frames, used)]
        prefixes = [f"{tracks[at]} " for at in used]
        if len(used) > most_at_once:
            notes.append(Assumption(extra_tracks_note(len(used), most_at_once)))
    names = [f"{x}{node} {field}" for x in prefixes for node in nodes for field in fields]
    animals = [prefix for prefix in prefixes for _ in range(len(nodes) * len(fields))]
    return TrackTable(points.reshape(len(frames), len(names)), frames, names, animals, notes)


def _order(shape: tuple[int, ...], n_nodes: int, n_tracks: int, path: Path) -> str:
    """Animals that were not tracked have no names to count."""
    for order in ORDERS:
        sizes = dict(zip(order, shape, strict=True))
        if sizes["a"] == 2 and sizes["n"] == n_nodes and n_tracks in (0, sizes["t"]):
            return order
    raise DoaeError(
        f"{path}: its tracks have the shape {shape}, which does not fit {n_nodes} nodes and "
        f"{n_tracks} tracks. Export it again with SLEAP's Export Analysis HDF5."
    )
