"""One run of the labelling page: reading the folder, saying how things stand, and closing."""

import os
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from threading import Timer

from doae.errors import DoaeError
from doae.io.annotations.media import VIDEO_TYPES
from doae.io.folder import LABELS
from doae.io.listing import files_beside
from doae.io.options import Options
from doae.io.text.writer import writing
from doae.labeller.background import Job, progress_of
from doae.labeller.finish import Finisher, FitRequest
from doae.labeller.guide import Guide
from doae.labeller.plan import Plan
from doae.labeller.sheet import Layout
from doae.labeller.sources import Sources
from doae.labeller.videos import find_videos
from doae.labeller.workspace import Json, Workspace
from doae.recordings.labels import find_classes, with_background
from doae.report.palette import colour

# Learning would slow the page as it loads. So it starts with the first signals that are sent, or
# else after this many seconds.
HEAD_START = 2.0


class Session:
    """The folder is read in the background, so that the page can show how far that has got."""

    def __init__(
        self,
        data: str | PathLike[str],
        options: Options = Options(),  # noqa: B008
        output: str | PathLike[str] | None = None,
        videos: Sequence[str] = (),
        plan: Plan = Plan(),  # noqa: B008
    ) -> None:
        """Labels and results go to the folder `output`, if one is given."""
        self.data = Path(data)
        if not self.data.exists():
            raise DoaeError(f"{self.data} does not exist. Give a file or a folder.")
        root = self.data if self.data.is_dir() else self.data.parent
        folder = root if output is None else Path(output)
        self.labels_path = _labels_path(folder, is_output=output is not None)
        # Beside the data and not among it, where predictions would be taken for input.
        name = self.data.resolve().name if self.data.is_dir() else self.data.stem
        results = self.data.resolve().parent / f"{name}-results"
        self.results = results if output is None else folder.absolute()
        self._is_apart = folder.resolve() != root.resolve()
        self._options = options
        self._videos = videos
        self._plan = plan
        self._space: Workspace | None = None
        self._is_closed = False
        self.finisher = Finisher(self._fit_request, lambda: self.space.labels.version)
        self.reading = Job(self._read)
        self.reading.request()

    @property
    def space(self) -> Workspace:
        """It waits until the folder has been read."""
        self.reading.wait()
        if self._space is None:
            raise DoaeError(self.reading.error or "The page has been closed.")
        return self._space

    @cached_property
    def guide(self) -> Guide:
        return Guide(self.space)

    def state(self) -> Json:
        """How things stand. It never waits for the folder or for a model."""
        state = {
            "title": self.data.resolve().name,
            "phase": "failed" if self.reading.error else "reading",
            "error": self.reading.error,
            "labels_path": str(self.labels_path.absolute()),
            "labels_error": None,
            "versions": dict.fromkeys(("labels", "predictions", "states", "score"), 0),
            "classes": [],
            "can_undo": False,
            "can_redo": False,
            "score_is_stale": False,
            "task": self.reading.progress,
            "model": {"status": "none", "message": ""},
            "finish": self.finisher.status(),
            "warnings": [],
        }
        return state | self._state_of(self._space) if self._space else state

    def finish(self) -> None:
        recordings = with_background(self.space.labels.recordings, self._plan.background)
        if len(find_classes(recordings)) < 2:
            raise DoaeError("Label at least two classes before you finish.")
        if not self.finisher.job.is_busy:
            self.finisher.job.request()

    def wait(self) -> None:
        """Until nothing goes on in the background."""
        self.reading.wait()
        if self._space:
            self._space.learning.start()
        while busy := [job for job in self._jobs() if job.is_busy]:
            busy[0].wait()

    def close(self) -> None:
        self._is_closed = True
        self.finisher.stop()
        for job in self._jobs():
            job.stop()

    def _jobs(self) -> list[Job]:
        learning = self._space.learning.jobs if self._space else []
        return [self.reading, *learning, self.finisher.job]

    def _read(self) -> None:
        sources = Sources(self.data, self._options, self.labels_path, self._is_apart)
        videos = find_videos(sources.shown, self.data, self._videos, self.labels_path.parent)
        space = Workspace(sources, videos, self._plan)
        self._space = space
        timer = Timer(HEAD_START, space.learning.start)
        timer.daemon = True
        timer.start()
        if self._is_closed:
            self.close()

    def _fit_request(self) -> FitRequest:
        options = self.space.sources.options
        classifier = self._plan.classifier()
        return FitRequest(self.data, options, classifier, self._plan.search(), self.results)

    def _state_of(self, space: Workspace) -> Json:
        labels, learning = space.labels, space.learning
        labels.refresh()
        failures = [job.error for job in learning.jobs if job.error and job is not learning.refit]
        # The page shows videos, so it need not say that they are no recordings.
        remarks = [x for x in space.sources.remarks if not _is_about_videos(x)]
        tasks = [progress_of(space.open_traces.bars), self.finisher.progress]
        return {
            "phase": "ready",
            "labels_error": labels.error,
            "versions": {
                "labels": labels.version,
                # The order of the signals follows the states until there are predictions.
                "predictions": learning.predictions.version + learning.states.version,
                "states": learning.states.version,
                "score": learning.scores.version,
            },
            "classes": self._classes(space),
            "can_undo": bool(labels.undo_steps),
            "can_redo": bool(labels.redo_steps),
            "task": next(filter(None, tasks), learning.progress),
            "score_is_stale": learning.score_is_stale,
            "model": learning.model_status(),
            "warnings": [*labels.notices, *failures, *space.sources.label_remarks, *remarks],
        }

    def _classes(self, space: Workspace) -> list[Json]:
        labels = space.labels
        names = dict.fromkeys(filter(None, [self._plan.background, *labels.classes]))
        return [
            {"name": name, "colour": colour(at), "count": labels.runs[name]}
            for at, name in enumerate(names)
        ]


def _labels_path(folder: Path, is_output: bool) -> Path:
    """The labels.csv to edit. In an output folder it is made at once, so that it can be named."""
    if is_output:
        if folder.is_file():
            raise DoaeError(f"{folder} is a file. Give -o a folder, for labels.csv and the model.")
        folder.mkdir(parents=True, exist_ok=True)
    found = [file for file in files_beside(folder / LABELS) if file.name.lower() == LABELS]
    path = found[0] if found else folder / LABELS
    if not os.access(folder, os.W_OK) or (found and not os.access(path, os.W_OK)):
        raise DoaeError(f"{path} cannot be written. Keep the labels elsewhere, with -o FOLDER.")
    if is_output and not found:
        with writing(path) as write:
            write(Layout().text([]))
    return path


def _is_about_videos(remark: str) -> bool:
    listed, is_skipped, _ = remark.partition(", since doae reads no files of that kind")
    return bool(is_skipped) and any(suffix in listed.lower() for suffix in VIDEO_TYPES)
