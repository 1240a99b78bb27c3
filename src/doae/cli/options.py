"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A file made by doae fit.")]
CsvPath = Annotated[
    Path | None, Option("--output", "-o", help="A .csv, .csv.gz or .parquet file; else stdout.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Background = Annotated[
    str | None,
    Option(metavar="NAME", help="Make the unlabelled time of annotated recordings this class."),
]
MinConfidence = Annotated[
    float | None, Option(min=0, max=1, help="Call frames below this unknown; 0 labels every frame.")
]
MaxDelay = Annotated[
    str | None,
    Option(
        metavar="SECONDS",
        help="How far a label may look ahead, 0 to inf; else as far as accuracy needs.",
    ),
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
