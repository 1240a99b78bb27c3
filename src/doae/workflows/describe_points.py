"""What `doae inspect` says of points."""

from collections import defaultdict
from collections.abc import Sequence

from doae.recordings.body_options import BodyOptions
from doae.recordings.odd_files import listed
from doae.recordings.points import Point
from doae.recordings.recording import Recording
from doae.recordings.scene import Scene, find_scene
from doae.recordings.triads import named_triads


def point_remarks(recordings: Sequence[Recording], options: BodyOptions) -> list[str]:
    """What a fit would take for bodies, for each set of channels among the recordings."""
    alike = defaultdict(list)
    for recording in recordings:
        alike[frozenset(recording.channels + recording.silent)].append(recording)
    remarks = [line for own in alike.values() for line in _lines(find_scene(own, options), options)]
    return list(dict.fromkeys(remarks))


def _lines(scene: Scene, options: BodyOptions) -> list[str]:
    lines = [f"Points of {body.name}: {_names(body.points)}." for body in scene.bodies]
    if scene.landmarks:
        lines.append(f"Landmarks, measured from each body: {_names(scene.landmarks)}.")
    if scene.bodies:
        lines.append(_view(scene, options))
        lines.append("A body is learned in its own frame and size. --points none keeps it raw.")
    doubtful = [point for point in scene.doubtful if not named_triads(point.channels)]
    if doubtful:
        lines.append(
            f"Named like points, but left raw, since they do not keep their distances like a "
            f"body: {_names(doubtful)}. --points all prepares them."
        )
    return lines


def _view(scene: Scene, options: BodyOptions) -> str:
    if scene.up is None:
        return "The view is taken to be from above or below. For a video from the side, --up -y."
    if options.up:
        return f"Up is {scene.up}, as given."
    return f"Up is taken to be {scene.up}. If it is not, give --up."


def _names(points: Sequence[Point]) -> str:
    return listed([point.name for point in points])
