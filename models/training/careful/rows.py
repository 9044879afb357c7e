"""Lays examples out for the careful reader, as scoring will."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from windvane.models.careful.pieces import EXCERPT, Splitter
from windvane.models.careful.stretches import Stretch, of_documents, toward_topics
from windvane.models.loading import load_bayes
from windvane.models.scoring.batch import Batch, slices
from windvane.models.scoring.focus import focus_on
from windvane.models.text.words import Flags, Floats, Indices, bounds_of, hash_words
from windvane.models.topics.matching import Matcher
from windvane.models.training.corpora import read_lexicons
from windvane.models.training.examples import Example
from windvane.models.training.sequences import Sequences

_CHARACTERS_AT_ONCE = 2_000_000
_LEAST_COUNT, _LEAST_RATIO = 8, 3


class Rows(NamedTuple):
    sequences: Sequences
    """Of each piece: its id, its place, whether it can have a score, and whether it is likely to
    show the label. The reader is drawn to highlight those that are."""
    chances: Floats
    """Of negative, neutral and positive."""

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        sequences, chances = zip(*parts, strict=True)
        return Rows(Sequences.joined(sequences), np.concatenate(chances))


class RowMaker:
    def __init__(self, data: Path, language: str, splitter: Splitter) -> None:
        self._language, self._splitter = language, splitter
        self._bayes = load_bayes(None, language)
        scores = {word: s for words in read_lexicons(data, language) for word, s in words.items()}
        self._listed = {
            sign: hash_words([word for word, score in scores.items() if score * sign > 0.2])
            for sign in (-1, 1)
        }

    def rows(self, examples: Sequence[Example], chances: Floats, excerpts: float) -> Rows:
        """Of those that are read in one stretch. Such a share of those with a target are shown as
        passages of an article."""
        parts = slices([len(example.text) for example in examples], _CHARACTERS_AT_ONCE)
        return Rows.joined([self._rows(examples[part], chances[part], excerpts) for part in parts])

    def _rows(self, examples: Sequence[Example], chances: Floats, excerpts: float) -> Rows:
        batch = Batch([example.document() for example in examples], self._language, self._bayes)
        telling = self._telling(batch, chances.argmax(axis=1) - 1)
        luck, numbers, columns = np.random.default_rng(0).random(len(examples)), [], []
        for number, stretch in _whole_stretches(batch):
            ids, places, tokens = self._splitter.split(batch, stretch)
            if (scorable := tokens >= 0).any():
                if examples[number].target and luck[number] < excerpts:
                    places[0] = EXCERPT
                shown = telling[stretch.tokens[tokens]] & scorable
                numbers.append(number)
                columns.append(np.array([ids, places, scorable, shown], np.int32))
        bounds = bounds_of([one.shape[1] for one in columns])
        pieces = np.hstack([np.zeros((4, 0), np.int32), *columns])
        return Rows(Sequences(pieces, bounds), chances[numbers])

    def _telling(self, batch: Batch, signs: Indices) -> Flags:
        """Words of the label's sign, by a lexicon or by their counts in this batch."""
        tokens, sign_of = batch.tokens, np.repeat(signs, np.diff(batch.token_bounds))
        words, word_of = np.unique(tokens.hashes, return_inverse=True)
        telling = np.zeros(len(tokens), bool)
        for sign in (-1, 1):
            here = sign_of == sign
            inside, outside = (np.bincount(word_of, flags, len(words)) for flags in (here, ~here))
            ratio = inside / (here.sum() + 1) / ((outside + 1) / ((~here).sum() + 1))
            common = ((inside >= _LEAST_COUNT) & (ratio >= _LEAST_RATIO))[word_of]
            same, opposite = (np.isin(tokens.hashes, self._listed[n]) for n in (sign, -sign))
            listed = np.where(batch.grammar.negated, opposite, same)
            telling |= here & (listed | (common & ~tokens.capitalised))
        return telling


def _whole_stretches(batch: Batch) -> Iterator[tuple[int, Stretch]]:
    """Each with the number of its document."""
    aimed = [(n, found[0]) for n, found in enumerate(Matcher([]).match(batch.documents)) if found]
    if aimed:
        for stretch in toward_topics(batch, focus_on(batch, aimed, True), np.arange(len(aimed))):
            if not stretch.excerpt:
                yield aimed[stretch.reading][0], stretch
    for stretch in of_documents(batch, np.flatnonzero([not doc.target for doc in batch.documents])):
        if not stretch.excerpt:
            yield stretch.reading, stretch
