"""What is to be fitted in the end, as far as that is known without importing scikit-learn."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from doae.recordings.body_options import BodyOptions

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.workflows.search import Search


def _default_classifier() -> "FrameClassifier":
    """That of `doae fit` with no options."""
    from doae.estimators.frames import FrameClassifier

    return FrameClassifier(random_state=0)


class Plan(NamedTuple):
    """That import takes a second or two, which the first signals must not wait for."""

    classifier: "Callable[[], FrameClassifier]" = _default_classifier
    search: "Callable[[], Search | None]" = lambda: None
    """That which chose the classifier's settings, if one did."""
    bodies: BodyOptions = BodyOptions()
    background: Any = None
