"""Copies of the training data as its inertial sensors would have recorded it at a tilt.

A strap never sits twice alike. Heads that learn from such copies do not rely on the exact angle,
and labelling costs no more.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from doae.methods.base import TrainingData
from doae.model.orientation_check import worn_devices
from doae.recordings.chunks import chunks
from doae.stages.batch import run
from doae.stages.layers import Scale
from doae.stages.stage import Stage

# Beyond the 20° that a model should withstand, since a random axis is partly along gravity, and
# a turn about that changes little.
TILT_DEGREES = 30
# The corners of a tetrahedron: the fewest axes that tilt a sensor evenly in all directions.
AXES = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)
# A tilt lasts this many blocks: far longer than anything that a model sees at once.
TILT_BLOCKS = 2048
# With this many blocks, the stretches bring enough tilts, and fewer copies save time and memory.
MANY_BLOCKS = 2**14
FEWER_COPIES = 2

Columns = Sequence[Sequence[int]]
"""A device's triads, as positions among the signals."""


def tilted_codes(data: TrainingData, encoder: Sequence[Stage]) -> list[list[np.ndarray]]:
    """For each copy, each piece's codes. There are none unless the signals hold raw axes."""
    devices = _raw_devices(data)
    if not devices:
        return []
    # A generator of their own leaves all that is learned before them as it would be without.
    [rng] = data.rng.spawn(1)
    n_blocks = sum(len(piece.values) for piece in data.pieces) // data.block
    axes = AXES if n_blocks < MANY_BLOCKS else AXES[:FEWER_COPIES]
    copies: list[list[np.ndarray]] = [[] for _ in axes]
    for piece in data.pieces:
        parts = []
        for frames, _ in chunks(len(piece.values), TILT_BLOCKS * data.block):
            # Each device has its own tetrahedron, turned at random.
            tilts = [Rotation.random(None, rng).apply(axes) for _ in devices]
            versions = [
                tilted(piece.values[frames], data.scale, devices, np.radians(TILT_DEGREES) * own)
                for own in np.stack(tilts, axis=1)
            ]
            parts.append(run(encoder, versions))
        for copy, own in zip(copies, zip(*parts, strict=True), strict=True):
            copy.append(np.concatenate(own))
    return copies


def tilted(
    values: np.ndarray, scale: Scale, devices: Sequence[Columns], rotation_vectors: np.ndarray
) -> np.ndarray:
    """Standardised frames, with each device turned by its vector. A dead signal stays dead."""
    result = values.copy()
    for triads, vector in zip(devices, rotation_vectors, strict=True):
        matrix = Rotation.from_rotvec(vector).as_matrix()
        for columns in map(list, triads):
            own = Scale(scale.mean[columns], scale.gain[columns], hold=0)
            axes = values[:, columns]
            result[:, columns] = np.where(axes == 0, 0, own(own.undo(axes) @ matrix.T))
    return result


def _raw_devices(data: TrainingData) -> list[Columns]:
    derivation = data.derivation
    # The signals that pass unchanged come first, and are their own sources.
    return [
        [[derivation.sources.index((at,)) for at in triad] for triad in device.triads]
        for device in worn_devices(derivation.facts)
        if derivation.replaced.isdisjoint(np.ravel(device.triads))
    ]
