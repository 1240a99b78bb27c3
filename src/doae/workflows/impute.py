"""Writing recordings with their gaps filled."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.files import check_output
from doae.io.options import Options
from doae.io.rewrite import filled_text
from doae.io.text.writer import write_csv, writing
from doae.model.model import Model
from doae.progress import track
from doae.recordings.recording import Recording


def write_imputed(
    model: Model,
    recordings: Sequence[Recording],
    data: Path,
    output: Path | None,
    options: Options,
    inputs: Sequence[Path],
) -> int:
    """One file for a file, and a folder for a folder. Gives the number of values filled."""
    across, root, files = model.across, data if data.is_dir() else data.parent, defaultdict(list)
    for recording in recordings:
        name = str(recording.name)
        files[name if (root / name).exists() else name.partition("#")[0]].append(recording)
    if output is None and len(files) > 1:
        raise DoaeError(f"{data} holds several files. Name a folder for their copies with -o.")
    targets: dict[str, Path | None] = dict.fromkeys(files, output)
    if output and data.is_dir() and (len(files) > 1 or not output.suffix):
        if output.is_file() or output.resolve().is_relative_to(data.resolve()):
            raise DoaeError(
                f"{output} is a file, or within {data}. Name a new folder for the copies."
            )
        targets = {x: output / (x + ".csv" * (own[0].lines is None)) for x, own in files.items()}
        for target in filter(None, targets.values()):
            target.parent.mkdir(parents=True, exist_ok=True)
    for target in filter(None, targets.values()):
        check_output(target, inputs)
    count = 0
    for name in track(list(files), "Filling"):
        fillings = [(r, across.impute(model.intake, r)) for r in map(Recording.loaded, files[name])]
        if fillings[0][0].lines is None:
            count += sum(int(np.isnan(r.values).sum() - np.isnan(new).sum()) for r, new in fillings)
            write_csv([_table(*x, len(fillings) > 1) for x in fillings], targets[name])
        else:
            text, cells = filled_text(root / name, fillings, options)
            count += cells
            with writing(targets[name]) as file:
                file.write(text)
    return count


def _table(recording: Recording, values: np.ndarray, is_part: bool) -> pd.DataFrame:
    table = pd.DataFrame(values, columns=recording.channels).assign(
        **dict.fromkeys(recording.silent, 0)
    )
    if recording.rate:
        table.insert(0, "time", recording.stamps(recording.times))
    part = str(recording.name).partition("#")[2] if is_part else None
    others = {"label": recording.labels, "subject": recording.subject, "recording": part}
    return table.assign(**{name: x for name, x in others.items() if x is not None})
