"""What each model of the family is known for, on MNIST and on the bundled motion capture."""

import argparse
from pathlib import Path

import numpy as np
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from timing import print_table

import doae
from doae.datasets.cmu import CREDIT
from doae.workflows.demo import read_trials

WIDE = {"hidden": (1000, 1000), "epochs": 40, "learning_rate": 0.002}
WIDE |= {"dropout": 0.2, "input_dropout": 0.2}
STACKS = {
    "sparse, 200-200": {"method": "sparse"},
    "denoising, 1000-1000": {"method": "denoising"} | WIDE,
    "dbn, 500-500": {"method": "dbn"} | WIDE | {"hidden": (500, 500)},
}


class Family:
    def __init__(self, path, validate):
        data = np.load(path)
        self.train, self.test = (
            data[name].reshape(-1, 784).astype(np.float32) / 255 for name in ("x_train", "x_test")
        )
        self.labels, self.answers = data["y_train"], data["y_test"]
        if validate:
            self.train, self.test = np.split(self.train, [50_000])
            self.labels, self.answers = np.split(self.labels, [50_000])

    def encoder(self, **settings):
        return doae.AutoEncoder(**settings, random_state=0).fit(self.train)

    def undercomplete(self):
        pca, linear = PCA(32).fit(self.train), self.encoder(activation="linear")
        angle = np.degrees(subspace_angles(pca.components_.T, linear.components_.T)).max()
        error = np.mean((pca.inverse_transform(pca.transform(self.test)) - self.test) ** 2)
        yield "Linear, 32 units: largest angle to PCA, degrees", f"{angle:.2f}"
        yield "Nonlinear, 32 units: squared error", f"{-self.encoder().score(self.test):.4f}"
        yield "PCA, 32 components: squared error", f"{error:.4f}"

    def sparse(self):
        codes = self.encoder(method="sparse").transform(self.test)
        yield "Sparse, ρ = 0.1: mean activation", f"{codes.mean():.3f}"

    def denoising(self):
        missing = np.random.default_rng(0).random(self.test.shape) < 0.2
        filled = self.encoder(method="denoising").impute(np.where(missing, np.nan, self.test))
        for name, guess in (("Denoising", filled), ("Column mean", self.train.mean(axis=0))):
            error = np.mean((guess - self.test)[missing] ** 2)
            yield f"{name}: squared error on a missing fifth", f"{error:.4f}"

    def variational(self):
        rng = np.random.default_rng(0)
        train, test = (np.float32(rng.random(x.shape) < x) for x in (self.train, self.test))
        model = doae.AutoEncoder(method="variational", random_state=0).fit(train)
        bound = model.score_samples(test).mean()
        yield "Variational: bound on pixels binarised at random, nats", f"{bound:.1f}"

    def rbm(self):
        machines = {
            "RBM": doae.RBM(random_state=0),
            "BernoulliRBM": BernoulliRBM(random_state=0),
            "BernoulliRBM, tuned": BernoulliRBM(learning_rate=0.02, n_iter=20, random_state=0),
        }
        for name, machine in machines.items():
            codes = machine.fit_transform(self.train[:20_000])
            probe = LogisticRegression(max_iter=1000).fit(codes, self.labels[:20_000])
            accuracy = probe.score(machine.transform(self.test), self.answers)
            yield f"{name}, 256 units, 20,000 images: linear accuracy, %", f"{100 * accuracy:.2f}"

    def stacks(self):
        for name, settings in STACKS.items():
            model = doae.StackedClassifier(**settings, random_state=0).fit(self.train, self.labels)
            yield (
                f"Stacked {name}: accuracy, %",
                f"{100 * model.score(self.test, self.answers):.2f}",
            )

    def few(self):
        for name, settings in {
            "no pre-training": {"pretraining": "none"},
            "sparse": {"method": "sparse"},
            "denoising": {},
            "dbn": {"method": "dbn", "hidden": (200, 200)},
        }.items():
            model = doae.StackedClassifier(**settings, random_state=0)
            model.fit(self.train[:1000], self.labels[:1000], unlabelled=self.train[1000:])
            accuracy = model.score(self.test, self.answers)
            yield f"1,000 labels, 200-200, {name}: accuracy, %", f"{100 * accuracy:.1f}"

    def crbm(self):
        walks = [trial for trial in read_trials() if trial.labels[0] == "walk"]
        model = doae.SignalEncoder(method="crbm", hidden=100, epochs=200, random_state=0).fit(walks)
        starts = [walk.cut(0, 60) for walk in walks]
        ends = [sequel.cut(200, 300) for sequel in model.generate(starts, 300)]
        for name, recordings in (("Real walks", walks), ("crbm's last 3 s of 10", ends)):
            periods, amplitudes = np.sort([stride(r) for r in recordings], axis=0).T
            yield f"{name}: stride, s", f"{periods[0]:.2f} to {periods[-1]:.2f}"
            yield f"{name}: hip swing, degrees", f"{amplitudes[0]:.0f} to {amplitudes[-1]:.0f}"


def stride(recording):
    """The period and range of the left hip's swing."""
    swing = recording.values[:, recording.channels.index("lfemur rx")]
    spectrum = np.abs(np.fft.rfft(swing - swing.mean(), 2**14))
    return 2**14 / spectrum.argmax() / recording.rate, np.ptp(swing)


if __name__ == "__main__":
    parts = ("undercomplete", "sparse", "denoising", "variational", "rbm", "stacks", "few", "crbm")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="an .npz of x_train, y_train, x_test and y_test")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--validate", action="store_true", help="spare the test images")
    options = parser.parse_args()
    family = Family(options.mnist, options.validate)
    for part in options.only:
        print_table(part, [{"Measure": x, "Result": y} for x, y in getattr(family, part)()])
    print(f"\nMNIST: LeCun, Cortes, Burges. {CREDIT}")
