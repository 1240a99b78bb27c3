"""Print Markdown tables from the results of `peers.py` and `default.py`.

A cell is a mean over draws or seeds, ± their standard deviation; it is blank if there is no result.
"""

import argparse

import numpy as np
import pandas as pd
from protocol import DRAWS, PROBLEMS, RESTS, add_fold_option, print_credits
from results import add_results_option, read_results
from timing import print_table

PEER_NAMES = {
    "minirocket": "MiniRocket",
    "minirocket_balanced": "MiniRocket, balanced",
    "extra_trees": "Extra trees",
    "lightgbm": "LightGBM",
}
# The models that stand beside the best peer. One with no results gets no column.
HEADLINE = {
    "default": "doae",
    "assisted_trees": "Trees with doae's smoother and self-training",
}
ABLATIONS = {
    "no_pretraining": "No pre-training",
    "fixed_alpha": "α fixed at 1",
    "one_eta": "One η for all",
    "no_self_training": "No self-training",
    "quick": "Quick",
}
DELAYS = {"no_delay": "No look-ahead", "unlimited_delay": "No limit"}
BOUT_TOLERANCE = 0.25


def with_best_smoothing(results):
    """A peer's results on one set, each scored at the width that is best over all draws."""
    scores = np.array([[s["macro_f1"] for s in result["smoothings"]] for result in results])
    best = scores.mean(axis=0).argmax()
    return [result | result["smoothings"][best] for result in results]


def load_results(folder, fold):
    """A row for each fit. The best peer's rows are there again, as the model "best_peer"."""
    fits = pd.DataFrame([result for result in read_results(folder) if result["fold"] == fold])
    if fits.empty:
        raise SystemExit(f"{folder} has no results for this split. Run peers.py and default.py.")
    is_peer = fits.model.isin(PEER_NAMES)
    rows = fits[~is_peer].to_dict("records")
    for _, rivals in fits[is_peer].groupby(["set", "labels"]):
        peers = [
            with_best_smoothing(peer.to_dict("records")) for _, peer in rivals.groupby("model")
        ]
        best = max(peers, key=lambda peer: np.mean([row["macro_f1"] for row in peer]))
        rows += [row for peer in peers for row in peer]
        rows += [row | {"model": "best_peer", "peer": PEER_NAMES[row["model"]]} for row in best]
    return pd.DataFrame(rows)


def by_draw(fits, model, measure="macro_f1"):
    """One model's values, as a table of sets by draws."""
    own = fits[fits.model == model]
    return own.pivot(index="set", columns="draw", values=measure).astype(float)


def cell(values, spec=".1f"):
    values = values.dropna()
    if values.empty:
        return ""
    if len(values) == 1:
        return f"{values.mean():{spec}}"
    return f"{values.mean():{spec}} ± {values.std():{spec.lstrip('+')}}"


def column(table, spec=".1f"):
    """A cell for each set, and for the mean over sets of each draw that all of them have."""
    table = table.dropna(how="all")
    cells = {name: cell(draws, spec) for name, draws in table.iterrows()}
    return cells | {"Mean": cell(table.mean(skipna=False), spec)}


def difference(table, baseline):
    """Draw by draw; from a baseline that was fitted once, every seed is taken against that fit."""
    if baseline.shape[1] == 1:
        return table.sub(baseline.iloc[:, 0], axis=0)
    return table - baseline


def print_columns(title, columns, last_rows=("Mean",)):
    """Each column maps a set to its cell."""
    names = [name for name in PROBLEMS if any(name in cells for cells in columns.values())]
    rows = [
        {"Set": name} | {heading: cells.get(name, "") for heading, cells in columns.items()}
        for name in [*names, *last_rows]
    ]
    if names:
        print_table(title, rows)


def present(fits, headings):
    return {model: heading for model, heading in headings.items() if model in set(fits.model)}


def print_accuracy(fits, labels):
    if "best_peer" not in set(fits.model):
        return
    best = by_draw(fits, "best_peer")
    columns = {}
    leads = {}
    for model, heading in present(fits, HEADLINE).items():
        scores = by_draw(fits, model)
        leads[model] = column(difference(scores, best), "+.1f")
        columns[heading] = column(scores) | {"Mean lead": leads[model]["Mean"]}
    columns["Best peer"] = column(best)
    columns["Which"] = fits[fits.model == "best_peer"].groupby("set").peer.first().to_dict()
    if "default" in leads:
        columns["doae's lead"] = leads["default"]
    print_columns(f"Macro-F1, %, with {labels} labels", columns, ["Mean", "Mean lead"])


def print_peers(fits, labels):
    peers = present(fits, PEER_NAMES)
    columns = {heading: column(by_draw(fits, model)) for model, heading in peers.items()}
    print_columns(f"Each peer's macro-F1, %, at its best smoothing, with {labels} labels", columns)


def print_changes(fits, title, variants):
    """Each variant against the default on the same draws, which cancels most of their spread."""
    variants = present(fits, variants)
    if not variants or "default" not in set(fits.model):
        return
    default = by_draw(fits, "default")
    columns = {"doae": column(default)}
    for model, heading in variants.items():
        columns[heading] = column(difference(by_draw(fits, model), default), "+.1f")
    print_columns(title, columns)


def print_measures(fits, title, measures):
    """`measures` maps a heading to a field of the results, and its format."""
    columns = {
        heading: column(by_draw(fits, "default", field), spec)
        for heading, (field, spec) in measures.items()
    }
    print_columns(title, columns)


def close_classes(fit):
    """The percentage of the true classes whose bouts, as a user sees them, are near in number."""
    close = [
        abs(fit.shown_bouts[label] - count) <= BOUT_TOLERANCE * count
        for label, count in fit.true_bouts.items()
        if count > 0
    ]
    return 100 * np.mean(close)


def print_behaviour(fits, labels):
    """Bouts, confidence, delay and reordering, for the default."""
    fits = fits[fits.model == "default"]
    if fits.empty:
        return
    true_bouts = fits.true_bouts.map(lambda counts: sum(counts.values()))
    fits = fits.assign(
        close_classes=fits.apply(close_classes, axis=1),
        bout_ratio=fits.shown_bouts.map(lambda counts: sum(counts.values())) / true_bouts,
        unknown_percent=100 * fits.unknown_share,
    )
    bouts = {
        f"Classes within {BOUT_TOLERANCE:.0%}, %": ("close_classes", ".0f"),
        "Bouts for each true one": ("bout_ratio", ".2f"),
        "Event F1, %": ("event_f1", ".1f"),
    }
    print_measures(fits, f"Bouts in labelled time, `unknown` included, with {labels} labels", bouts)
    confidence = {
        "Calibration error": ("calibration_error", ".3f"),
        "Unknown, %": ("unknown_percent", ".1f"),
        "Delay, s": ("delay_seconds", ".2f"),
    }
    print_measures(fits, f"Confidence and look-ahead, with {labels} labels", confidence)
    scripted = fits[fits.set.isin(RESTS)]
    if not scripted.empty:
        scripted = scripted.assign(cost=scripted.macro_f1 - scripted.reordered_macro_f1)
        reordering = {"Macro-F1, %": ("reordered_macro_f1", ".1f"), "Cost": ("cost", ".1f")}
        print_measures(scripted, f"Reordered test recordings, with {labels} labels", reordering)


def print_shortfalls(fits):
    """Name the cells that rest on fewer draws than the protocol asks for."""
    shown = fits[fits.model.isin([*HEADLINE, *ABLATIONS, *DELAYS, *PEER_NAMES])]
    counts = shown[shown.labels == "few"].groupby(["model", "set"]).size()
    for (model, name), count in counts[counts < DRAWS].items():
        print(f"\n{model} has {count} of {DRAWS} draws on {name}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_results_option(parser)
    add_fold_option(parser)
    options = parser.parse_args()
    results = load_results(options.results, options.fold)
    for labels in ("few", "all"):
        fits = results[results.labels == labels]
        print_accuracy(fits, labels)
        print_peers(fits, labels)
        print_changes(fits, f"Change in macro-F1 without a part, with {labels} labels", ABLATIONS)
        print_changes(fits, f"Change in macro-F1 by look-ahead, with {labels} labels", DELAYS)
        print_behaviour(fits, labels)
    print_shortfalls(results)
    print_credits([name for name in PROBLEMS if name in set(results.set)])
