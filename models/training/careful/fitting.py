"""Trains the careful reader's network on the teacher's answers."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from windvane.models.careful.verdict import NEUTRAL_LOGIT
from windvane.models.scoring.places import Place
from windvane.models.text.words import Indices
from windvane.models.training.careful.network import Network
from windvane.models.training.careful.rows import Rows
from windvane.models.training.device import ON_GPU, half_precision, tensor
from windvane.models.training.recipe import Recipe
from windvane.models.training.tuning import by_depth, fine_tune

_RATE, _HEAD_RATE, _PLACE_RATE = 2.4e-4, 1e-3, 2e-3
_LAYER_DECAY = 0.92
_SMOOTHING = 0.02
_TELLING_WEIGHT = 0.08
_BATCH_PIECES = 12_000 if ON_GPU else 1000
_HIDDEN_NAMES = 0.2


def fit(
    network: Network, rows: Rows, order: Indices, unknown: int, checkpoint: Path, recipe: Recipe
) -> None:
    """Some names become the `unknown` piece, so that none comes to be good or bad in itself."""

    def loss_of(batch: Indices) -> Tensor:
        (ids, places, scorable, telling), present = map(tensor, rows.sequences.padded(batch))
        mentioned = ~(places == Place.NEVER_MENTIONED).any(1, keepdim=True)
        nameless = (torch.rand_like(mentioned, dtype=torch.float32) < _HIDDEN_NAMES) & mentioned
        ids = ids.masked_fill(nameless & (places == Place.MENTION), unknown)
        with half_precision():
            logits, strengths = network(ids, places, present)
        shares = logits.masked_fill(scorable[..., None] == 0, -1e4).softmax(1)
        against, toward = (shares * strengths).sum(1).T
        cases = torch.stack([against, torch.full_like(against, NEUTRAL_LOGIT), toward], 1)
        chances = tensor(rows.chances[batch])
        on_telling = ((shares * telling[..., None]).sum(1) + 0.02).log() * chances[:, ::2]
        drawn = _TELLING_WEIGHT * (telling.any(1) * on_telling.sum(1)).mean()
        return functional.cross_entropy(cases, chances, label_smoothing=_SMOOTHING) - drawn

    head = [*network.piece.parameters(), network.topic.weight, *network.readout.parameters()]
    groups = by_depth(network.layers, _RATE, _LAYER_DECAY)
    groups += [{"params": head, "lr": _HEAD_RATE}, {"params": [network.places], "lr": _PLACE_RATE}]
    batches = rows.sequences.shuffled(order, _BATCH_PIECES, np.random.default_rng(recipe.seed))
    fine_tune(network, groups, batches, loss_of, checkpoint, recipe)
