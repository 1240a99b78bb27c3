"""One self-contained HTML page of text, tables and pictures. It holds no script."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from PIL import Image

from doae.files import replacing
from doae.report.palette import band
from doae.report.timelines import Strip

WIDTH = 10.0  # Of a figure that fills the page, in inches.
DPI = 110  # Of the parts of a figure that are pixels, such as many dots.
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    # Text stays text: the browser draws it, in any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "doae",  # The same figure gives the same bytes.
    "text.parse_math": False,
}


class Table(NamedTuple):
    caption: str
    table: pd.DataFrame


class Shaded(NamedTuple):
    """A square table of percentages, each cell as dark as its number is high."""

    caption: str
    percentages: pd.DataFrame


class Picture(NamedTuple):
    caption: str
    figure: Figure


class Lead(NamedTuple):
    """The one thing to take from a section."""

    lead: str


class Key(NamedTuple):
    """Which band stands for which class."""

    classes: np.ndarray


Block = str | Lead | Table | Shaded | Picture | Key | Strip


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]


@contextmanager
def page_style() -> Iterator[None]:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure((width, height), layout="constrained")


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    templates = Environment(
        loader=PackageLoader("doae", "report"), autoescape=True, trim_blocks=True
    )
    templates.filters |= {
        "svg": _svg,
        "png": _png,
        "cell": _cell,
        "swatch": lambda x: band(np.array([x])),
    }
    with page_style():
        page = templates.get_template("page.html").render(title=title, sections=sections)
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _svg(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None})
    return b64encode(picture.getvalue()).decode()


def _png(pixels: np.ndarray) -> str:
    picture = io.BytesIO()
    Image.fromarray((255 * pixels).astype(np.uint8)).save(picture, "png")
    return b64encode(picture.getvalue()).decode()


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    return f"{value:.2f}" if isinstance(value, float) else str(value)
