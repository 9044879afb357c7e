"""The trainable twin of `models.fast.network`, and its export to plain arrays."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from windvane.models.arrays import Arrays
from windvane.models.fast.exact import MAX_ACTIVATION
from windvane.models.fast.inputs import BLANK, FLAGS, Inputs, Level, neighbours
from windvane.models.fast.network import (
    CLAUSE_OFFSETS,
    MAX_LOG_ATTENTION,
    MAX_LOG_GAIN,
    TOKEN_OFFSETS,
    WORD_OFFSETS,
    window_rows,
)
from windvane.models.scoring.places import PLACES
from windvane.models.text.tokens import owners
from windvane.models.text.words import Indices
from windvane.models.training.device import DEVICE, tensor
from windvane.models.training.word_table import WordTable

VECTOR_WIDTH = 128
TOKEN_WIDTH = 64
CLAUSE_WIDTH = 64
GAIN_WIDTH = 32
HIDDEN_WIDTH = 128

_VECTOR_DROPOUT, _FEATURE_DROPOUT = 0.05, 0.02
_READOUT_SCALE = 0.03
_STYLE_SCALE = 5
"""A style is one row against five words, and must learn faster to be heard."""


class Reading(NamedTuple):
    scores: Tensor
    """Of each token."""
    star_logits: Tensor
    sureness: Tensor
    """Of each reading's polarity. Only training uses it, and it cannot change the polarity."""
    clauses: Tensor
    """How many each reading has."""
    guesses: Tensor
    """Logits of polarity that bypass the words. They train the layers beneath, and do not ship."""


class Normalised(nn.Module):
    """A linear layer with batch normalisation, which folds into its weights for export."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs, momentum=0.02)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.norm(self.linear(inputs))
        return outputs

    def folded(self) -> tuple[Tensor, Tensor]:
        scale, shift = _affine(self.norm)
        return self.linear.weight.T * scale, shift


class TorchNetwork(nn.Module):
    def __init__(self, table: WordTable) -> None:
        super().__init__()
        self._known = tensor(table.known)
        self._parts, self._shares = tensor(table.parts), tensor(table.shares)

        self.learnt = nn.Embedding(int(table.parts.max()) + 1, VECTOR_WIDTH)
        self.projection = nn.Linear(table.known.shape[1], VECTOR_WIDTH)
        self.hidden = nn.Sequential(
            nn.Linear(table.known.shape[1], HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Linear(HIDDEN_WIDTH, VECTOR_WIDTH),
        )
        self.words = nn.Linear(VECTOR_WIDTH, len(WORD_OFFSETS) * TOKEN_WIDTH, bias=False)
        self.places = nn.Parameter(0.1 * torch.randn(PLACES, TOKEN_WIDTH))
        self.flags = nn.Parameter(0.1 * torch.randn(FLAGS, TOKEN_WIDTH))
        self.subject = nn.Linear(VECTOR_WIDTH, TOKEN_WIDTH, bias=False)
        self.token_norm = nn.BatchNorm1d(TOKEN_WIDTH, momentum=0.02)
        self.context = Normalised(len(TOKEN_OFFSETS) * TOKEN_WIDTH, TOKEN_WIDTH)
        self.readout = nn.Linear(TOKEN_WIDTH, TOKEN_WIDTH, bias=False)
        self.readout_bias = nn.Parameter(0.025 * torch.randn(TOKEN_WIDTH))
        self.clause = Normalised(len(CLAUSE_OFFSETS) * TOKEN_WIDTH, CLAUSE_WIDTH)
        self.attention = nn.Linear(CLAUSE_WIDTH, 1)
        self.document = Normalised(2 * CLAUSE_WIDTH + TOKEN_WIDTH, CLAUSE_WIDTH)
        self.verdict = nn.Linear(CLAUSE_WIDTH, 6)
        self.guess = nn.Linear(CLAUSE_WIDTH, 3)
        self.gain_features = Normalised(2 * CLAUSE_WIDTH, GAIN_WIDTH)
        self.gain = nn.Linear(GAIN_WIDTH, 2)
        self.learnt.weight.data.zero_()
        for layer in (self.subject, self.attention, self.gain):
            layer.weight.data *= 0.2
        self.to(DEVICE)

    def forward(self, inputs: Inputs) -> Reading:
        tokens = self._token_features(inputs)
        clause_bounds = inputs.unit_bounds(Level.CLAUSE)
        clause_of = tensor(owners(clause_bounds))
        clauses = self._dropout(_maxima(tokens, clause_bounds), _FEATURE_DROPOUT)
        readouts = self.readout(clauses - 1) * _READOUT_SCALE + self.readout_bias

        bounds = np.searchsorted(clause_bounds, inputs.bounds)
        clauses = _activate(self.clause(_windows(clauses, bounds, CLAUSE_OFFSETS)))
        attention = self.attention(clauses).clamp(-MAX_LOG_ATTENTION, MAX_LOG_ATTENTION).exp()
        means = run_sums(attention * clauses, bounds) / run_sums(attention, bounds)
        bags = run_sums(tokens, inputs.bounds) / tensor(np.diff(inputs.bounds))[:, None]
        pooled = torch.cat([means, _maxima(clauses, bounds), bags], 1)
        documents = _activate(self.document(self._dropout(pooled, _FEATURE_DROPOUT)))

        in_context = torch.cat([clauses, documents.index_select(0, tensor(owners(bounds)))], 1)
        gains = (MAX_LOG_GAIN * self.gain(_activate(self.gain_features(in_context))).tanh()).exp()
        scores = (tokens * readouts.index_select(0, clause_of)).sum(1)
        scores = scores * torch.where(scores < 0, *gains.index_select(0, clause_of).T)
        verdicts, counts = self.verdict(documents), tensor(np.diff(bounds)).float()
        scores = scores * tensor(inputs.scorable)
        return Reading(scores, verdicts[:, :5], verdicts[:, 5], counts, self.guess(documents))

    def _token_features(self, inputs: Inputs) -> Tensor:
        """As in scoring, the first layer is a sum of rows, of a table for the batch's words."""
        every = np.concatenate([[BLANK], inputs.rows, inputs.subjects.ravel()])
        words, numbers = np.unique(every, return_inverse=True)
        rows, subjects = np.split(numbers[1:], [len(inputs.rows)])
        vectors = self._dropout(self._vectors(tensor(words)), _VECTOR_DROPOUT)
        subject_vectors = _sums(vectors, subjects.reshape(inputs.subjects.shape))
        tables = [self.words(vectors).view(-1, TOKEN_WIDTH), self._styles()]
        tables.append(self.subject(subject_vectors))

        taps = len(WORD_OFFSETS)
        around = neighbours(rows, inputs.unit_bounds(Level.SENTENCE), WORD_OFFSETS, BLANK)
        terms = [row * taps + tap for tap, row in enumerate(around)]
        terms.append(len(tables[0]) + inputs.styles)
        terms.append(len(tables[0]) + len(tables[1]) + owners(inputs.bounds))
        features = _activate(self.token_norm(_sums(torch.cat(tables), np.stack(terms, 1))))

        aimed, sentences = inputs.aimed()
        if len(aimed) < 2:
            return features
        chosen = features.index_select(0, tensor(aimed))
        chosen = _activate(chosen + self.context(_windows(chosen, sentences, TOKEN_OFFSETS)))
        return features.index_copy(0, tensor(aimed), chosen)

    def _vectors(self, rows: Tensor) -> Tensor:
        known = self._dropout(self._known.index_select(0, rows), _VECTOR_DROPOUT)
        parts = self.learnt.weight.index_select(0, self._parts[rows].ravel())
        learnt = (parts.unflatten(0, (len(rows), -1)) * self._shares[rows, :, None]).sum(1)
        vectors: Tensor = self.projection(known) + self.hidden(known) + learnt
        return vectors * (rows != BLANK)[:, None]

    def _styles(self) -> Tensor:
        styles = torch.arange(PLACES << FLAGS, device=DEVICE)
        bits = (styles[:, None] >> torch.arange(FLAGS, device=DEVICE)) & 1
        return _STYLE_SCALE * (
            self.places.index_select(0, styles >> FLAGS) + bits.float() @ self.flags
        )

    def _dropout(self, values: Tensor, rate: float) -> Tensor:
        return functional.dropout(values, rate, self.training)

    @torch.no_grad()
    def arrays(self) -> Arrays:
        """What `Network` reads."""
        self.eval()
        vectors = self._vectors(torch.arange(len(self._known), device=DEVICE))
        step = torch.tensor(np.quantile(vectors.abs().cpu(), 0.9999) / 127, dtype=torch.float32)
        scale, shift = _affine(self.token_norm)
        tensors = {
            "vectors": (vectors / step).round().clamp(-127, 127).to(torch.int8),
            "vector_scale": step,
            "words.weight": self.words.weight.T * scale.repeat(len(WORD_OFFSETS)),
            "styles": self._styles() * scale + shift,
            "subject.weight": self.subject.weight.T * scale,
        }
        readout = self.readout.weight.T * _READOUT_SCALE
        context, context_bias = self.context.folded()
        centre = TOKEN_OFFSETS.index(0) * TOKEN_WIDTH
        context[centre : centre + TOKEN_WIDTH] += torch.eye(TOKEN_WIDTH, device=DEVICE)  # the skip
        layers = {
            "context": (context, context_bias),
            "readout": (readout, self.readout_bias - readout.sum(0)),
            "clause": self.clause.folded(),
            "attention": (self.attention.weight.T, self.attention.bias),
            "document": self.document.folded(),
            "verdict": (self.verdict.weight.T, self.verdict.bias),
            "gain_features": self.gain_features.folded(),
            "gain": (self.gain.weight.T, self.gain.bias),
        }
        for name, (weight, bias) in layers.items():
            tensors |= {f"{name}.weight": weight, f"{name}.bias": bias}
        return {
            name: value.detach().cpu().contiguous().numpy().copy()
            for name, value in tensors.items()
        }


def run_sums(rows: Tensor, bounds: Indices) -> Tensor:
    sums = rows.new_zeros((len(bounds) - 1, *rows.shape[1:]))
    return sums.index_add(0, tensor(owners(bounds)), rows)


def _sums(table: Tensor, rows: Indices) -> Tensor:
    """Of the table's rows, for each row of their numbers."""
    return table.index_select(0, tensor(rows.ravel())).unflatten(0, rows.shape).sum(1)


def _maxima(rows: Tensor, bounds: Indices) -> Tensor:
    every = torch.arange(len(rows), device=DEVICE)
    return functional.embedding_bag(every, rows, tensor(bounds[:-1]), mode="max")


def _windows(rows: Tensor, bounds: Indices, offsets: tuple[int, ...]) -> Tensor:
    padded = torch.cat([rows, rows.new_zeros(1, rows.shape[1])])
    chosen = tensor(window_rows(len(rows), bounds, offsets).ravel())
    return padded.index_select(0, chosen).view(len(rows), -1)


def _activate(values: Tensor) -> Tensor:
    return functional.hardtanh(values, 0, MAX_ACTIVATION)


def _affine(norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale
