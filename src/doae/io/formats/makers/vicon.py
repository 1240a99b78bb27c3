"""Vicon Nexus's CSV: sections such as Devices and Trajectories, each at its own rate.

A section has its title, its rate, a row of devices or markers, one of their components, and one
of units. Each row of data begins with the cameras' frame and the sample's place within it.
"""

import re
from collections import Counter
from itertools import accumulate, pairwise

from doae.errors import NotARecording
from doae.io.formats.makers.export import Export
from doae.io.text.dialect import padded
from doae.io.text.numbers import is_number
from doae.recordings.names import distinct
from doae.recordings.recording import Recording

SECTION = re.compile(r'^[" ]*[A-Z][\w ]*[",;\t ]*\n[" ]*\d+([.,]\d+)?[",;\t ]*$', re.MULTILINE)
CLOCKS = ["Frame", "Sub Frame"]


def read_vicon(file: Export) -> list[Recording]:
    starts = [match.start() for match in SECTION.finditer(file.text)]
    sensors = []
    notes = []
    for start, stop in pairwise([*starts, len(file.text)]):
        section = file.section(start, stop)
        try:
            sensors.append(_sensor(section))
        except NotARecording:
            notes.append(f'the section "{section.cells(0)[0]}" has no frames, and is passed over')
    if not sensors:
        raise NotARecording(file.source, "none of its sections has frames")
    names = iter(distinct(name for sensor in sensors for name in sensor.channels))
    renamed = []
    for sensor in sensors:  # Two sections may have a channel of one name.
        new = {old: next(names) for old in sensor.channels}
        units = {new[old]: unit for old, unit in sensor.units.items()}
        renamed.append(sensor.replace(channels=new.values(), units=units))
    return [file.joined(renamed).with_notes(notes)]


def _sensor(section: Export) -> Recording:
    rate = section.positive(section.cells(1)[0], "the rate")
    at = section.find(CLOCKS[0])
    components = section.cells(at)[len(CLOCKS) :]
    groups = section.cells(at - 1)[len(CLOCKS) :]
    names = _names(section.cells(0)[0], padded(groups, len(components)), components)
    units = []
    if at + 1 < len(section.rows) and not is_number(section.cells(at + 1)[0]):
        at += 1
        units = section.cells(at)
    table = section.table([*CLOCKS, *names], at + 1, units)
    frames, places = (section.numbers(table, name) for name in CLOCKS)
    # As in the trial's C3D file, frame 1 is at time 0.
    samples = (frames - 1) * (places.max() + 1) + places
    return section.sensor(table, samples / rate, rate, clocks=CLOCKS)


def _names(title: str, groups: list[str], components: list[str]) -> list[str]:
    """A group is named over its first column only.

    A lone subject's name, before a colon, would keep trials of different people from matching.

    >>> _names("Trajectories", ["Ann:TOE", ""], ["X", "Y"])
    ['TOE X', 'TOE Y']
    >>> _names("Devices", ["Plate 1", "Plate 2", "EMG"], ["Fz", "Fz", "Soleus"])
    ['Plate 1 Fz', 'Plate 2 Fz', 'Soleus']
    """
    groups = list(accumulate(groups, lambda before, group: group or before))
    is_devices = title == "Devices"
    if not is_devices and len({group.partition(":")[0] for group in groups if ":" in group}) == 1:
        groups = [group.split(":", 1)[-1] for group in groups]
    counts = Counter(components)
    return [
        component if is_devices and counts[component] == 1 else f"{group} {component}".strip()
        for group, component in zip(groups, components, strict=False)
    ]
