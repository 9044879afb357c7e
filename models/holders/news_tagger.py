"""The wider network that reads English news, where most sentences may report someone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from windvane.models.arrays import unpack_words
from windvane.models.holders.pointer import pointed
from windvane.models.holders.surroundings import SURROUNDINGS, surroundings
from windvane.models.holders.tagger import Floats, Tag, Tagger, features
from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Indices, flagged, ranges

PREFIX = "wide_"
"""Of its arrays' names."""
_POINTS = -2.5
"""The log odds of being an operator from which a word points at a holder."""
_HOLDER_CHANCE = 0.4
_SURE = 5.0


def news_features(tokens: Tokens, chosen: Indices, bounds: Indices, words: Vocabulary) -> Indices:
    own = features(tokens, chosen, bounds, words) + SURROUNDINGS
    return np.concatenate([own, surroundings(tokens, chosen, bounds)])


def chances(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2), np.float32)


class NewsTagger:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._words = Vocabulary(unpack_words(arrays["words"]))
        self._tagger = Tagger({**arrays, "table": arrays["table"] * arrays["scale"]})
        self._by_distance = arrays["by_distance"].astype(np.float32)

    def tag(self, tokens: Tokens, chosen: Indices, bounds: Indices) -> Floats:
        """A holder's chance is the geometric mean of its own and of its being pointed at."""
        outputs = self._tagger.tag(news_features(tokens, chosen, bounds, self._words), bounds)
        tags = outputs[:, : Tag.CONTINUES].copy()
        tags[:, Tag.HOLDER] = -_SURE
        if not len(operators := flagged(tags[:, Tag.OPERATOR] > _POINTS)):
            return tags
        firsts, stops, shares = pointed(outputs, operators, bounds, self._by_distance)
        votes = shares * chances(tags[operators, Tag.OPERATOR])
        order = np.lexsort([-votes, firsts])
        each = flagged(np.diff(firsts[order], prepend=-1))
        named = 1 - np.multiply.reduceat(1 - votes[order], each)

        operators, firsts, stops = (column[order[each]] for column in (operators, firsts, stops))
        lengths = stops - firsts
        inside = ranges(firsts, lengths)
        own = np.maximum.reduceat(outputs[inside, Tag.HOLDER], lengths.cumsum() - lengths)
        chance = np.sqrt(named * chances(own)).clip(0.01, 0.99)
        kept = (chance > _HOLDER_CHANCE) & ((operators < firsts) | (operators >= stops))
        odds = np.where(kept, np.log(chance / (1 - chance)), -_SURE)
        tags[inside, Tag.HOLDER] = odds.repeat(lengths)
        tags[inside, Tag.AFTER_OPERATOR] = (firsts - operators).repeat(lengths)
        tags[operators[kept], Tag.OPERATOR] = tags[operators[kept], Tag.OPERATOR].clip(-1)
        return tags
