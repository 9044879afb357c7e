"""A small dilated convolutional network that marks holders, operators and content in English."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Indices, Kind, bounds_of, lengths_of, ranges

Floats = NDArray[np.float32]

DILATIONS = (1, 2, 4, 8, 16, 1)
_STEPS = np.array(sorted(set(DILATIONS)))
SUFFIXES = 2039
SHAPES = len(Kind) * 8
_VALUES_AT_ONCE = 2**16
"""So that the activations stay in the processor's cache."""


class Tag(IntEnum):
    """What the network says of each token, as log odds."""

    HOLDER = 0
    OPERATOR = 1
    CONTENT = 2
    AFTER_OPERATOR = 3
    """Of a holder's token: the operator comes first, as in "said Wu"."""
    CUE = 4
    """Any word of the reporting phrase. It only helps training."""
    CONTINUES = 5
    """In or just after a holder: the token belongs with the one before. Only in news."""


def sentence_tokens(tokens: Tokens, sentences: Indices) -> tuple[Indices, Indices]:
    """The tokens of these sentences end to end, and the sentences' bounds among them."""
    firsts = tokens.sentence_bounds[sentences]
    lengths = tokens.sentence_bounds[sentences + 1] - firsts
    return ranges(firsts, lengths), bounds_of(lengths)


def features(tokens: Tokens, chosen: Indices, bounds: Indices, words: Vocabulary) -> Indices:
    """Three rows of the embedding table for each chosen token: its word, ending and shape."""
    first, stop = tokens.spelling_bounds[chosen], tokens.spelling_bounds[chosen + 1]
    suffix = np.zeros(len(chosen), np.int64)
    for back in (1, 2, 3):
        suffix = suffix * 131 + tokens.spellings[np.maximum(stop - back, first)]

    initial = tokens.spellings[first]
    apostrophe = (initial == ord("'")) & (stop - first == 1)
    quote = initial == ord('"')
    doubled = apostrophe[1:] & apostrophe[:-1]
    doubled &= tokens.starts[chosen[1:]] == tokens.ends[chosen[:-1]]
    quote[1:] |= doubled
    quotes, lengths = bounds_of(quote.astype(np.int64)), np.diff(bounds)
    since_start = quotes[1:] - np.repeat(quotes[bounds[:-1]], lengths)
    unpaired = np.repeat(np.diff(quotes[bounds]) & 1, lengths)
    shape = tokens.kinds[chosen] * 8 + tokens.capitalised[chosen] * 4
    shape += (since_start & 1) * 2 + unpaired

    word = words.find(tokens.hashes[chosen])
    return np.stack([SHAPES + SUFFIXES + word, SHAPES + suffix % SUFFIXES, shape])


def windows(bounds: Indices) -> dict[int, Indices]:
    """By dilation, each token's left neighbour, itself and its right one; -1 past its sentence."""
    lengths, places = lengths_of(bounds), np.arange(bounds[-1])
    left, right = places - _STEPS[:, None], places + _STEPS[:, None]
    np.putmask(left, left < bounds[:-1].repeat(lengths), -1)
    np.putmask(right, right >= bounds[1:].repeat(lengths), -1)
    found = np.empty((*left.shape, 3), np.int64)
    found[..., 0], found[..., 1], found[..., 2] = left, places, right
    return dict(zip(_STEPS.tolist(), found, strict=True))


class Tagger:
    """Runs a network that `models.holders.training` wrote."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._table, self._kernels, self._biases, self._output, self._output_bias = (
            arrays[name].astype(np.float32)
            for name in ("table", "kernels", "biases", "output", "output_bias")
        )

    def tag(self, rows: Indices, bounds: Indices) -> Floats:
        """A row for each token, given its rows of the table. The first columns are the `Tag`s."""
        count, at_once = rows.shape[1], _VALUES_AT_ONCE // self._table.shape[1]
        tags = np.empty((count, len(self._output_bias)), np.float32)
        cuts = np.searchsorted(bounds, np.arange(0, count, at_once)).tolist()
        for first, stop in zip(cuts, [*cuts[1:], len(bounds) - 1], strict=True):
            part = slice(bounds[first], bounds[stop])
            tags[part] = self._forward(rows[:, part], bounds[first : stop + 1] - bounds[first])
        return tags

    def _forward(self, rows: Indices, bounds: Indices) -> Floats:
        count, width = rows.shape[1], self._table.shape[1]
        padded = np.zeros((count + 1, width), np.float32)
        state, neighbours = padded[:-1], windows(bounds)
        zeros = np.zeros_like(state)  # numpy compares with an array faster than with a number
        for row in rows:
            state += self._table.take(row, axis=0)
        for step, kernel, bias in zip(DILATIONS, self._kernels, self._biases, strict=True):
            change = padded.take(neighbours[step], axis=0).reshape(count, 3 * width) @ kernel
            change += bias
            state += np.maximum(change, zeros, out=change)
        tags: Floats = state @ self._output + self._output_bias
        return tags
