"""One sparse auto-encoder layer, trained by doae and by PyTorch, in one run."""

import time

import jax
import numpy as np
import torch
from timing import matrix_rate, median_seconds, print_table
from torch.nn.functional import linear
from torch_twin import use_device_of_jax

from doae.methods.dense.costs import Context, Reconstruction
from doae.methods.dense.layers import Layer, Network
from doae.methods.dense.memory import wire
from doae.methods.training import loop

SIZES = ((62, 5, 100), (45, 25, 256))  # Signals, lags, hidden units.
BATCH, WINDOWS = 256, 2**16
DECAY, TARGET, BETA, RATE = 1e-4, 0.1, 0.1, 1e-3


def doae_trainer(frames, order, layer):
    width = frames.shape[1]
    cost = Reconstruction(Network((width,), (order,), ("sigmoid",)))
    hyperparameters = {"weight_decay": DECAY, "sparsity_target": TARGET, "sparsity_weight": BETA}
    alpha = np.ones(width * order, dtype=np.float32)
    context = Context([wire(np.full(width, order), len(alpha))], alpha, hyperparameters)
    data, rows = loop.pack([frames], order - 1)
    state = [[layer], loop.start_optimiser([layer])]
    rng = np.random.default_rng(0)

    def epoch():
        windows = loop.Windows(rng.permutation(rows), np.zeros_like(rows))
        *state[:], report = loop.run_epoch(cost, *state, context, data, windows, BATCH, RATE)
        return sum(report.terms.values())

    return epoch


def torch_trainer(frames, order, layer, compiled):
    """PyTorch gets every window ready in memory, which doae does without."""
    signals, lags, _ = wire(np.full(frames.shape[1], order), len(layer.decoder))
    windows = torch.tensor(frames[(np.arange(len(frames))[:, None] - lags).clip(0), signals])
    weights = [torch.tensor(array, requires_grad=True) for array in layer[:4]]
    encoder, hidden_bias, decoder, visible_bias = weights
    alpha = torch.ones(len(signals))
    # Weight decay inside the fused step has the same gradient as the term, and is quicker.
    groups = [{"params": weights[::2], "weight_decay": DECAY}, {"params": weights[1::2]}]
    optimiser = torch.optim.Adam(groups, lr=RATE, fused=True)

    def cost(visible):
        codes = torch.sigmoid(linear(visible, encoder, hidden_bias))
        residuals = 0.5 * (linear(codes, decoder, visible_bias) - visible).square().mean(0)
        mean = codes.mean(0)
        sparsity = TARGET * (TARGET / mean).log() + (1 - TARGET) * ((1 - TARGET) / (1 - mean)).log()
        return alpha @ residuals + BETA * sparsity.sum()

    cost = torch.compile(cost, dynamic=False) if compiled else cost

    def epoch():
        total = 0
        for rows in torch.randperm(len(windows)).view(-1, BATCH):
            optimiser.zero_grad()
            value = cost(windows.index_select(0, rows))
            value.backward()
            optimiser.step()
            total += value.detach()
        return float(total) * BATCH / len(windows)

    return epoch


def measure(width, order, hidden):
    rng = np.random.default_rng(0)
    frames = rng.standard_normal((WINDOWS, width), dtype=np.float32)
    visible = width * order
    encoder = rng.standard_normal((hidden, visible), dtype=np.float32) / visible**0.5
    biases = np.zeros(hidden, np.float32), np.zeros(visible, np.float32)
    layer = Layer(encoder, biases[0], encoder.T.copy(), biases[1])
    trainers = {
        "doae": doae_trainer(frames, order, layer),
        "PyTorch eager": torch_trainer(frames, order, layer, compiled=False),
        "torch.compile": torch_trainer(frames, order, layer, compiled=True),
    }
    first = {}
    for name, epoch in trainers.items():
        start = time.perf_counter()
        cost = epoch()
        first[name] = time.perf_counter() - start, cost
    seconds, limit = median_seconds(trainers), matrix_rate()
    # Two products forward and three back; the input needs no gradient.
    flops = 5 * 2 * visible * hidden * WINDOWS
    return [
        {
            "Layer": f"{visible} x {hidden}",
            "Trainer": name,
            "1000 windows/s": WINDOWS / taken / 1e3,
            "doae's lead": f"{taken / seconds['doae']:.2f}x",
            "Limit, GFLOP/s": round(limit),
            "% of limit": 100 * flops / taken / 1e9 / limit,
            "Compile, s": max(first[name][0] - taken, 0.0),
            "First cost": first[name][1],
        }
        for name, taken in seconds.items()
    ]


if __name__ == "__main__":
    use_device_of_jax()
    rows = [row for size in SIZES for row in measure(*size)]
    print_table(f"Training on {jax.default_backend()}", rows)
