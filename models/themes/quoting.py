"""Chooses the passages that stand for a theme."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from windvane.models.analysis import Analysis, Polarity, Tag
from windvane.models.document import Document
from windvane.models.fast.exact import Matrix
from windvane.models.fast.verdict import NEUTRAL_BAND
from windvane.models.text.fold import fold
from windvane.models.text.words import Indices, Kind
from windvane.models.themes.change import Tally
from windvane.models.themes.reading import Reading, whole_text
from windvane.models.themes.tags import bearing

QUOTES = 3
_WHOLE_SENTENCE = 36
"""A passage is quoted with the rest of its sentence, if that has no more tokens than this."""
_BY_WORDS = ((1, 4, 8, 22, 36, 80), (0.3, 0.65, 1, 1, 0.8, 0.3))
_ALIKE = 0.5
_STEM = 5
_SIZEABLE = 0.2
JUDGED, _LEAST_BEARING = 12, 0.25
"""Of so many of a theme's most typical passages, this share must bear a tag that is asked for."""
_SIGNS: dict[Polarity | None, int] = {"positive": 1, "negative": -1}


class Scored(NamedTuple):
    """A text, and what its analysis says of it for one topic."""

    text: str
    polarity: Polarity | None
    language: str = "en"
    sp_score: float | None = None
    sentences: Sequence[tuple[int, int, float]] = ()
    """The start, end and score of each."""

    @classmethod
    def of(cls, document: Document, analysis: Analysis, polarity: Polarity | None) -> Self:
        text = whole_text(document.title, document.text)
        sentences = [
            (sentence.start + shift, sentence.end + shift, sentence.score)
            for sentence in analysis.sentences
            for shift in [0 if sentence.in_title else len(text) - len(document.text)]
        ]
        return cls(text, polarity, analysis.lang, analysis.sp_score, sentences)


class Candidate(NamedTuple):
    """A passage that might be quoted."""

    whole: Scored
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.whole.text[self.start : self.end]

    @property
    def score(self) -> float:
        """Its sentence's or, if it is only some clauses of one, their share of that."""
        return sum(
            score * (min(end, self.end) - max(start, self.start)) / (end - start)
            for start, end, score in self.whole.sentences
            if start < self.end and self.start < end
        )

    @property
    def agreement(self) -> float:
        """Below 0 if it goes against its document, as does "It is fun" in a review of one star."""
        return self.score * _SIGNS.get(self.whole.polarity, 0)

    def says(self, polarity: Polarity) -> bool:
        """Whether it plainly takes that side, as its document does.

        To have no score is not enough: praise in an angry review often has none.
        """
        return self.whole.polarity == polarity and self.agreement > NEUTRAL_BAND


class Spans(NamedTuple):
    starts: Indices
    ends: Indices
    """In characters."""
    readable: Matrix
    """From 0 to 1."""


def quotable(reading: Reading, passages: Indices) -> Spans:
    """What to quote for each passage. A full thought reads well; emoji and shouting do not."""
    tokens, bounds = reading.tokens, reading.tokens.sentence_bounds
    sentence = tokens.sentence_of[reading.passages[passages]]
    whole = np.diff(bounds)[sentence] <= _WHOLE_SENTENCE
    first = np.where(whole, bounds[sentence], reading.passages[passages])
    stop = np.where(whole, bounds[sentence + 1], reading.passages[passages + 1])

    def count(flags: np.ndarray) -> Indices:
        sums = np.append(0, np.cumsum(flags))
        return np.asarray(sums[stop] - sums[first])

    words = count(reading.word_of >= 0).clip(1)
    known = np.append(reading.entries.vectors.any(axis=1), True)[reading.word_of]
    noise = count((tokens.kinds == Kind.EMOJI) | ~known)
    noise += (count(tokens.kinds == Kind.MARK) - 1 - words // 4).clip(0)
    readable = np.interp(words, *_BY_WORDS) * words / (words + 2 * noise)
    readable *= np.where(whole, 1, 0.8) * np.where(count(tokens.capitalised) > words / 2, 0.7, 1)
    return Spans(tokens.starts[first], tokens.ends[stop - 1], readable.astype(np.float32))


def quotations(
    offered: Sequence[Candidate],
    tally: Tally,
    name: str,
    tags: Sequence[Tag] = (),
    quoted: Collection[str] = (),
) -> list[int]:
    """The places of those to show, given the most typical first.

    They take the side that most take, and the last takes the other, if that is sizeable. Those
    that have a word of the theme's `name` go first, and those already `quoted` last. With `tags`,
    each bears one, and there are none if few do: the theme is then only beside the fault or wish.

    >>> said = [("Fair fares", "positive"), ("Too dear", "negative"), ("High fares", "negative")]
    >>> quotations([Candidate(Scored(*each), 0, 10) for each in said], Tally(3, 7), "fares")
    [2, 1, 0]
    """
    (main, other), word = tally.sides, max(fold(name).split(), key=len, default="")[:_STEM]
    places = _bearing(offered, tags) if tags else list(range(len(offered)))
    if sum(place < JUDGED for place in places) < _LEAST_BEARING * min(len(offered), JUDGED):
        return []

    def demerits(place: int) -> tuple[bool, ...]:
        each = offered[place]
        sided = each.whole.polarity != main, not each.says(main)
        return each.agreement < 0, each.text in quoted, *sided, word not in fold(each.text)

    places.sort(key=demerits)
    chosen = [places[n] for n in varied(offered[place].text for place in places)]
    opposed = [n for n in places if offered[n].says(other)]
    is_divided = min(tally.positive, tally.negative) >= _SIZEABLE * tally.documents
    if is_divided and len(chosen) == QUOTES and opposed and opposed[0] not in chosen:
        chosen[-1] = opposed[0]
    return chosen


def _bearing(offered: Sequence[Candidate], tags: Sequence[Tag]) -> list[int]:
    found: list[int] = []
    for language in {each.whole.language for each in offered}:
        own = {n: each for n, each in enumerate(offered) if each.whole.language == language}
        stars = [each.whole.sp_score or 3 for each in own.values()]
        found += compress(own, bearing([each.text for each in own.values()], stars, language, tags))
    return sorted(found)


def varied(passages: Iterable[str], limit: int = QUOTES) -> list[int]:
    """The places of the first few that do not repeat each other.

    >>> varied(["The lid leaks.", "the lid leaks!!", "Water drips from the top."])
    [0, 2]
    """
    chosen: dict[int, set[str]] = {}
    for place, passage in enumerate(passages):
        words = set(re.findall(r"[a-z]+|\w", fold(passage)))
        if all(len(words & seen) <= _ALIKE * len(words | seen) for seen in chosen.values()):
            chosen[place] = words
        if len(chosen) == limit:
            break
    return list(chosen)
