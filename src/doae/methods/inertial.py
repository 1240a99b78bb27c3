"""What a fit keeps of worn devices, and the signals that it derives for any orientation."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from doae.errors import DoaeError
from doae.methods.derivation import Derivation
from doae.model.orientation_check import INERTIAL, WornDevice
from doae.recordings.body_options import BodyOptions
from doae.recordings.gravity import USUAL_RATE, WINDOW_SECONDS, Gravity, sample_windows
from doae.recordings.inertial import Device, find_devices
from doae.recordings.intake import Intake
from doae.recordings.labels import find_classes
from doae.recordings.odd_files import quoted
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.stages.inertial import AlongGravity
from doae.stages.layers import Concat

# The vertical is the mean reading over this many seconds, which is about one stride.
VERTICAL_SECONDS = 1.0
# Without gravity, the reference is the latest movement, which a whole stride would average out.
MOVEMENT_SECONDS = 0.25
# Posture is measured against that of this many seconds past, which is mostly upright. On
# validation subjects 16 s cost several points, and a second, shorter past gained little.
PAST_SECONDS = 120
# Every chunk is computed with that past, so at high rates it is cut short to keep labelling quick.
MAX_PAST_FRAMES = 2**13
# A posture that takes a five-hundredth of the time then shows in several windows.
N_WINDOWS = 4096
# A class is at rest if its usual window moves by less than this share of gravity.
AT_REST = 0.08
# Enough windows of a class for a steady median.
CLASS_WINDOWS = 64

log = logging.getLogger("doae")


def derive_inertial(
    recordings: Sequence[Recording], intake: Intake, pieces: Sequence[Piece], options: BodyOptions
) -> Derivation | None:
    """By default the axes stay as they are, and the model only remembers the devices."""
    segments = [piece.values for piece in pieces]
    devices = find_devices(intake.signals, segments, intake.rate, options, recordings)
    if not devices:
        if options.any_orientation:
            raise DoaeError(
                "--any-orientation needs inertial sensors, and no three channels were taken for "
                "the axes of one. Name them with --inertial, as in --inertial x,y,z."
            )
        return None
    windows = sample_windows(segments, intake.rate, N_WINDOWS)
    facts = {INERTIAL: tuple(WornDevice.of(x, windows, options.any_orientation) for x in devices)}
    if not options.any_orientation:
        return Derivation(facts=facts)

    is_supervised = any(piece.labels.max() >= 0 for piece in pieces)
    if is_supervised and len(resting := _classes_at_rest(recordings, intake, devices)) > 1:
        log.warning(
            "The classes %s are at rest, and --any-orientation cannot tell postures at rest apart. "
            "It goes by the movement that led to them, so expect confident errors where a "
            "recording starts in one or stays long in it, whatever the held-out score. "
            "Merge them with --merge-labels, or mount the sensors alike and leave the option out.",
            quoted(resting),
        )
    names = []
    sources = []
    for device in devices:
        for name, own_sources in _signals(device, intake.signals):
            names.append(name)
            sources.append(own_sources)
    branches = tuple((_stage(device, intake.rate or USUAL_RATE),) for device in devices)
    replaced = frozenset(at for device in devices for triad in device.triads for at in triad)
    return Derivation((Concat(branches),), tuple(names), tuple(sources), replaced, facts=facts)


def _classes_at_rest(
    recordings: Sequence[Recording], intake: Intake, devices: Sequence[Device]
) -> list[str]:
    """Those in which every device that feels gravity is usually still."""
    triads = [device.triads[0] for device in devices if device.feels_gravity]
    if not triads:
        return []
    classes = find_classes(recordings)
    rate = intake.rate or USUAL_RATE
    bouts = defaultdict(list)
    for piece in intake.pieces(recordings, classes):
        for start, stop, number in zip(*find_runs(piece.labels), strict=True):
            # Over a few frames, anything looks still.
            if number >= 0 and stop - start >= max(rate * WINDOW_SECONDS / 2, 2):
                bouts[number].append(piece.values[start:stop])
    resting = []
    for number in sorted(bouts):
        windows = sample_windows(bouts[number], rate, CLASS_WINDOWS)
        movements = [Gravity.of(windows[..., triad]).movement for triad in triads]
        if all(np.sum(movement < AT_REST) > len(movement) / 2 for movement in movements):
            resting.append(str(classes[number]))
    return resting


def _stage(device: Device, rate: float) -> AlongGravity:
    def frames(seconds: float) -> int:
        # Of one frame alone, nothing would lie across the reference.
        return max(round(seconds * rate), 2)

    triads = np.array(device.triads)
    if device.feels_gravity:
        past = min(frames(PAST_SECONDS), MAX_PAST_FRAMES)
        return AlongGravity(triads, frames(VERTICAL_SECONDS), pasts=(past,))
    return AlongGravity(triads, frames(MOVEMENT_SECONDS), pasts=())


def _signals(device: Device, channels: Sequence[str]) -> list[tuple[str, tuple[int, ...]]]:
    """The name and the sources of each of the stage's outputs."""
    first = device.triads[0]
    reference = "gravity" if device.feels_gravity else "movement"
    signals = []
    for triad in device.triads:
        sources = tuple(dict.fromkeys(triad + first))
        name = "/".join(channels[at] for at in triad)
        signals += [(f"{name} {way} {reference}", sources) for way in ("along", "across")]
    if device.feels_gravity:
        name = "/".join(channels[at] for at in first)
        signals.append((f"{name} change of posture", first))
    return signals
