"""Which passages of a document are on a topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from windvane.models.scoring.batch import Batch
from windvane.models.text.grammar import Role
from windvane.models.text.words import Flags, Indices, bounds_of, distinct, lengths_of, ranges
from windvane.models.topics.matching import Match

_MAX_CONTINUATIONS = 3
_OPENING_TOKENS = 4


@dataclass(frozen=True)
class Focus:
    """Several readings: each is the passages of one document that are on one topic."""

    sentences: Indices
    """The batch's sentence for each passage."""
    bounds: Indices
    """Reading r has the passages from `bounds[r]` up to `bounds[r + 1]`."""
    mentions: Flags
    """For each token of each passage: does it name the topic, or stand for it?"""
    subjects: list[str | None]
    """For each reading, the `target` that all of the document is known to be about."""


def focus_on(batch: Batch, matches: Sequence[tuple[int, Match]], follow_pronouns: bool) -> Focus:
    """A reading for each match, given with the number of its document."""
    readings, firsts, stops = _mentioned_tokens(batch, matches)
    sentences = batch.tokens.sentence_of[firsts]
    mentioned = (readings.repeat(stops - firsts) << 32) | ranges(firsts, stops - firsts)
    passages = (readings << 32) | sentences

    whole = np.array([r for r, (_, match) in enumerate(matches) if match.whole], np.int64)
    documents = np.array([matches[reading][0] for reading in whole], np.int64)
    counts = lengths_of(batch.bounds)[documents]
    everything = (whole.repeat(counts) << 32) | ranges(batch.bounds[documents], counts)
    parts = [passages, everything]
    if follow_pronouns:
        chains, pronouns = _continuations(batch, firsts)
        mentioned = np.append(mentioned, (readings[chains] << 32) | pronouns)
        parts.append((readings[chains] << 32) | batch.tokens.sentence_of[pronouns])

    passages = distinct(np.concatenate(parts))
    sentences = passages & 0xFFFFFFFF
    tokens = (np.repeat(passages >> 32, batch.lengths[sentences]) << 32) | batch.tokens_of(
        sentences
    )
    places = tokens.searchsorted(mentioned)
    mentions = np.zeros(len(tokens), bool)
    mentions[places[tokens.take(places, mode="clip") == mentioned]] = True
    return Focus(
        sentences,
        bounds_of(np.bincount(passages >> 32, minlength=len(matches))),
        mentions,
        [match.subject for _, match in matches],
    )


def _mentioned_tokens(
    batch: Batch, matches: Sequence[tuple[int, Match]]
) -> tuple[Indices, Indices, Indices]:
    """For each mention: its reading, its first token, and the token after its last."""
    spans = [
        (reading, text << 32 | start, text << 32 | end)
        for reading, (document, match) in enumerate(matches)
        for text, found in ((2 * document, match.title_spans), (2 * document + 1, match.spans))
        for start, end in found
    ]
    readings, starts, ends = np.array(spans, np.int64).reshape(-1, 3).T
    texts = np.repeat(batch.text_of << 32, batch.lengths)
    firsts = np.searchsorted(texts | batch.tokens.ends, starts, "right")
    stops = np.searchsorted(texts | batch.tokens.starts, ends)
    visible = firsts < stops
    return readings[visible], firsts[visible], stops[visible]


def _continuations(batch: Batch, mentions: Indices) -> tuple[Indices, Indices]:
    """The words that carry mentions on into the next sentences, each with its mention's number.

    "It" or "the company" must come early in its sentence. "He" or "she" must open it, and
    follows only a mention that came early in its own, where a subject stands.
    """
    grammar, tokens = batch.grammar, batch.tokens
    refers = grammar.has(Role.THING)
    refers[1:] |= grammar.has(Role.ORGANISATION)[1:] & grammar.has(Role.DETERMINER)[:-1]
    things = np.append(grammar.among_first(_OPENING_TOKENS, refers), -1)
    people = np.append(grammar.among_first(1, grammar.has(Role.PERSON)), -1)
    things[batch.bounds] = people[batch.bounds] = -1

    sentences = tokens.sentence_of[mentions]
    is_subject = mentions - tokens.sentence_bounds[sentences] < _OPENING_TOKENS - 1
    alive = np.arange(len(mentions))
    chains, pronouns = [], []
    for step in range(1, _MAX_CONTINUATIONS + 1):
        following = sentences[alive] + step
        person = np.where(is_subject[alive], people[following], -1)
        pronoun = np.where(things[following] >= 0, things[following], person)
        alive = alive[pronoun >= 0]
        chains.append(alive)
        pronouns.append(pronoun[pronoun >= 0])
    return np.concatenate(chains), np.concatenate(pronouns)
