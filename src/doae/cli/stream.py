"""The command that applies a model to lines as they arrive."""

import sys
from itertools import chain, islice
from typing import Annotated, Any

from typer import Option

from doae.cli import source
from doae.cli.app import command
from doae.cli.false_alarms import FalseAlarms, false_alarm_share
from doae.cli.favour import Favour, with_favour
from doae.cli.model_input import open_frame_model
from doae.cli.options import MinConfidence, ModelPath
from doae.cli.predict import MinBout
from doae.errors import DoaeError


@command("stream model.doae < live.csv")
def stream(
    model_path: ModelPath,
    min_confidence: MinConfidence = None,
    min_bout: MinBout = None,
    favour: Favour = None,
    score: Annotated[
        bool, Option("--score", help="Find faults instead: time, score, alarm, blame.")
    ] = False,
    false_alarms: FalseAlarms = None,
    rate: Annotated[float | None, Option(help="Frames a second, if lines have no times.")] = None,
    time_column: source.TimeColumn = None,
    time_unit: source.TimeUnit = None,
    day_first: source.DayFirst = None,
    missing_values: source.MissingValues = None,
    rename: source.Rename = None,
) -> None:
    """Label CSV from stdin as it arrives: time, label, confidence. Or score it for faults."""
    from doae.cli.printing import delay_text, length_text
    from doae.io.live.reader import LiveReader
    from doae.io.options import Options
    from doae.io.text.writer import write_csv
    from doae.wording import percent
    from doae.workflows.alarm_stream import AlarmStream
    from doae.workflows.label_stream import LabelStream
    from doae.workflows.stream import stream_tables
    from doae.workflows.tables import Labeller, min_bout_seconds

    _check_mode(score, false_alarms, min_confidence, min_bout, favour)
    options = Options(
        rate=rate,
        time_column=time_column,
        time_unit=time_unit,
        day_first=day_first,
        missing_values=source.names(missing_values),
        rename=source.pairs("--rename", rename),
    )
    model = open_frame_model(model_path)
    if score:
        live = AlarmStream(model, false_alarm_share(false_alarms), rate=rate)
        notice = f"A score looks up to {length_text(model, live.delay)} ahead, which is its delay."
    elif not model.labels_frames:
        raise DoaeError(
            f"{model_path} was fitted without labels. Label some frames and fit again, "
            "or add --score to find faults."
        )
    else:
        floor = min_bout_seconds(min_bout, "--min-bout")
        model = with_favour(model, favour)
        live = LabelStream(model, Labeller.of(model, min_confidence, floor), rate=rate)
        notice = delay_text(model)
        if floor:
            notice += f"\n--min-bout adds up to {2 * floor:g} s to that."
    lines: Any = sys.stdin.buffer
    frames = LiveReader(model.intake, options).read(lines)
    first = list(islice(frames, 1))  # A wrong header is the only message.
    print(notice, file=sys.stderr)
    write_csv(stream_tables(model, live, chain(first, frames)), None)
    if isinstance(live, AlarmStream):
        print(f"In alarm: {percent(live.share_in_alarm)} of the time.", file=sys.stderr)


def _check_mode(score: bool, false_alarms: float | None, *for_labels: object) -> None:
    if score and any(option is not None for option in for_labels):
        raise DoaeError(
            "--min-confidence, --min-bout and --favour are for labels. Leave them out with --score."
        )
    if not score and false_alarms is not None:
        raise DoaeError("--false-alarms is for alarms. Add --score, or leave it out.")
