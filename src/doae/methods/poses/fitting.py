"""Choosing the signals that stand for each body's points."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from doae.methods.derivation import Derivation, side_by_side
from doae.methods.poses.template import fit_template
from doae.model.pose_check import POSES
from doae.recordings.body_options import BodyOptions
from doae.recordings.channels import name_columns
from doae.recordings.intake import Intake
from doae.recordings.pieces import Piece
from doae.recordings.points import Point
from doae.recordings.recording import Recording
from doae.recordings.scene import Body, Scene, find_scene, spread_over
from doae.recordings.vertical import upright_axes
from doae.stages.posture import Posture

# The template is fitted to about this many frames.
TEMPLATE_FRAMES = 2048
# A body's size is its mean over this long, which outlasts a stretch or a crouch,
SIZE_SECONDS = 10
# at this rate where none is known, as for most video,
USUAL_RATE = 30
# and over at most this many frames, which a stream goes through for each label.
MAX_SIZE_FRAMES = 1024
# With more animals than this, each is told only of its nearest neighbour.
MAX_COMPANY = 4
# In body sizes. What varies less is the rounding of a rigid body's coordinates.
RESOLUTION = 3e-5

BODY_AXES = ("forward", "sideways", "vertical")
IMAGE_AXES = ("across", "vertical")

log = logging.getLogger("doae")


class Named(NamedTuple):
    """A signal, or something that a body is measured against; and the points that it rests on."""

    name: str
    points: Sequence[Point]


def derive_poses(
    recordings: Sequence[Recording], intake: Intake, pieces: Sequence[Piece], options: BodyOptions
) -> Derivation | None:
    """A `Posture` for each body, in place of all the points unless their place is to be kept."""
    scene = find_scene([intake.converted(x) for x in spread_over(recordings)], options)
    if not scene.bodies:
        if options.up or options.keep_place:
            log.warning("No points are taken for a body, so --up and --keep-place do nothing.")
        return None
    columns = {x: name_columns(None, intake.signals, x.channels) for x in scene.points}
    rows, next_rows = _sampled_steps(pieces)
    memory = int(np.clip(SIZE_SECONDS * (intake.rate or USUAL_RATE), 1, MAX_SIZE_FRAMES))
    alone = {
        body: fit_template(_blank(body, scene, columns, memory), rows, next_rows)
        for body in scene.bodies
    }
    ends = {body: _ends(body, stage.template) for body, stage in alone.items()}
    stages = []
    signals = []
    for body, stage in alone.items():
        in_company, of_others = _with_surroundings(stage, body, scene, ends)
        stages.append(in_company)
        signals += _own_signals(stage, body) + of_others

    replaced = [] if options.keep_place else [at for own in columns.values() for at in own]
    facts = {
        "bodies": tuple(body.name for body in scene.bodies),
        "up": scene.up,
        "keep_place": options.keep_place,
        "size": stages[0].usual_size(stages[0].own_points(rows)),
    }
    return Derivation(
        stages=side_by_side([(stage,) for stage in stages]),
        names=tuple(signal.name for signal in signals),
        sources=tuple(tuple(at for x in signal.points for at in columns[x]) for signal in signals),
        replaced=frozenset(replaced),
        resolution=(RESOLUTION,) * len(signals),
        # An animal that vanishes is mostly under another or in a shelter, and has not left.
        hold=memory,
        facts={POSES: facts},
    )


def _sampled_steps(pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """Frames from all over the pieces, and the frames that follow them."""
    step = 1 + sum(len(piece.values) for piece in pieces) // TEMPLATE_FRAMES
    rows = []
    next_rows = []
    for piece in pieces:
        frames = np.arange(0, len(piece.values), step)
        rows.append(piece.values[frames])
        next_rows.append(piece.values[np.minimum(frames + 1, len(piece.values) - 1)])
    return np.concatenate(rows, dtype=np.float64), np.concatenate(next_rows, dtype=np.float64)


def _own_first(body: Body, scene: Scene) -> list[Point]:
    return list(dict.fromkeys([*body.points, *scene.points]))


def _blank(body: Body, scene: Scene, columns: dict[Point, list[int]], memory: int) -> Posture:
    """A stage that knows its columns and links, and nothing of the body's shape yet."""
    by_axis = np.array([columns[point] for point in _own_first(body, scene)]).T
    n_axes = len(by_axis)
    return Posture(
        columns=by_axis[upright_axes(scene.up, n_axes)],
        template=np.zeros((n_axes, len(body.points))),
        weights=np.ones(len(body.points)),
        links=np.array(body.links).T,
        lengths=np.ones(len(body.links)),
        memory=memory,
        turns=n_axes == 3 or scene.up is None,
    )


def _ends(body: Body, template: np.ndarray) -> list[Point]:
    """Its two points that are furthest apart, such as nose and tail."""
    apart = np.linalg.norm(template[:, :, None] - template[:, None], axis=0)
    return [body.points[at] for at in np.unravel_index(apart.argmax(), apart.shape)]


def _axes(stage: Posture) -> tuple[str, ...]:
    return BODY_AXES[: len(stage.template)] if stage.turns else IMAGE_AXES


def _own_signals(stage: Posture, body: Body) -> list[Named]:
    """The stage's first columns."""
    posture = [Named(f"{x.name} {axis}", [x]) for axis in _axes(stage) for x in body.points]
    motions = [*(f"{axis} speed" for axis in _axes(stage)), "speed", "turning"]
    return posture + [Named(f"{body.name} {motion}", body.points) for motion in motions]


def _with_surroundings(
    stage: Posture, body: Body, scene: Scene, ends: dict[Body, list[Point]]
) -> tuple[Posture, list[Named]]:
    """The stage that also measures the other animals and the landmarks, and its further columns."""
    animals = [Named(other.name, other.points) for other in scene.bodies if other != body]
    landmarks = [Named(point.name, [point]) for point in scene.landmarks]
    is_crowd = len(scene.bodies) > MAX_COMPANY
    # Two animals' ends are measured once, by the earlier of the two.
    later = () if is_crowd else scene.bodies[scene.bodies.index(body) + 1 :]
    other_ends = [end for other in later for end in ends[other]]
    position = _own_first(body, scene).index
    stage = replace(
        stage,
        ends=tuple(map(position, ends[body])),
        targets=tuple(tuple(map(position, target.points)) for target in animals + landmarks),
        other_ends=tuple(map(position, other_ends)),
        crowd=len(animals) if is_crowd else 0,
    )

    if is_crowd:
        animals = [Named("nearest", [point for animal in animals for point in animal.points])]
    signals = []
    for name, points in animals + landmarks:
        both = [*body.points, *points]
        signals.append(Named(f"{body.name} near {name}", both))
        signals += [Named(f"{end.name} near {name}", [end, *points]) for end in ends[body]]
        signals += [Named(f"{name} {axis} of {body.name}", both) for axis in _axes(stage)]
    for other in other_ends:
        signals += [Named(f"{end.name} near {other.name}", [end, other]) for end in ends[body]]
    return stage, signals
