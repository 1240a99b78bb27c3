"""A partitioned table keeps some columns in its folders' names, such as subject=ann."""

from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from doae.io.options import Options
from doae.io.tables.columns import LABEL_NAMES, SUBJECT_NAMES, find_column
from doae.recordings.names import tidy_name
from doae.recordings.recording import Recording

# What Hive, Spark and Arrow call the folder of the rows that have no value.
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def adopt_partitions(recording: Recording, file: Path, options: Options) -> None:
    """Give it the subject and label that the folders of its file name, unless it has its own."""
    folders = takewhile(lambda folder: "=" in folder.name, file.absolute().parents)
    cells = dict(unquote(folder.name).split("=", 1) for folder in folders)
    row = {name: [tidy_name(cell)] for name, cell in cells.items() if cell != NULL_PARTITION}
    if not row:
        return
    subject = find_column(row, options.subject_column, SUBJECT_NAMES)
    if subject and not recording.subject:
        [recording.subject] = row[subject]
    label = find_column(row, options.label_column, LABEL_NAMES)
    if label and not recording.has_labels:
        [recording.labels] = row[label]
