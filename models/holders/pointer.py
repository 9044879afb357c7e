"""In news, each likely operator points at its holder, and a phrase gathers what points at it."""

import numpy as np

from windvane.models.holders.tagger import Floats, Tag
from windvane.models.text.words import Indices, bounds_at, bounds_of, flagged, lengths_of, ranges

KEY_SIZE = 24
QUERY = slice(len(Tag), len(Tag) + KEY_SIZE)
KEY = slice(QUERY.stop, QUERY.stop + KEY_SIZE)
"""The columns of the network's output whose product says how well a token suits an operator."""
REACH = 32
"""Each distance up to this many tokens has a score of its own."""


def pairs(operators: Indices, bounds: Indices) -> tuple[Indices, Indices, Indices]:
    """Each operator beside each token of its sentence, and the bounds of each one's pairs."""
    sentences = bounds.searchsorted(operators, "right") - 1
    lengths = lengths_of(bounds)[sentences]
    return operators.repeat(lengths), ranges(bounds[sentences], lengths), bounds_of(lengths)


def distances(operators: Indices, others: Indices) -> Indices:
    return np.asarray((others - operators).clip(-REACH, REACH) + REACH)


def phrases(outputs: Floats, bounds: Indices) -> Indices:
    """The bounds of the phrases that might be holders. Every token is in one."""
    opens = outputs[:, Tag.CONTINUES] < 0
    opens[bounds[:-1]] = True
    return bounds_at(opens)


def pointed(
    outputs: Floats, operators: Indices, bounds: Indices, by_distance: Floats
) -> tuple[Indices, Indices, Floats]:
    """For each operator, the first token and stop of its likeliest holder, and that one's share."""
    sources, targets, each = pairs(operators, bounds)
    queries = outputs[operators, QUERY].repeat(lengths_of(each), axis=0)
    scores = np.einsum("ij,ij->i", queries, outputs[:, KEY].copy().take(targets, axis=0))
    scores += by_distance[distances(sources, targets)]
    weights = np.exp(scores - np.maximum.reduceat(scores, each[:-1]).repeat(lengths_of(each)))

    cuts = phrases(outputs, bounds)
    lengths = np.zeros(len(outputs), np.int64)
    lengths[cuts[:-1]] = lengths_of(cuts)
    openings = flagged(lengths[targets])
    sums, own = np.add.reduceat(weights, openings), openings.searchsorted(each)
    tops = np.maximum.reduceat(sums, own[:-1])
    winners = flagged(sums == tops.repeat(lengths_of(own)))
    firsts = targets[openings[winners[winners.searchsorted(own[:-1])]]]
    shares = np.asarray(tops / np.add.reduceat(sums, own[:-1]), np.float32)
    return firsts, firsts + lengths[firsts], shares
