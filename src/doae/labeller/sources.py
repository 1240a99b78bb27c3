"""Reading a folder once, and its labels as often as labels.csv changes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.attach import LabelFile, attach_labels
from doae.io.annotations.entry import Entry
from doae.io.annotations.matching import Matcher
from doae.io.annotations.placing import Placed, place_entries
from doae.io.annotations.reading import read_entries
from doae.io.annotations.relabelling import Relabel
from doae.io.folder import read_all
from doae.io.options import Options
from doae.io.text.time_units import duration
from doae.labeller.sheet import Layout, Row, read_sheet
from doae.recordings.details import Source
from doae.recordings.labels import labels_and_answers
from doae.recordings.recording import Recording


class Table(NamedTuple):
    """A labels.csv, with what each row is about."""

    layout: Layout
    rows: list[Row]
    is_plain: bool = True


class Sources:
    """The recordings, and all that labels them. Of that, only the file at `path` is ever edited.

    --from and --to may cut the recordings that are shown, but labels.csv speaks of whole ones.
    """

    def __init__(self, data: Path, options: Options, path: Path, is_named: bool) -> None:
        """`is_named` says that `path` is not found with the data, and is given like --labels."""
        self.path = path
        self.options = with_labels(options, path) if is_named else options
        self.is_complete = data.is_dir()
        """Whether all that labels.csv may speak of has been read."""
        self.shown, remarks = read_all(data, self.options, self._attach_at_first)
        self.remarks = [remark for remark in remarks if remark not in self.label_remarks]
        """On the recordings. Those on their labels are `label_remarks`."""
        by_name = {recording.name: at for at, recording in enumerate(self._unlabelled)}
        self._positions = [by_name[recording.name] for recording in self.shown]
        self.wholes = [self._first_labelled[at] for at in self._positions]
        """As they were at first."""
        self.skipped = [
            0 if len(part) == len(whole) else int(whole.frames_at(np.array(part.extent))[0])
            for part, whole in zip(self.shown, self.wholes, strict=True)
        ]
        """How many frames of each come before those that are shown."""

    def attach(self, content: bytes) -> list[Recording]:
        """The whole recordings, with the labels that any command would now read."""
        labelled = self._attached(content)
        return [labelled[at] for at in self._positions]

    def table(self, content: bytes) -> Table:
        if not content.strip():
            return Table(Layout(), [])
        entries = read_entries(self.path, self.options).entries
        layout, cells, is_plain = read_sheet(self.path, content, entries, self.options)
        is_lone = self.is_complete and len({entry.hints[:1] for entry in entries}) == 1
        numbers = {at: number for number, at in enumerate(self._positions)}
        rows = {line: [Row(own)] for line, own in cells.items()}
        for entry in entries:
            found = self._matcher.find(entry, is_lone)
            about = frozenset(numbers[at] for at in found if at in numbers)
            row = Row(cells.get(entry.line, {}), entry, about)
            # In some layouts, one line gives several entries.
            rows[entry.line] = [*(x for x in rows.get(entry.line, []) if x.entry), row]
        return Table(layout, [row for own in rows.values() for row in own], is_plain)

    def place(self, recording: Recording, entries: Sequence[Entry]) -> Placed:
        offset = duration(self.options.label_offset, "The label offset")
        return place_entries(recording, entries, offset, bool(self.options.timezone))

    def as_read(self, label: str) -> str:
        """What the options that merge, pick and ignore labels make of one."""
        return self._relabel(label)

    def may_label(self, number: int, start: int, stop: int) -> bool:
        """Whether anything but labels.csv may label these frames."""
        recording = self._unlabelled[self._positions[number]]
        if recording.events or len(self._files) > 1:
            return True
        return bool(pd.notna(labels_and_answers(recording).cut(start, stop).values).any())

    def file_cell(self, number: int) -> str:
        """What labels.csv calls a recording: its name, or its path if others end in that name."""
        name = str(self.shown[number].name)
        try:
            self._matcher.find(Entry(Source(str(self.path)), 0, "", {}, name), is_lone=False)
        except DoaeError:
            return (self._root.absolute() / name).as_posix()
        return name

    @cached_property
    def _relabel(self) -> Relabel:
        return Relabel(self.options)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._unlabelled, self._root.absolute(), range(len(self._unlabelled)))

    def _attach_at_first(
        self,
        recordings: Sequence[Recording],
        root: Path,
        files: Sequence[LabelFile],
        options: Options,
    ) -> tuple[list[Recording], list[str]]:
        self._unlabelled = list(recordings)
        self._root = root
        own = [file for file in files if file.path.resolve() == self.path.resolve()]
        self._own = own[-1] if own else LabelFile(self.path, root.absolute(), self.is_complete)
        self._files = list(files) if own else [self._own, *files]
        self.first_content = read_if_there(self.path)
        self._first_labelled = self._attached(self.first_content)
        return self._first_labelled, self.label_remarks

    def _attached(self, content: bytes) -> list[Recording]:
        files = [file for file in self._files if content.strip() or file != self._own]
        labelled, self.label_remarks = attach_labels(
            self._unlabelled, self._root, files, self.options
        )
        return labelled


def with_labels(options: Options, path: Path) -> Options:
    """With `path` as the last of --labels, so that it corrects all the others."""
    others = [other for other in options.label_paths if other.resolve() != path.resolve()]
    return replace(options, labels=[*others, path])


def read_if_there(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
