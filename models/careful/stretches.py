"""What the careful reader takes in at one time. Training and scoring both cut it here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from windvane.models.scoring.batch import Batch
from windvane.models.scoring.focus import Focus
from windvane.models.text.grammar import Role
from windvane.models.text.tokens import tokenise
from windvane.models.text.words import Flags, Indices, bounds_of, even_cuts

MAX_TOKENS = 100
"""A text of up to this many tokens, such as a headline or a post, is read in one piece."""
_MAX_TARGETED_CHARACTERS = 310
"""The same, of Chinese toward its own `target`: it often leaves its subject unsaid."""


class Stretch(NamedTuple):
    """A passage, or all the passages of a short text. The arrays have an entry for each token."""

    reading: int
    """The number of its document or, toward topics, of its reading in the `Focus`."""
    offset: int
    """Of its first token, among its reading's."""
    tokens: Indices
    excerpt: bool
    """It is a part of a longer text."""
    mentions: Flags | None = None
    """`None` in a reading toward no topic."""
    subject: str | None = None
    """The topic, where the stretch is known to be about it and does not name it."""
    opinion_only: bool = False
    """Good or bad news does not count: it is a passage of an article that mentions a topic."""
    typos: tuple[tuple[int, str], ...] = ()
    """The place of each misspelt token, with the word that was meant."""


def is_long(batch: Batch, documents: Indices, targeted: Flags | bool) -> Flags:
    """Whether each of these documents is read passage by passage."""
    firsts, stops = batch.token_bounds[documents], batch.token_bounds[documents + 1]
    long: Flags = stops - firsts > MAX_TOKENS
    if batch.language != "zh":
        return long
    characters = batch.tokens.spelling_bounds[stops] - batch.tokens.spelling_bounds[firsts]
    return long & ~((characters <= _MAX_TARGETED_CHARACTERS) & targeted)


def of_documents(batch: Batch, documents: Indices) -> Iterator[Stretch]:
    """Toward no topic: a short document whole, and a long one passage by passage."""
    longs = is_long(batch, documents, False).tolist()
    for number, long in zip(documents.tolist(), longs, strict=True):
        bounds = batch.tokens.sentence_bounds[batch.bounds[number] : batch.bounds[number + 1] + 1]
        tokens = np.arange(bounds[0], bounds[-1])
        for part in _parts((bounds - bounds[0]).tolist() if long else [0, len(tokens)]):
            yield Stretch(number, part.start, tokens[part], long)


def toward_topics(batch: Batch, focus: Focus, readings: Indices) -> Iterator[Stretch]:
    """The passages of these readings, each by itself, since each is evidence by itself.

    A short text with a `target` is one stretch. Of a long one, only the passages that name the
    target are read, unless none does.
    """
    every = batch.tokens_of(focus.sentences)
    passage_bounds = bounds_of(batch.lengths[focus.sentences])
    for reading in readings.tolist():
        bounds = passage_bounds[focus.bounds[reading] : focus.bounds[reading + 1] + 1]
        tokens, mentions = every[bounds[0] : bounds[-1]], focus.mentions[bounds[0] : bounds[-1]]
        if not len(tokens):
            continue
        document = batch.document_of[batch.tokens.sentence_of[tokens[0]]]
        subject, cuts = focus.subjects[reading], (bounds - bounds[0]).tolist()
        long = bool(is_long(batch, document, bool(subject)))
        if subject and is_long(batch, document, False):
            mentions = mentions | _surnames(batch, tokens, subject)
        named = mentions.any()
        for part in [slice(0, len(tokens))] if subject and not long else _parts(cuts):
            if not named or mentions[part].any():
                stretch = Stretch(reading, part.start, tokens[part], long, mentions[part])
                yield stretch._replace(
                    subject=None if named else subject, opinion_only=long and not subject
                )


def _parts(cuts: list[int]) -> Iterator[slice]:
    """The runs between the cuts. One that is too long is cut again, into equal parts."""
    starts = even_cuts(np.array(cuts), MAX_TOKENS).tolist()
    return map(slice, starts, [*starts[1:], cuts[-1]])


def _surnames(batch: Batch, tokens: Indices, subject: str) -> Flags:
    """Where the last word of a name stands alone, as "Lovelace" does for "Ada Lovelace"."""
    name = tokenise([subject])
    if len(name) < 2 or not (name.capitalised[0] and name.capitalised[-1]):
        return np.zeros(len(tokens), bool)
    named: Flags = batch.tokens.hashes[tokens] == name.hashes[-1]
    return named & batch.tokens.capitalised[tokens] & ~batch.grammar.has(Role.ORGANISATION)[tokens]
