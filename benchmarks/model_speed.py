"""The default model's speed beside MiniRocket's."""

from default_model import fit
from peers import WindowPeer, minirocket
from timing import median_seconds


def beside_minirocket(train, test, window):
    peer = WindowPeer(minirocket(quick=True), window).fit(train, few=False)
    model = fit(train)
    peer.window_scores(test[:1])  # Warm Numba up.
    seconds = median_seconds(
        {
            "fit": lambda: fit(train),
            "peer fit": lambda: peer.fit(train, few=False),
            "label": lambda: model.predict(test),
            "peer label": lambda: peer.window_scores(test),
        }
    )
    return {
        "Fit, s": seconds["fit"],
        "MiniRocket's, s": seconds["peer fit"],
        "Lead in fitting": f"{seconds['peer fit'] / seconds['fit']:.1f}x",
        "1000 frames/s": round(sum(map(len, test)) / seconds["label"] / 1e3),
        "MiniRocket's": round(sum(map(len, test)) / seconds["peer label"] / 1e3),
        "Lead in labelling": f"{seconds['peer label'] / seconds['label']:.1f}x",
    }
