"""Trains a network of `Tagger`'s shape, on labelled sentences and on the teacher's guesses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from windvane.models.arrays import Arrays
from windvane.models.holders.tagger import DILATIONS, SUFFIXES, Floats, windows
from windvane.models.holders.training.labels import Labelled
from windvane.models.holders.training.lessons import Learner, batches, teach
from windvane.models.text.words import Flags, Indices

_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.1
_DROPOUT = 0.12
_HIDDEN_WORDS, _HIDDEN_NAMES = 0.08, 0.35
"""Shares of words shown as unknown. Names are hidden often, or it would learn who spoke in 2016."""
_REVIEWS_AN_EPOCH = 0.2
_LEARNT_FROM = 8
"""A word that is met less often has only its pretrained vector."""


@dataclass(frozen=True)
class Inputs:
    """The table ends in the endings' rows, the unknown word's, and one for each of `vectors`."""

    rows: Indices
    """Of the table, for each token: its word, its ending, and any others."""
    unknown: int
    vectors: Floats


def fit_student(labelled: Labelled, inputs: Inputs, width: int, epochs: int, seed: int) -> Arrays:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    student = _Student(labelled.tokens.capitalised, inputs, width, random)
    optimiser = torch.optim.AdamW(
        student.parameters(), _LEARNING_RATE, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    teach(student, optimiser, labelled, list(_lessons(labelled, epochs, random)))
    with torch.no_grad():
        arrays = dict(student.named_parameters(), table=student.embed(np.arange(student.size)))
        del arrays["projection"], arrays["learnt"]
        return {name: value.half().numpy() for name, value in arrays.items()}


def _lessons(labelled: Labelled, epochs: int, random: np.random.Generator) -> Iterator[Indices]:
    reviews = np.setdiff1d(labelled.reviews, labelled.doubtful)
    for _ in range(epochs):
        some = reviews[random.random(len(reviews)) < _REVIEWS_AN_EPOCH]
        sentences = [labelled.articles, labelled.made_up, labelled.unlabelled, some]
        yield from batches(labelled, random.permutation(np.concatenate(sentences)))


class _Student(Learner):
    """`Tagger`'s arithmetic, with gradients and dropout."""

    def __init__(
        self, capitalised: Flags, inputs: Inputs, width: int, random: np.random.Generator
    ) -> None:
        super().__init__(width)
        self._capitalised, self._inputs, self._random = capitalised, inputs, random
        first_word, layers = inputs.unknown + 1, len(DILATIONS)
        self.size = first_word + len(inputs.vectors)
        self._vectors = functional.pad(torch.from_numpy(inputs.vectors), (0, 0, first_word, 0))
        own = np.bincount(inputs.rows[0], minlength=self.size) >= _LEARNT_FROM
        own[:first_word] = True
        self._places = torch.from_numpy(np.where(own, own.cumsum() - 1, own.sum()))
        self._masks = ((torch.rand(2**21) > _DROPOUT) / (1 - _DROPOUT)).bfloat16()

        self.learnt = torch.nn.Parameter(torch.randn(own.sum() + 1, width) * 0.1)
        self.learnt.data[first_word:] = 0
        self.projection = torch.nn.Parameter(torch.randn(inputs.vectors.shape[1], width) * 0.015)
        scale = 0.45 / (3 * width) ** 0.5
        self.kernels = torch.nn.Parameter(torch.randn(layers, 3 * width, width) * scale)
        self.biases = torch.nn.Parameter(torch.zeros(layers, width))

    def embed(self, rows: Indices) -> torch.Tensor:
        return self._learnt(rows) + self._vectors[rows] @ self.projection

    def forward(self, chosen: Indices, bounds: Indices) -> torch.Tensor:
        rows = self._partly_hidden(chosen, bounds)
        state = self._dropped((self.embed(rows[0]) + self._learnt(rows[1:]).sum(0)).bfloat16())
        neighbours = windows(bounds)
        layers = zip(DILATIONS, self.kernels.bfloat16(), self.biases.bfloat16(), strict=True)
        for step, kernel, bias in layers:
            padded = functional.pad(state, (0, 0, 0, 1))
            seen = padded.index_select(0, torch.from_numpy(neighbours[step].ravel() % len(padded)))
            state = state + self._dropped(bias.addmm(seen.view(len(state), -1), kernel).relu())
        return self.outputs(state)

    def _learnt(self, rows: Indices) -> torch.Tensor:
        return self.learnt.index_select(0, self._places[rows.ravel()]).view(*rows.shape, -1)

    def _dropped(self, values: torch.Tensor) -> torch.Tensor:
        """A slice of masks that were drawn once costs far less than drawing them."""
        first = int(self._random.integers(len(self._masks) - values.numel()))
        return values * self._masks[first : first + values.numel()].view(values.shape)

    def _partly_hidden(self, chosen: Indices, bounds: Indices) -> Indices:
        random, unknown = self._random, self._inputs.unknown
        rows, name = self._inputs.rows[:, chosen], self._capitalised[chosen]
        name[bounds[:-1]] &= random.random(len(bounds) - 1) < 0.3
        hidden = random.random(len(chosen)) < np.where(name, _HIDDEN_NAMES, _HIDDEN_WORDS)
        rows[0, hidden] = unknown
        renamed = hidden & name & (random.random(len(chosen)) < 0.5)
        rows[1, renamed] = unknown - 1 - random.integers(SUFFIXES, size=renamed.sum())
        return rows
