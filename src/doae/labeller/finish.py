"""The Finish button: `doae fit` and `doae predict` on the folder as it now is.

They run in a process of their own, which reads the folder afresh. So the page stays quick, and
nothing that it holds can make the model differ from that of the command.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doae.errors import DoaeError
from doae.files import check_page
from doae.io.folder import read_all
from doae.io.options import Options
from doae.io.text.writer import write_csv
from doae.labeller.background import Job, explained
from doae.workflows.tables import Labeller, find_intervals, interval_tables
from doae.written import RECORD, check_unchanged, record_written

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.workflows.search import Search

OUTPUTS = ("model.doae", "model.html", "predicted.csv")
STEPS = ("Reading", "Fitting the full model", "Writing its report", "Predicting")


class FitRequest(NamedTuple):
    data: Path
    options: Options
    classifier: "FrameClassifier"
    search: "Search | None"
    """That which chose the classifier's settings, if one did."""
    folder: Path

    @property
    def outputs(self) -> list[Path]:
        return [self.folder / name for name in OUTPUTS]


class Finisher:
    def __init__(
        self, request: Callable[[], FitRequest], labels_version: Callable[[], int]
    ) -> None:
        self.job = Job(self._run)
        self.progress: dict[str, Any] | None = None
        self._fit_request = request
        self._labels_version = labels_version
        self._process: subprocess.Popen[bytes] | None = None
        self._message = ""
        self._files: list[str] = []
        self._fitted_version = 0

    def status(self) -> dict[str, Any]:
        if self.job.is_busy:
            return {"status": "running", "message": "Fitting the full model.", "files": []}
        if self.job.error:
            return {"status": "failed", "message": self.job.error, "files": []}
        if not self._files:
            return {"status": "idle", "message": "", "files": []}
        message = self._message
        if self._fitted_version != self._labels_version():
            message += " The labels have changed since: finish again to use them."
        return {"status": "done", "message": message, "files": self._files}

    def stop(self) -> None:
        self.job.stop()
        if self._process:
            self._process.terminate()

    def _run(self) -> None:
        self._fitted_version = self._labels_version()
        request = self._fit_request()
        # With -P, no file in the current folder can pass for a module.
        command = [sys.executable, "-P", "-m", __name__]
        lines = []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            self._process = process
            with process.stdin:
                pickle.dump(request, process.stdin)
            for line in (raw.decode().strip() for raw in process.stdout):
                if line in STEPS:
                    self.progress = {"name": line, "fraction": STEPS.index(line) / len(STEPS)}
                else:
                    lines.append(line)
        self.progress = None
        self._message = " ".join(lines)
        if process.returncode:
            raise DoaeError(self._message or "The fit was ended, perhaps for lack of memory.")
        self._files = [str(path) for path in request.outputs]


def finish(request: FitRequest) -> Iterator[str]:
    """Yields the name of each step as it starts, and then what to say of the model."""
    from doae.report.model_report import write_model_report
    from doae.workflows.fit import fit_and_save
    from doae.workflows.statements import unscored

    steps = iter(STEPS)
    yield next(steps)
    model_path, page, predictions = request.outputs
    try:
        request.folder.mkdir(exist_ok=True)
    except OSError as cause:
        raise DoaeError(
            f"{request.folder} could not be made: {cause.strerror}. Run doae fit on the folder."
        ) from cause
    check_page(page, [])
    if any(predictions.resolve().is_relative_to(x.resolve()) for x in request.options.label_paths):
        raise DoaeError(f"{predictions} would be read as labels. Give -o another folder.")
    check_unchanged([predictions], request.folder)
    recordings, _ = read_all(request.data, request.options)
    yield next(steps)
    model, evaluation, failure, _ = fit_and_save(
        request.classifier, recordings, model_path, hold_out=True, origin=request.search
    )
    yield next(steps)
    write_model_report(page, model, recordings, evaluation or failure or "")
    yield next(steps)
    labeller = Labeller.of(model)
    write_csv(interval_tables(labeller, find_intervals(model, labeller, recordings)), predictions)
    record_written([predictions], request.folder / RECORD)
    if evaluation:
        yield from evaluation.warnings
        yield f"With one {evaluation.split} fold held out: {evaluation.summary}"
        yield from filter(None, [evaluation.caveat, unscored(evaluation)])
    else:
        yield f"The model has no score. {failure}"


def _main() -> None:
    """The request comes from the parent's own pipe, and from nowhere else."""
    try:
        for line in finish(pickle.load(sys.stdin.buffer)):
            _tell_parent(line)
    except Exception as error:
        _tell_parent(explained(error))
        sys.exit(1)
    except KeyboardInterrupt:  # Ctrl+C reaches the parent too, which says all that is needed.
        sys.exit(1)


def _tell_parent(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
