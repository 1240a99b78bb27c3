"""Any of the family's table recipes, written as a PyTorch user would for speed."""

from itertools import pairwise

import jax
import torch
from torch import nn
from torch.nn import functional

ACTIVATIONS = {"sigmoid": nn.Sigmoid, "relu": nn.ReLU, "linear": nn.Identity}


def use_device_of_jax():
    """Both sides train on the GPU or neither does, and with TF32 products, as JAX's are."""
    if jax.default_backend() == "gpu":
        torch.set_default_device("cuda")
        torch.set_float32_matmul_precision("high")


def dense(widths, activations):
    pairs = zip(pairwise(widths), activations, strict=True)
    return nn.Sequential(*(x for ends, a in pairs for x in (nn.Linear(*ends), ACTIVATIONS[a]())))


class AutoEncoder(nn.Module):
    def __init__(self, recipe, width):
        super().__init__()
        *lower, top = recipe.hidden
        self.recipe, self.variational = recipe, recipe.variational
        self.encoder = dense([width, *lower, top * (1 + self.variational)], recipe.activations)
        self.decoder = dense([top, *lower[::-1], width], [*recipe.activations[-2::-1], "linear"])

    def forward(self, rows):
        recipe, start, error = self.recipe, rows, 0
        for step in range(1 + recipe.walkback):
            decoded, penalty = self.attempt(start)
            if not step:
                total = penalty
            if recipe.binary:
                error += functional.binary_cross_entropy_with_logits(decoded, rows, reduction="sum")
            else:
                error += functional.mse_loss(decoded, rows, reduction="sum") / 2
            if step < recipe.walkback:
                start = draw(decoded.detach().sigmoid())
        return total + error / (len(rows) * (1 + recipe.walkback))

    def attempt(self, seen):
        recipe, penalty = self.recipe, 0
        if recipe.corruption:
            throws = torch.rand_like(seen)
            seen = seen * (throws >= recipe.corruption)
            if recipe.noise == "salt_and_pepper":
                seen = seen + (throws < recipe.corruption / 2)
        code = self.encoder(seen)
        if self.variational:
            mean, log_variance = code.chunk(2, dim=1)
            penalty = (mean**2 + log_variance.exp() - 1 - log_variance).mean(0).sum() / 2
            code = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        if recipe.sparsity_weight:
            mean, target = code.mean(0), recipe.sparsity_target
            costs = target * mean.log() + (1 - target) * (1 - mean).log()
            penalty = penalty - recipe.sparsity_weight * costs.sum()
        if recipe.contraction:
            slopes, sizes = (code * (1 - code)).square(), self.encoder[0].weight.square().sum(1)
            penalty = penalty + recipe.contraction * slopes.mean(0) @ sizes
        if recipe.hidden_noise:
            code = code + recipe.hidden_noise * torch.randn_like(code)
        return self.decoder(code), penalty


class Machine(nn.Module):
    """A binary RBM with persistent chains. It sets its own gradients, which beats autograd."""

    def __init__(self, recipe, width):
        super().__init__()
        self.up = nn.Linear(width, recipe.hidden[0])
        self.bias = nn.Parameter(torch.zeros(width))
        self.chain = torch.zeros(recipe.batch_size, width)
        self.chain_hidden = torch.zeros(recipe.batch_size, recipe.hidden[0])

    @torch.no_grad()
    def forward(self, rows):
        down = torch.addmm(self.bias, draw(self.chain_hidden), self.up.weight)
        self.chain = draw(down.sigmoid())
        hidden, self.chain_hidden = self.up(rows).sigmoid(), self.up(self.chain).sigmoid()
        self.up.weight.grad = (self.chain_hidden.T @ self.chain - hidden.T @ rows) / len(rows)
        self.up.bias.grad = (self.chain_hidden - hidden).mean(0)
        self.bias.grad = (self.chain - rows).mean(0)


class Classifier(nn.Module):
    def __init__(self, recipe, width, n_classes):
        super().__init__()
        self.layers = dense([width, *recipe.hidden, n_classes], [*recipe.activations, "linear"])

    def forward(self, rows, labels):
        return functional.cross_entropy(self.layers(rows), labels)


def draw(chances):
    return (torch.rand_like(chances) < chances).float()


def trainer(recipe, rows, labels, compiled):
    """A function that runs the recipe's epochs."""
    tensors = [torch.tensor(x) for x in (rows, labels) if x is not None]
    if labels is not None:
        model = Classifier(recipe, rows.shape[1], labels.max() + 1)
    else:
        model = (Machine if recipe.is_boltzmann else AutoEncoder)(recipe, rows.shape[1])
    options = {"lr": recipe.learning_rate, "weight_decay": recipe.weight_decay, "fused": True}
    optimiser = torch.optim.Adam(model.parameters(), **options)
    torch.compiler.reset()
    cost = torch.compile(model, dynamic=False) if compiled else model

    def train():
        for _ in range(recipe.epochs):
            for batch in torch.randperm(len(rows)).view(-1, recipe.batch_size):
                optimiser.zero_grad()
                value = cost(*(tensor.index_select(0, batch) for tensor in tensors))
                if value is not None:
                    value.backward()
                optimiser.step()
        next(model.parameters()).cpu()  # Waits for a GPU.

    return train
