"""Finds a subject that has suddenly become common in a sequence of texts: a scan statistic.

Around each text, in a space that needs no fitting, lies a ball of texts that say the like. A burst
is a ball that holds far more of the latest texts than of those before, by the binomial likelihood
ratio (Kulldorff 1997), at any of a few radii and spans.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from windvane.models.fast.exact import Matrix
from windvane.models.text.words import Indices, hash_words, mix
from windvane.models.themes.arithmetic import unit
from windvane.models.themes.reading import Reading
from windvane.models.themes.space import has_substance, strengths

MEMORY = 2400
"""How many texts are looked back over."""
FEWEST, FEWEST_BEFORE = 6, 100
_SPANS = np.array([25, 60, 150, 400])
_RADII = (0.22, 0.3, 0.4, 0.5)
"""As cosines."""
_PULL, _PULL_SPAN = 0.4, 150
"""A ball is centred on a text and those of the latest that are this near to it."""
_LEAST_RATIO = 4
_IDENTITY_WEIGHT = {"en": 0.5, "zh": 1.0}
_ALREADY_TOLD = 0.3
_AT_ONCE = 600
_BLOCK = 100
_CHARACTERS = 400


class Burst(NamedTuple):
    at: int
    """The text with which it was found."""
    members: Indices
    """Its texts since the span began, with all those that come later."""
    before: int
    earlier: int
    """`before` of the `earlier` texts that came before the span are in the ball."""


def places_of(texts: Sequence[str], language: str, subjects: Sequence[str] = ()) -> Matrix:
    """The sum of the word vectors, beside a sum of random signs that stand for each stem.

    A text that names no subject has only zeros.
    """
    parts = (texts[first : first + _AT_ONCE] for first in range(0, len(texts), _AT_ONCE))
    cut = ([text[:_CHARACTERS] for text in part] for part in parts)
    return np.vstack([_places(Reading(part, language, subjects)) for part in cut])


def _places(reading: Reading) -> Matrix:
    counts = reading.counts(reading.tokens.sentence_bounds[reading.tokens.text_bounds])
    stems = hash_words(reading.stems)
    bits = np.unpackbits(np.column_stack([stems, mix(stems)]).view(np.uint8), axis=1)
    signs = (bits * np.float32(2) - 1) * strengths(reading)[:, None]
    meaning, identity = (
        unit(counts @ (each * reading.weights[:, None]))
        for each in (reading.entries.vectors, signs)
    )
    places = np.hstack([meaning, _IDENTITY_WEIGHT[reading.language] * identity])
    return unit(places * has_substance(reading, counts)[:, None])


def bursts(places: Matrix, thresholds: np.ndarray) -> Iterator[Burst]:
    """In order. None rests on a later text, and a ball that has burst does not do so again.

    Each text has its own threshold for the log likelihood ratio.
    """
    told = np.zeros(len(places), bool)
    for first in range(FEWEST_BEFORE, len(places), _BLOCK):
        start = max(first - MEMORY, 0)
        centre = places[start:first].mean(axis=0)
        near = unit(places[start : first + _BLOCK] - centre)
        ends = np.arange(first - start, len(near)) + 1
        queries = _queries(near, ends)
        scores, before = _scan(queries @ near.T, ends)
        passing = scores.max(axis=(0, 2)) >= thresholds[first : first + _BLOCK]
        for row in np.flatnonzero(passing).tolist():
            radius, column = np.unravel_index(scores[:, row].argmax(), scores[:, row].shape)
            at, span = first + row, int(_SPANS[column])
            since = at + 1 - span
            ball = unit(places[since : at + MEMORY] - centre) @ queries[row] >= _RADII[radius]
            members = since + np.flatnonzero(ball)
            if ball[at - since] and told[members[members <= at]].mean() < _ALREADY_TOLD:
                told[members] = True
                usual = int(before[radius, row, column])
                yield Burst(at, members, usual, int(ends[row]) - span)


def _queries(near: Matrix, ends: Indices) -> Matrix:
    first = max(ends[0] - _PULL_SPAN, 0)
    back = ends[:, None] - np.arange(first, len(near))
    pulling = (near[ends - 1] @ near[first:].T >= _PULL) & (back > 0) & (back <= _PULL_SPAN)
    return unit(pulling.astype(np.float32) @ near[first:])


def _scan(cosines: Matrix, ends: Indices) -> tuple[np.ndarray, np.ndarray]:
    """By radius, text and span: the log likelihood ratio, and the ball's texts before the span."""
    earlier = (ends[:, None] - _SPANS).clip(1)
    sums = np.stack([np.cumsum(cosines >= radius, axis=1, dtype=np.int16) for radius in _RADII])
    rows = np.arange(len(ends))[:, None]
    before = sums[:, rows, earlier - 1].astype(np.float64)
    inside = sums[:, rows, ends[:, None] - 1] - before
    spans = ends[:, None] - earlier
    ratio = _fit(inside, spans) + _fit(before, earlier) - _fit(inside + before, spans + earlier)
    grown = (inside >= FEWEST) & (inside / spans >= _LEAST_RATIO * before / earlier)
    return ratio * (grown & (earlier >= np.maximum(FEWEST_BEFORE, _SPANS))), before


def _fit(hits: np.ndarray, tries: np.ndarray) -> np.ndarray:
    return np.asarray(xlogy(hits, hits / tries) + xlogy(tries - hits, 1 - hits / tries))
