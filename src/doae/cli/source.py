"""The argument and options that say where recordings are, and how to read them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from doae.errors import DoaeError
from doae.files import check_output

if TYPE_CHECKING:
    from doae.io.folder import Reading
    from doae.io.options import Options
    from doae.recordings.recording import Recording

log = logging.getLogger("doae")


def _reading(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Reading")


def _labels(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Labels")


TimeColumn = Annotated[str | None, _reading("The name of the time column.")]
TimeUnit = Annotated[str | None, _reading("Its unit: ns, us, ms, s, min, h or days.")]
DayFirst = Annotated[
    bool | None, _reading("How to read dates like 01/02/2024.", "--day-first/--month-first")
]
Timezone = Annotated[
    str | None, _reading("Where local times were taken, as in Europe/Paris.", metavar="ZONE")
]
MissingValues = Annotated[
    list[str] | None, _reading("What else stands for a missing value, as in -1,ERR.", metavar="A,B")
]
Channels = Annotated[list[str] | None, _reading("Keep only these channels.", metavar="A,B")]
Exclude = Annotated[list[str] | None, _reading("Leave out these channels.", metavar="A,B")]
LabelColumn = Annotated[str | None, _labels("The name of the label column, or of a tier.")]
Rename = Annotated[list[str] | None, _reading("Rename a channel.", metavar="OLD=NEW")]


@dataclass
class Source:
    data: Annotated[Path, Argument(metavar="DATA", help="A recording, or a folder of them.")]
    rate: Annotated[
        float | None, _reading("Frames a second, for logs on change and files with no times.")
    ] = None
    max_gap: Annotated[
        str | None, _reading("In a log on change, hold each value this long.", metavar="TIME")
    ] = None
    start: Annotated[
        str | None, _reading("Keep frames from this date or second on.", "--from", metavar="WHEN")
    ] = None
    end: Annotated[str | None, _reading("Keep frames before this.", "--to", metavar="WHEN")] = None
    time_column: TimeColumn = None
    time_unit: TimeUnit = None
    day_first: DayFirst = None
    timezone: Timezone = None
    header_line: Annotated[
        int | None, _reading("The line that names the columns; 0 if none does.", metavar="N")
    ] = None
    missing_values: MissingValues = None
    key_columns: Annotated[
        list[str] | None,
        _reading("In a long table, the columns that name a signal.", metavar="A,B"),
    ] = None
    value_columns: Annotated[
        list[str] | None, _reading("In a long table, the columns of readings.", metavar="A,B")
    ] = None
    subject_column: Annotated[str | None, _reading("The name of the subject column.")] = None
    subject_pattern: Annotated[
        str | None, _reading("A regular expression that finds the subject in a file's path.")
    ] = None
    split_column: Annotated[
        str | None, _reading("Make a recording of each value in this column.")
    ] = None
    join: Annotated[bool, _reading("Join each folder's files on time.", "--join")] = False
    join_pattern: Annotated[
        str | None, _reading("Join the files in whose paths this expression finds the same.")
    ] = None
    channels: Channels = None
    keep_columns: Annotated[
        list[str] | None, _reading("Signals that could pass for clocks or ids.", metavar="A,B")
    ] = None
    exclude: Exclude = None
    rename: Rename = None
    min_likelihood: Annotated[
        float | None, _reading("Points from DeepLabCut or SLEAP are missing below this.")
    ] = None
    labels: Annotated[
        list[Path] | None, _labels("A file or folder of annotations. Later ones correct earlier.")
    ] = None
    label_subject: Annotated[
        str | None, _labels("Whose behaviour to learn, if annotations cover several animals.")
    ] = None
    behaviours: Annotated[
        list[str] | None, _labels("Which to learn, of those that run side by side.", metavar="A,B")
    ] = None
    label_column: LabelColumn = None
    labels_from_folders: Annotated[
        bool, _labels("Label each file by its folder's name.", "--labels-from-folders")
    ] = False
    label_offset: Annotated[str, _labels("Add this to their times.", metavar="TIME")] = "0"
    epoch: Annotated[
        str | None, _labels("How long each label in a list lasts, as in 30s.", metavar="TIME")
    ] = None
    merge_labels: Annotated[
        list[str] | None, _labels("Make one label of several.", metavar="A,B=NEW")
    ] = None
    ignore_labels: Annotated[
        list[str] | None, _labels("Treat these as unlabelled.", metavar="A,B")
    ] = None

    def keep(self, columns: Iterable[str]) -> None:
        """What a model learned from is a signal, whatever it looks like in these files."""
        quoted = ['"' + name.replace('"', '""') + '"' for name in columns]
        self.keep_columns = [*(self.keep_columns or ()), *quoted]

    def inputs(self, *others: Path | None) -> list[Path]:
        from doae.io.folder import input_files

        files = [file for x in self.labels or [None] for file in input_files(self.data, x)]
        return [*files, *filter(None, others)]

    def read(self, output: Path | None = None, *inputs: Path | None) -> "list[Recording]":
        recordings, remarks = self.read_all(output, *inputs)
        for remark in remarks:
            log.warning("%s", remark)
        return recordings

    def read_all(self, output: Path | None, *inputs: Path | None) -> "Reading":
        """What is there, once it is clear that `output` would replace no input."""
        from doae.io.folder import read_all

        if output:
            check_output(output, self.inputs(*inputs))
        return read_all(self.data, self.options())

    def options(self) -> "Options":
        from doae.io.options import LISTS, Options

        merged = pairs("--merge-labels", self.merge_labels)
        options: dict[str, Any] = dict(vars(self))
        options |= {name: names(options[name]) for name in LISTS}
        options["rename"] = pairs("--rename", self.rename)
        options["merge_labels"] = {
            old: new for olds, new in merged.items() for old in names([olds])
        }
        del options["data"]
        return Options(**options)


def names(given: list[str] | None) -> list[str]:
    """From each use of an option, in which commas part names. A name may be quoted."""
    from doae.io.text.dialect import split_rows

    text = "\n".join(given or ())
    return [name for row in split_rows(text, text, ",") for name in row.cells]


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    found = {}
    for text in texts or ():
        old, _, new = map(str.strip, text.rpartition("="))
        if not old or not new:
            raise DoaeError(f'{option} is "{text}". Give OLD=NEW.')
        found[old] = new
    return found
