"""States without labels: doae, not told their number, beside k-means that is told it.

python benchmarks/states.py DATA [--half chosen] [--clap]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from protocol import PROBLEMS, load, print_credits
from rolling import moving_average, rolling_features
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.preprocessing import StandardScaler

import doae

# The defaults were chosen on the first half, and only checked on the second.
SETS = {
    "chosen": ["hapt", "emg_gestures", "ludb_ecg", "utkinect"],
    "checked": ["daily_sports", "sleep_edf_bands", "wrist_stress"],
}
TRIALS = {"chosen": [0, 2, 4, 6, 8], "checked": [1, 3, 5, 7]}
PEER_COMPONENTS = 32
PEER_SMOOTHINGS = (1, 5, 9, 17, 33)


def agreement(measure, recordings, states):
    """Over the labelled frames."""
    labels = pd.factorize(np.concatenate([r.labels for r in recordings]))[0]
    return measure(labels[labels >= 0], np.concatenate(states)[labels >= 0])


def doae_states(recordings, seed):
    unlabelled = [r.replace(labels=None) for r in recordings]
    return doae.StateFinder(random_state=seed).fit_predict(unlabelled)


def doae_scores(measure, recordings, seeds):
    found = [doae_states(recordings, seed) for seed in range(seeds)]
    scores = [agreement(measure, recordings, states) for states in found]
    counts = [len(np.unique(np.concatenate(states))) for states in found]
    return {"doae": np.mean(scores), "spread": np.std(scores), "states": np.mean(counts)}


def count_classes(recordings):
    return pd.Series(np.concatenate([r.labels for r in recordings])).nunique()


def k_means_score(recordings, step):
    """At its best smoothing, which the labels choose."""
    lengths = [len(r) for r in recordings]
    scale = StandardScaler().fit_transform
    standard = np.split(scale(np.vstack([r.values for r in recordings])), np.cumsum(lengths)[:-1])
    parts = [rolling_features(values, step) for values in standard]
    rows = PCA(PEER_COMPONENTS, random_state=0).fit_transform(scale(np.vstack(parts)))
    count = count_classes(recordings)
    votes = np.eye(count)[KMeans(count, n_init=3, random_state=0).fit_predict(rows)]
    votes = np.split(votes, np.cumsum([len(part) for part in parts])[:-1])
    scores = []
    for width in PEER_SMOOTHINGS:
        states = [
            moving_average(own, width).argmax(axis=1).take(np.arange(length) // step, mode="clip")
            for own, length in zip(votes, lengths, strict=True)
        ]
        scores.append(agreement(adjusted_mutual_info_score, recordings, states))
    return max(scores)


def beside_clap(recordings):
    """Each recording alone, after a first run that compiles CLaP."""
    from claspy.state_detection import AgglomerativeCLaPDetection

    models = {
        "CLaP": lambda r: [AgglomerativeCLaPDetection().fit_predict(r.values.astype(float))],
        "doae": lambda r: doae_states([r], 0),
    }
    rows = []
    for number, recording in enumerate([recordings[0], *recordings]):
        row = {"frames": len(recording)}
        for name, model in models.items():
            start = time.perf_counter()
            states = model(recording)
            row[f"{name} seconds"] = time.perf_counter() - start
            row[f"{name} ARI"] = agreement(adjusted_rand_score, [recording], states)
        if number:
            rows.append(row | {"ratio": row["CLaP seconds"] / row["doae seconds"]})
    return pd.DataFrame(rows)


def show(title, rows):
    table = pd.DataFrame(rows).set_index(["half", "name"])
    means = table.groupby("half").mean()
    means.loc["all"] = table.mean()
    print(f"\n{title}\n{table.round(3)}\n{means.round(3)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of .npz files")
    parser.add_argument("--half", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true", help="leave k-means out")
    parser.add_argument("--clap", action="store_true", help="only time doae beside claspy's CLaP")
    options = parser.parse_args()
    trials = load(options.data, "cmu86_states")
    if options.clap:
        recordings = [*trials[:4], load(options.data, "hapt")[0]]
        print(beside_clap(recordings).round(2))
        return

    rows = []
    for half in options.half:
        for number in TRIALS[half]:
            trial = trials[number : number + 1]
            row = {"half": half, "name": number, "classes": count_classes(trial)}
            rows.append(row | doae_scores(adjusted_rand_score, trial, options.seeds))
    show("cmu86_states (CMU subject 86, as cut in Time2State): adjusted Rand index", rows)

    rows = []
    for half in options.half:
        for name in SETS[half]:
            recordings = load(options.data, name)
            row = {"half": half, "name": name, "classes": count_classes(recordings)}
            row |= doae_scores(adjusted_mutual_info_score, recordings, options.seeds)
            if not options.no_peer:
                row["k-means"] = k_means_score(recordings, PROBLEMS[name].step)
            rows.append(row)
    show("Adjusted mutual information", rows)
    print_credits(row["name"] for row in rows)


if __name__ == "__main__":
    main()
