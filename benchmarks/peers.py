"""MiniRocket and extra trees on windows, as people label frames today."""

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from protocol import f1_and_accuracy
from scipy.ndimage import uniform_filter1d
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from doae.recordings.labels import class_numbers, find_classes

MAX_WINDOWS = 8000
SMOOTHING_WINDOWS = (0, 1, 2, 4, 8)


def minirocket(quick=False):
    """With `quick`, one Cholesky solve replaces the search for the ridge penalty."""
    ridge = RidgeClassifier(100, solver="cholesky", copy_X=False)
    return make_pipeline(
        MiniRocket(n_jobs=-1, random_state=0),
        StandardScaler(with_mean=False, copy=False),
        ridge if quick else RidgeClassifierCV(alphas=np.logspace(-3, 3, 10)),
    )


def window_statistics(windows):
    power = np.abs(np.fft.rfft(windows)) ** 2
    octaves = 2 ** np.arange(min(6, int(np.log2(windows.shape[-1] // 2))))
    parts = [
        windows.mean(axis=-1),
        windows.std(axis=-1),
        *np.quantile(windows, [0, 0.25, 0.5, 0.75, 1], axis=-1),
        np.abs(np.diff(windows)).mean(axis=-1),
        np.log1p(np.add.reduceat(power, octaves, axis=-1)).reshape(len(windows), -1),
    ]
    return np.hstack(parts)


def trees():
    return make_pipeline(
        FunctionTransformer(window_statistics),
        ExtraTreesClassifier(300, n_jobs=-1, random_state=0),
    )


PEERS = {"MiniRocket": minirocket, "Trees": trees}


class WindowPeer:
    """A window classifier applied to standardised windows centred on frames."""

    def __init__(self, pipeline, window):
        self.pipeline, self.window = pipeline, window

    def windows(self, recording, centres):
        frames = centres[:, None] + np.arange(self.window) - self.window // 2
        values = recording.values[frames.clip(0, len(recording) - 1)]
        return np.ascontiguousarray(((values - self.mean) / self.deviation).transpose(0, 2, 1))

    def fit(self, recordings, few):
        values = np.concatenate([r.values for r in recordings])
        self.mean, self.deviation = values.mean(axis=0), values.std(axis=0)
        self.classes_ = find_classes(recordings)
        numbers = [class_numbers(r, self.classes_) for r in recordings]
        step = self.window // (8 if few else 2)
        centres = [np.flatnonzero(n[::step] >= 0) * step for n in numbers]
        x = np.concatenate([self.windows(r, c) for r, c in zip(recordings, centres, strict=True)])
        y = np.concatenate([n[c] for n, c in zip(numbers, centres, strict=True)])
        kept = np.random.default_rng(0).permutation(len(y))[:MAX_WINDOWS]
        self.pipeline.fit(x[kept], y[kept])
        return self

    def window_scores(self, recordings):
        """Class scores of one window every quarter window."""
        step = self.window // 4
        windows = [self.windows(r, np.arange(0, len(r), step) + step // 2) for r in recordings]
        score = getattr(self.pipeline, "decision_function", None) or self.pipeline.predict_proba
        return np.split(score(np.concatenate(windows)), np.cumsum([len(w) for w in windows])[:-1])

    def best_scores(self, test):
        """Macro-F1 and accuracy under whichever smoothing suits `test` best."""
        scores = self.window_scores(test)

        def smoothed(windows):
            return [
                uniform_filter1d(s, 4 * windows + 1, axis=0).repeat(self.window // 4, 0)[: len(r)]
                for s, r in zip(scores, test, strict=True)
            ]

        return max(f1_and_accuracy(test, self.classes_, smoothed(n)) for n in SMOOTHING_WINDOWS)
