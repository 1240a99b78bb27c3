"""The default method's auto-encoder, tried on the jobs of `impute` and `score`.

It is pre-trained as for a classifier. Set its figures beside those of `plant.py --validate`.
"""

import argparse
import logging
from pathlib import Path

import jax
import numpy as np
import plant
from scipy.ndimage import uniform_filter1d
from sklearn.linear_model import RidgeCV
from timing import print_table

import doae
from doae.faults.alarms import FALSE_ALARMS
from doae.faults.detector import POOL_FRAMES
from doae.methods.default.learner import MAX_STEPS
from doae.methods.default.network import UNITS, Network
from doae.methods.default.network_cost import DILATIONS, HIDDEN_ROWS
from doae.methods.default.rows import Copies, LabelledRows
from doae.methods.prepare import prepare
from doae.stages.batch import advance
from doae.stages.stage import through, total_reach

# The last part of the training rows is held out, to set the threshold.
HELD_OUT = 0.2
# A dead channel's decoder learns from this many of each recording's frames.
DECODER_FRAMES = 400
# Inputs are padded to a multiple of this many rows, so that few sizes are compiled.
PADDING = 512


class AutoEncoder:
    def __init__(self, recordings):
        learner = doae.SignalEncoder().learner()
        prepared = prepare(recordings, np.array([]), learner, seed=0)
        data = prepared.data
        encoder = learner.fit_encoder(data, with_context=False).encoder
        self.stages = (prepared.scale, *encoder)
        self.block = total_reach(encoder).stride
        codes = advance(encoder, data.pieces)
        copies = Copies([piece.values for piece in codes])
        self.network = Network(LabelledRows(codes, 1, data.rng), copies, sum(DILATIONS), data.rng)
        self.network.pretrain(MAX_STEPS, learn_alpha=True)

    def code(self, values):
        return through(self.stages, values) * self.network.gain

    def units(self, code):
        padding = ((0, -len(code) % PADDING), (0, 0))
        present = np.pad(np.ones((len(code), 1), np.float32), padding)[None]
        kept = np.ones((len(DILATIONS), 1, 1, UNITS), np.float32)
        inputs = np.pad(code, padding)[None]
        units = encode(self.network.cost, self.network.weights, inputs, present, kept)
        return np.asarray(units)[0, : len(code)]

    def score(self, values):
        """The error of restoring each row while its stretch is hidden, as in pre-training."""
        code = self.code(values)
        weights, bias = jax.device_get(self.network.weights.decoder)
        errors = np.zeros(len(code))
        for turn in range(3):
            hidden = np.arange(len(code)) // HIDDEN_ROWS % 3 == turn
            restored = self.units(code * ~hidden[:, None]) @ weights + bias
            errors[hidden] = ((restored - code) ** 2 @ self.network.context.alpha)[hidden]
        return uniform_filter1d(errors.repeat(self.block)[: len(values)], POOL_FRAMES)

    def without(self, values, channel):
        """The code and the network's units, when this channel is dead."""
        code = self.code(np.where(np.arange(values.shape[1]) == channel, np.nan, values))
        return np.hstack([code, self.units(code)])

    def decoder(self, train, channel):
        """A regression from `without` to the dead channel's frames in that row's block."""
        parts = [x[: min(len(x), DECODER_FRAMES) // self.block * self.block] for x in train]
        rows = np.vstack([self.without(x, channel) for x in parts])
        targets = np.vstack([x[:, channel].reshape(-1, self.block) for x in parts])
        return RidgeCV(np.geomspace(1, 1e4, 5)).fit(rows, targets)


encode = jax.jit(lambda cost, *arguments: cost.encode(*arguments), static_argnums=0)


def dead_channel(data):
    for name in ("daily_sports", "CMU"):
        train, test = plant.standardised(data, name, validate=True)
        model, gaussian = AutoEncoder(train), plant.encoder(train)
        errors = {"The auto-encoder": [], "doae": []}
        for channel in range(0, train[0].values.shape[1], 5):
            decoder = model.decoder([recording.values for recording in train], channel)
            for recording in (whole.cut(0, DECODER_FRAMES) for whole in test[::2]):
                truth = recording.values[:, channel]
                guess = decoder.predict(model.without(recording.values, channel)).ravel()
                errors["The auto-encoder"].append(guess[: len(truth)] - truth)
                holed = recording.values.copy()
                holed[:, channel] = np.nan
                [filled] = gaussian.impute(recording.replace(values=holed))
                errors["doae"].append(filled[:, channel] - truth)
        sizes = {title: f"{np.mean(np.hstack(x) ** 2) ** 0.5:.2f}" for title, x in errors.items()}
        yield {"Set": name} | sizes


def skab(data):
    runs, ratios = plant.skab_runs(data, validate=True), []
    for train, test, _ in runs:
        first, held_out = np.split(train, [round((1 - HELD_OUT) * len(train))])
        model = AutoEncoder([doae.Recording(first)])
        ratios.append(model.score(test) / np.quantile(model.score(held_out), 1 - FALSE_ALARMS))
    found = {f"Threshold × {k}": [x > k for x in ratios] for k in (1, 1.5, 2, 3, 5, 10)}
    return plant.skab_rows(runs, found, validate=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with daily_sports.npz and skab.tar.xz")
    folder = parser.parse_args().data
    logging.getLogger("doae").setLevel("ERROR")
    for table in (dead_channel, skab):
        print_table(table.__name__, list(table(folder)))
