"""Writing recordings with their gaps filled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.files import check_output, replacing
from doae.io.folder import LABELS
from doae.io.options import Options
from doae.io.output import check_format, is_parquet, write_tables
from doae.io.rewrite import Filling, filled_text
from doae.io.text.writer import writing
from doae.model.model import Model
from doae.parallel import batches, in_threads
from doae.progress import track
from doae.recordings.recording import Recording

# Files are filled side by side, up to about this many values at a time, which bounds memory.
BATCH_VALUES = 2**22


def write_imputed(
    model: Model,
    recordings: Sequence[Recording],
    data: Path,
    output: Path | None,
    options: Options,
    inputs: Sequence[Path],
) -> int:
    """One file for a file, and a folder for a folder. Gives the number of values filled."""
    fault_model = model.fault_model
    root = data if data.is_dir() else data.parent
    files = defaultdict(list)
    for recording in recordings:
        files[recording.source.file].append(recording)
    targets = _targets(files, data, output)
    for name, target in targets.items():
        if target:
            check_output(target, inputs)
        if target and not (_is_editable(files[name]) and target.suffix == Path(name).suffix):
            check_format(target)

    def write_filled(parts: Sequence[Recording]) -> int:
        name = parts[0].source.file
        fillings = [(part, fault_model.impute(model.intake, part)) for part in parts]
        return _write(root / name, fillings, targets[name], options)

    sizes = [sum(len(part) * len(part.channels) for part in parts) for parts in files.values()]
    count = 0
    for batch in track(batches(list(files.values()), sizes, BATCH_VALUES), "Filling"):
        loaded = [[part.loaded() for part in parts] for parts in batch]
        count += sum(in_threads(write_filled, loaded))
    if output and output.is_dir():
        _copy_labels(data, output, inputs)
    return count


def _write(
    original: Path, fillings: Sequence[Filling], target: Path | None, options: Options
) -> int:
    """Write one file's copy, and give the number of values filled."""
    if _is_editable([part for part, _ in fillings]) and not is_parquet(target):
        text, encoding, count = filled_text(original, fillings, options)
        with writing(target, encoding) as write:
            write(text)
        return count
    write_tables([_table(part, new, len(fillings) > 1) for part, new in fillings], target)
    return int(sum(np.isnan(part.values).sum() - np.isnan(new).sum() for part, new in fillings))


def _copy_labels(data: Path, output: Path, inputs: Sequence[Path]) -> None:
    """So that the copy reads as the original does. One that is there already is left alone."""
    for file in inputs:
        if file.name.lower() == LABELS and file.is_relative_to(data):
            target = output / file.relative_to(data)
            if target.parent.is_dir() and not target.exists():
                with replacing(target) as scratch:
                    scratch.write_bytes(file.read_bytes())


def _is_editable(parts: Sequence[Recording]) -> bool:
    """Whether each frame is a known line of a text file, whose other cells can stay as they are."""
    return parts[0].frames.has_lines


def _targets(
    files: Mapping[str, Sequence[Recording]], data: Path, output: Path | None
) -> dict[str, Path | None]:
    """Where each file's copy goes; None for stdout. Any folders are made."""
    if output is None and len(files) > 1:
        raise DoaeError(f"{data} holds several files. Name a folder for their copies with -o.")
    if output is None or not data.is_dir() or (len(files) == 1 and output.suffix):
        return dict.fromkeys(files, output)
    if output.is_file() or output.resolve().is_relative_to(data.resolve()):
        raise DoaeError(f"{output} is a file, or within {data}. Name a new folder for the copies.")
    targets: dict[str, Path | None] = {}
    for name, parts in files.items():
        target = output / (name if _is_editable(parts) or is_parquet(Path(name)) else f"{name}.csv")
        target.parent.mkdir(parents=True, exist_ok=True)
        targets[name] = target
    return targets


def _table(recording: Recording, values: np.ndarray, is_part: bool) -> pd.DataFrame:
    table = pd.DataFrame(values, columns=recording.channels)
    table = table.assign(**dict.fromkeys(recording.silent, 0))
    if recording.rate:
        table.insert(0, "time", recording.stamps(recording.times))
    others = {
        "label": recording.labels,
        "subject": recording.subject,
        "recording": recording.source.part_name if is_part else None,
    }
    return table.assign(**{name: column for name, column in others.items() if column is not None})
