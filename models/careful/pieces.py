"""A stretch as the transformer's word pieces."""

import unicodedata
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from windvane.models.careful.stretches import Stretch
from windvane.models.scoring.batch import Batch
from windvane.models.scoring.places import PLACES, Place, places_of
from windvane.models.text.fold import fold
from windvane.models.text.words import Indices, Kind, bounds_of

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_PIECES = 320
EXCERPT = PLACES
"""The place of the opening piece in a passage of an article, where only opinion counts."""
_MAX_SUBJECT_PIECES = 16
_MAX_WORD_LETTERS = 40


class Pieces(NamedTuple):
    """Each array has an entry for each piece."""

    ids: Indices
    places: Indices
    """A `Place`, or a distance from the topic's mention."""
    tokens: Indices
    """Which of the stretch's tokens the piece belongs to, or -1 if it can have no score."""


class Splitter:
    def __init__(self, tokeniser: "Tokenizer") -> None:
        tokeniser.no_padding()
        tokeniser.no_truncation()
        self._tokeniser = tokeniser
        self._opening, self._closing = tokeniser.encode("").ids

    def split(self, batch: Batch, stretch: Stretch) -> Pieces:
        words = _spaced_words(batch, stretch.tokens)
        for place, meant in stretch.typos:
            written = words[place].lstrip()
            if self._tokeniser.token_to_id(written) is None:
                words[place] = words[place].replace(written, meant)
        encoding = self._tokeniser.encode("".join(words), add_special_tokens=False)
        ends = np.array(encoding.offsets[:MAX_PIECES], np.int64).reshape(-1, 2)[:, 1]
        tokens = (np.searchsorted(bounds_of(list(map(len, words))), ends) - 1).clip(0)
        scorable = batch.grammar.scorable[stretch.tokens]
        places = np.full(len(words), Place.NO_TOPIC.value)
        edge = Place.NO_TOPIC
        if stretch.mentions is not None:
            scorable = scorable & ~stretch.mentions
            sentence_of = batch.tokens.sentence_of[stretch.tokens]
            sentences = np.flatnonzero(np.diff(sentence_of, prepend=-1, append=-1))
            places = places_of(stretch.mentions, sentences, np.array([0, len(words)]))
            edge = Place.OTHER_SENTENCE

        lead, lead_places = [self._opening], [EXCERPT if stretch.opinion_only else edge]
        if stretch.subject:
            name = self._tokeniser.encode(fold(stretch.subject[:100]), add_special_tokens=False)
            lead += [*name.ids[:_MAX_SUBJECT_PIECES], self._closing]
            lead_places += [Place.MENTION] * (len(lead) - 2) + [edge]
        return Pieces(
            np.array([*lead, *encoding.ids[:MAX_PIECES], self._closing]),
            np.concatenate([lead_places, places[tokens], [edge]]),
            np.concatenate([[-1] * len(lead), np.where(scorable[tokens], tokens, -1), [-1]]),
        )


def _spaced_words(batch: Batch, tokens: Indices) -> list[str]:
    """Folded, each after a space if it had one. An emoji is known by its Unicode name."""
    words = [word[:_MAX_WORD_LETTERS] for word in batch.tokens.spelled(tokens)]
    apart = np.append(False, batch.tokens.starts[tokens[1:]] != batch.tokens.ends[tokens[:-1]])
    for emoji in np.flatnonzero(batch.tokens.kinds[tokens] == Kind.EMOJI.value):
        words[emoji] = unicodedata.name(words[emoji][0], "").lower()[:_MAX_WORD_LETTERS] or "*"
        apart[emoji : emoji + 2] = True
    return [" " * gap + word for gap, word in zip(apart.tolist(), words, strict=True)]
