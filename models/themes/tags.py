"""Tags a review `problem` if it reports a fault, and `request` if it asks for a change.

Each tag is a logistic regression on hashed words and word pairs, the length, and the SP score.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from windvane.models.analysis import Tag
from windvane.models.arrays import SHIPPED, Arrays, read_arrays
from windvane.models.scoring.batch import Batch
from windvane.models.text.tokens import Tokens, owners, tokenise
from windvane.models.text.words import Floats, Hashes, Indices, lengths_of

TAGS: tuple[Tag, ...] = ("problem", "request")
FEATURE_BITS = 20
_COMBINATIONS: tuple[tuple[Tag, ...], ...] = ((), TAGS[:1], TAGS[1:], TAGS)
_LENGTH_POWER = 0.35
_MARGIN = 0.75


def columns(tokens: Tokens) -> tuple[Indices, Indices]:
    """Of each token, and of it with the next in its sentence."""
    return word_columns(tokens.hashes), word_columns(tokens.pairs)


def scales(lengths: Indices) -> Floats:
    """What the counts of a text of each length are multiplied by."""
    return (lengths + 3.0) ** -_LENGTH_POWER


def overall(lengths: Indices, stars: Floats) -> Floats:
    """The features that are not words, with a row for each text."""
    lean, size = (stars - 3) / 2, np.log((lengths + 3.0).clip(max=100)) / 2
    return np.column_stack([lean, lean * lean, size, np.ones(len(lean))])


def word_columns(hashes: Hashes) -> Indices:
    return (hashes >> np.uint64(64 - FEATURE_BITS)).view(np.int64)


class Tagger:
    def __init__(self, arrays: Arrays) -> None:
        """`table` is in whole numbers of `step`, so that no sum depends on the batch."""
        self._table, self._step, self._overall = arrays["table"], arrays["step"], arrays["overall"]

    def log_odds(self, tokens: Tokens, bounds: Indices, stars: Floats) -> Floats:
        """A row for each document, given the bounds of its sentences, and a column for each tag.

        One plain sentence is enough, whatever the rest says, so a review can have both tags.
        """
        words, pairs = (self._table.take(each, axis=0) for each in columns(tokens))
        sums = np.add.reduceat(words + pairs, tokens.sentence_bounds[:-1], dtype=np.int64)
        document = owners(bounds)
        whole = lengths_of(np.concatenate([[[0, 0]], sums.cumsum(axis=0)])[bounds])
        lengths = lengths_of(tokens.sentence_bounds[bounds]), lengths_of(tokens.sentence_bounds)
        both = self._weighed(  # the documents, and then the sentences
            np.concatenate([whole, sums]),
            np.concatenate(lengths),
            np.concatenate([stars, stars[document]]),
        )
        found, alone = both[: len(stars)], both[len(stars) :]
        for column in range(len(TAGS)):
            np.maximum.at(found[:, column], document, alone[:, column] - _MARGIN)
        return found

    def _weighed(self, sums: Indices, lengths: Indices, stars: Floats) -> Floats:
        rest = np.einsum("ij,jk->ik", overall(lengths, stars), self._overall)
        weighed: Floats = sums * self._step * scales(lengths)[:, None] + rest
        return weighed


def tags_of(batch: Batch, stars: Floats) -> list[list[Tag]]:
    """Of each document. News has none."""
    holds = _shipped(batch.language).log_odds(batch.tokens, batch.bounds, stars) > 0
    numbers = (holds @ [1, 2]).tolist()
    return [
        list(_COMBINATIONS[number]) if number and document.kind == "review" else []
        for number, document in zip(numbers, batch.documents, strict=True)
    ]


def bearing(
    passages: Sequence[str], stars: Sequence[float], language: str, tags: Sequence[Tag]
) -> list[bool]:
    """Whether each passage, by itself, has one of the tags. `stars` are their documents' SP scores.

    >>> bearing(["Please add a dark mode.", "I like the dark mode."], [4, 4], "en", ["request"])
    [True, False]
    """
    tokens = tokenise(passages)
    odds = _shipped(language).log_odds(tokens, tokens.text_bounds, np.array(stars, float))
    bears: list[bool] = (odds[:, list(map(TAGS.index, tags))].max(axis=1) > 0).tolist()
    return bears


def tags_file(folder: Path, language: str) -> Path:
    return folder / f"tags-{language}.npz"


@cache
def _shipped(language: str) -> Tagger:
    return Tagger(read_arrays(tags_file(SHIPPED, language)))
