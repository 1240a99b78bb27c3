"""`impute` and `score` beside their baselines: accuracy, then speed."""

import argparse
import logging
import tarfile
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import protocol
from scipy.ndimage import median_filter
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import median_seconds, print_table

import doae
from doae.datasets.cmu import CREDIT
from doae.recordings.intake import Intake
from doae.recordings.resample import interpolated
from doae.workflows.demo import read_trials, split_trials

PEER_ROWS, SKAB_ROWS = 20_000, 400
DRAWS = 5
GAPS = ("1 s, a tenth of the channels", "1 s, all channels", "A whole channel")
# PCA keeps this share of the variance, which did best on the runs for choosing.
PCA_VARIANCE = 0.7


def encoder(train):
    return doae.SignalEncoder(random_state=0).fit(train)


def standardised(data, name, validate):
    """Training and test recordings, without constant channels; CMU's are prepared, at 30 Hz."""
    if name == "CMU":
        parts = split_trials(read_trials(), 0)
        parts = split_trials(parts[0], 1) if validate else parts
    else:
        parts = protocol.split(data, name, 0 if validate else None)
    intake = Intake.of(parts[0])
    train, test = ([intake.segments(r)[0].values.astype(float) for r in part] for part in parts)
    mean, deviation = np.vstack(train).mean(axis=0), np.vstack(train).std(axis=0)
    varies = deviation > 1e-3
    return [
        [doae.Recording((x - mean)[:, varies] / deviation[varies], rate=intake.rate) for x in part]
        for part in (train, test)
    ]


def with_gaps(recording, kind, rng):
    """A gap in every eight seconds, or one dead channel."""
    values, second = recording.values.copy(), round(recording.rate)
    if kind == GAPS[2]:
        values[:, rng.integers(values.shape[1])] = np.nan
    starts = range(second // 2, len(values) - second - 5, 8 * second)
    for start in starts if kind in GAPS[:2] else ():
        start += rng.integers(min(6 * second, len(values) - second - start - 4))
        lost = rng.permutation(values.shape[1])[
            : values.shape[1] // 10 if kind == GAPS[0] else None
        ]
        values[start : start + second, lost] = np.nan
    return recording.replace(values=values)


def some_rows(recordings, count=PEER_ROWS):
    return np.random.default_rng(0).permutation(np.vstack([r.values for r in recordings]))[:count]


def impute(data, validate):
    for name in ("daily_sports", "CMU"):
        train, test = standardised(data, name, validate)
        test *= 10 if name == "CMU" else 1
        model, rows = encoder(train), some_rows(train)
        fillers = {
            "doae": lambda r, model=model: model.impute(r)[0],
            "Interpolation": lambda r: np.nan_to_num(interpolated(r.values)),
        }
        for peer in (KNNImputer(), IterativeImputer(max_iter=5, random_state=0)):
            peer.fit(rows)
            fillers[type(peer).__name__] = lambda r, peer=peer: peer.transform(r.values)
        for kind in GAPS:
            rng = np.random.default_rng(0)
            pairs = [(r.values, with_gaps(r, kind, rng)) for r in test]
            errors = {
                title: np.mean(
                    np.hstack([(fill(r) - x)[np.isnan(r.values)] for x, r in pairs]) ** 2
                )
                ** 0.5
                for title, fill in fillers.items()
            }
            ratio = errors["doae"] / min(list(errors.values())[1:])
            shown = {title: f"{x:.2f}" for title, x in (errors | {"Ratio": ratio}).items()}
            yield {"Set": name, "Missing": kind} | shown


def pca_alarms(train, test):
    """The usual baseline: Hotelling's T² or the residual Q, as medians of five, past its limit."""
    pca = make_pipeline(StandardScaler(), PCA(PCA_VARIANCE)).fit(train)

    def statistics(values):
        codes = pca.transform(values)
        residuals = pca[0].transform(values) - pca[1].inverse_transform(codes)
        return np.column_stack([codes**2 @ (1 / pca[1].explained_variance_), (residuals**2).sum(1)])

    limits = np.quantile(statistics(train), 0.998, axis=0)
    return (median_filter(statistics(test), (5, 1)) > limits).any(axis=1)


def skab_runs(data, validate):
    """Each run's training rows, later rows and their truth. Every other run is for choosing."""
    with tarfile.open(data / "skab.tar.xz") as archive:
        names = sorted(x for x in archive.getnames() if x.endswith(".csv") and "free" not in x)
        runs = [pd.read_csv(archive.extractfile(name), sep=";") for name in names]
    return [
        (*np.split(run.iloc[:, 1:-2].to_numpy(), [SKAB_ROWS]), run.anomaly[SKAB_ROWS:] > 0)
        for run in (runs[::2] if validate else runs)
    ]


def skab_rows(runs, found, validate):
    """`found` has each detector's alarms, run by run."""
    parts = {"All": slice(None), "Chosen on": slice(0, None, 2), "The others": slice(1, None, 2)}
    for title, part in ({"Chosen on": slice(None)} if validate else parts).items():
        truth = np.hstack([run[-1] for run in runs[part]])
        for name, alarms in found.items():
            alarm = np.hstack(alarms[part])
            f1 = 2 * np.sum(alarm & truth) / (alarm.sum() + truth.sum())
            rates = {
                "False alarms, %": 100 * alarm[~truth].mean(),
                "Missed, %": 100 * (~alarm)[truth].mean(),
            }
            yield {"Runs": title, "Detector": name, "F1": f"{f1:.3f}"} | rates


def skab(data, validate):
    runs, found = skab_runs(data, validate), defaultdict(list)
    for train, test, _ in runs:
        found["doae"].append(encoder(train).alarms(test)[0].alarm.to_numpy() > 0)
        found["PCA"].append(pca_alarms(train, test))
        found["Always on"].append(np.ones(len(test), dtype=bool))
    return skab_rows(runs, found, validate)


def blame(data, validate):
    """A shift, noise or a gain in one channel for 100 frames, on held-out time of a steady rig."""
    with tarfile.open(data / "skab.tar.xz") as archive:
        name = next(x for x in archive.getnames() if x.endswith("anomaly-free.csv"))
        rig = pd.read_csv(archive.extractfile(name), sep=";").iloc[:, 1:].assign(constant=14.62)
    blocks = np.array_split(rig.to_numpy(), 20)
    train, test = blocks[validate::2], blocks[not validate :: 2]
    rng, spread = np.random.default_rng(0), np.maximum(np.vstack(train).std(axis=0), 1e-9)
    spread[-1] = 0.1

    def faulty(block, channel, start, frames):
        block, part = block.copy(), slice(start, start + frames)
        shift = rng.choice([-5, 5]) if rng.random() < 0.5 else 3 * rng.standard_normal(frames)
        block[part, channel] += spread[channel] * shift
        return block

    def training_sets():
        """Which channels the faults fall on matters, so they are drawn several times."""
        yield "Clean", train
        for draw in range(1, DRAWS + 1):
            frames = round(0.02 * len(train[0]))
            spoiled = [faulty(x, rng.integers(len(spread)), 200, frames) for x in train]
            yield f"2% faults, draw {draw}", spoiled

    for title, recordings in training_sets():
        model, raised, right = encoder(recordings), [], []
        for block in test:
            for channel in range(len(spread)):
                alarms = model.alarms(faulty(block, channel, 200, 100))[0][200:300]
                raised.append(alarms.alarm.mean())
                right += (alarms.blame[alarms.alarm > 0] == str(channel)).tolist()
        yield {
            "Training data": title,
            "Faulty frames with an alarm, %": 100 * np.mean(raised),
            "Blame right, %": 100 * np.mean(right),
            "False alarms, %": 100 * pd.concat(model.alarms(test)).alarm.mean(),
        }


def speed(data, validate):
    train, test = standardised(data, "daily_sports", validate)
    frames = test[0].replace(values=np.vstack([r.values for r in test + train])[:100_000])
    holed = with_gaps(frames, GAPS[0], np.random.default_rng(0))
    model, rows = encoder(train), some_rows(train, None)
    start = time.perf_counter()
    KNNImputer().fit(rows).transform(holed.values)
    neighbours = time.perf_counter() - start  # Once is slow enough.
    forests = [IsolationForest(n_jobs=jobs, random_state=0).fit(rows) for jobs in (1, -1)]
    seconds = median_seconds(
        {"impute": lambda: model.impute(holed), "score": lambda: model.anomaly_score(frames)}
        | {at: lambda x=x: x.score_samples(frames.values) for at, x in enumerate(forests)}
    )
    peers = {
        "impute": ("KNNImputer", neighbours),
        "score": ("IsolationForest", min(seconds[0], seconds[1])),
    }
    for job, (peer, taken) in peers.items():
        times = {"doae, s": f"{seconds[job]:.2f}", "Peer": peer, "Its s": f"{taken:.2f}"}
        yield {"Job": job} | times | {"Lead": f"{taken / seconds[job]:.1f}x"}


if __name__ == "__main__":
    tables = {table.__name__: table for table in (impute, skab, blame, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with daily_sports.npz and skab.tar.xz")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument("--validate", action="store_true", help="spare the test data")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", ".*Early stopping")
    logging.getLogger("doae").setLevel("ERROR")
    for name in options.only:
        print_table(name, list(tables[name](options.data, options.validate)))
    print(f"\nSKAB: Katser, Kozitsin. daily_sports: Barshan, Altun (UCI). {CREDIT}")
