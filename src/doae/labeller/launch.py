"""The labelling page from Python."""

from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from typing import Any

from doae.estimators.base import require
from doae.estimators.frames import FrameClassifier
from doae.io.options import Options
from doae.labeller.plan import Plan
from doae.labeller.server import serve
from doae.labeller.session import Session
from doae.recordings.body_options import BodyOptions


def label(
    path: str | PathLike[str],
    estimator: FrameClassifier | None = None,
    *,
    output: str | PathLike[str] | None = None,
    videos: Sequence[str | PathLike[str]] = (),
    port: int = 0,
    browser: bool = True,
    **options: Any,
) -> None:
    """Open the labelling page on a file or folder, print its address, and serve until interrupted.

    Parameters
    ----------
    path : path
        A recording, or a folder of them.
    estimator : FrameClassifier, optional
        A clone of it is what "Finish" fits. By default it is that of `doae fit`.
    output : path, optional
        A folder for labels.csv and the results, as for data that is read-only.
    videos : sequence of paths
        Files or folders of videos that do not lie beside their recordings, or "RECORDING=FILE".
    port : int, default=0
        0 is any that is free.
    browser : bool, default=True
        Whether to open the address.
    **options
        Those of `doae.read`.
    """
    plan = Plan()
    if estimator is not None:
        require(estimator, FrameClassifier)
        bodies = BodyOptions(*(getattr(estimator, field.name) for field in fields(BodyOptions)))
        plan = Plan(estimator.clone, bodies=bodies, background=estimator.background)
    given = [videos] if isinstance(videos, str | PathLike) else videos
    session = Session(path, Options(**options), output, [str(video) for video in given], plan)
    serve(session, port, browser)
