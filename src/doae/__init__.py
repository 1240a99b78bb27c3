"""Label every frame of multichannel sensor recordings, and learn which signals matter."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from doae.errors import DoaeError
    from doae.estimators.frames import FrameClassifier, SignalEncoder
    from doae.estimators.loading import load
    from doae.estimators.recording_classifier import RecordingClassifier
    from doae.estimators.tables import RBM, AutoEncoder, StackedClassifier
    from doae.io.folder import read
    from doae.onnx_export.writing import export
    from doae.progress import show_progress
    from doae.recordings.recording import Recording
    from doae.report.model_report import write_report
    from doae.report.plots import (
        plot_alpha,
        plot_confusion,
        plot_costs,
        plot_features,
        plot_labels,
        plot_timeline,
    )
    from doae.workflows.evaluate import evaluate
    from doae.workflows.search import search
    from doae.workflows.suggest import suggest

__all__ = [
    "RBM",
    "AutoEncoder",
    "DoaeError",
    "FrameClassifier",
    "Recording",
    "RecordingClassifier",
    "SignalEncoder",
    "StackedClassifier",
    "evaluate",
    "export",
    "load",
    "plot_alpha",
    "plot_confusion",
    "plot_costs",
    "plot_features",
    "plot_labels",
    "plot_timeline",
    "read",
    "search",
    "show_progress",
    "suggest",
    "write_report",
]

# Each name is imported on first use, so that `doae --help` answers at once.
_HOMES = {
    "AutoEncoder": "estimators.tables",
    "RBM": "estimators.tables",
    "StackedClassifier": "estimators.tables",
    "DoaeError": "errors",
    "FrameClassifier": "estimators.frames",
    "Recording": "recordings.recording",
    "RecordingClassifier": "estimators.recording_classifier",
    "SignalEncoder": "estimators.frames",
    "evaluate": "workflows.evaluate",
    "export": "onnx_export.writing",
    "load": "estimators.loading",
    "read": "io.folder",
    "search": "workflows.search",
    "show_progress": "progress",
    "suggest": "workflows.suggest",
    "write_report": "report.model_report",
    **{name: "report.plots" for name in __all__ if name.startswith("plot_")},
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'doae' has no attribute {name!r}")
    return getattr(import_module(f"doae.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
