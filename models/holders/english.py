"""Reads holders and operators off the tagger, for the sentences that may have any."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from windvane.models.holders.news_tagger import PREFIX, NewsTagger
from windvane.models.holders.plain_reports import (
    AND,
    BY,
    HOLDER_ODDS,
    OPERATOR_ODDS,
    RULED_VERBS,
    complete_names,
    mark_firms,
    mark_passive_agents,
    mark_plain_reports,
)
from windvane.models.holders.report import Report
from windvane.models.holders.tagger import Floats, Tag, Tagger, features, sentence_tokens
from windvane.models.text.tokens import Tokens, owners
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Flags, Indices, Kind, distinct, flagged

# The share of a word's uses in which it is an operator, from which its sentence is tagged.
_POSSIBLE_OPERATOR = 0.02  # by the news tagger
_OPERATOR_IN_NEWS = 0.04
_OPERATOR_ELSEWHERE = 0.33
# From which a name before it is a holder, whatever the tagger says.
_PLAIN_OPERATOR = 0.6

_COUNTED = 0.2
"""The log odds from which a holder is counted. In news, a less likely one is still shown."""
_PART_OF_HOLDER = -1.2
"""The log odds from which a word belongs to the holder beside it."""

_AUTHOR_OR_READER = """i we you me us i'm i've i'd i'll we're we've we'd we'll you're you've you'd
    you'll"""
_NO_HOLDERS = Vocabulary([*_AUTHOR_OR_READER.split(), "my", "our", "your", "the"])
_BEFORE_NOUNS = "the a an few good main of his her its their my these united"
_NOT_BEFORE_OPERATOR = Vocabulary(f"{_AUTHOR_OR_READER} {_BEFORE_NOUNS} to be been was".split())
_PARTICLES = Vocabulary(["to", "out"])
_TAKE_PARTICLE = Vocabulary(["according", "point", "points", "pointed", "pointing"])


class EnglishHolders:
    """Most reviews report nobody, and cost one look-up a token."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._words, self._tagger = Vocabulary(arrays["words"].tolist()), Tagger(arrays)
        self._news_arrays = {
            name.removeprefix(PREFIX): arrays[name] for name in arrays if name.startswith(PREFIX)
        }
        self._shares = arrays["operator_share"].astype(np.float32)
        self._news_odds = arrays["news_odds"].astype(np.float32)

    def reports(self, tokens: Tokens, english: Flags, news: Flags | None) -> list[Report]:
        """In order. `english` says which sentences to read, and `news` which were sent as news."""
        words = self._words.find(tokens.hashes)
        shares = self._shares.take(words)
        shares[RULED_VERBS.find(tokens.hashes) > 0] = 1
        reports = []
        if news is not None and self._news_arrays:
            likely = np.maximum.reduceat(shares, tokens.sentence_bounds[:-1]) >= _POSSIBLE_OPERATOR
            reports += self._read(tokens, flagged(english & news & likely), shares, in_news=True)
            english = english & ~news
        if news is None or english.any():
            sentences = self._worth_tagging(tokens, english, words, shares)
            reports += self._read(tokens, sentences, shares, in_news=False)
        return sorted(reports, key=lambda report: (report.sentence, report.start))

    @cached_property
    def _news_tagger(self) -> NewsTagger:
        return NewsTagger(self._news_arrays)

    def _read(
        self, tokens: Tokens, sentences: Indices, shares: Floats, in_news: bool
    ) -> list[Report]:
        if not len(sentences):
            return []
        chosen, bounds = sentence_tokens(tokens, sentences)
        if in_news:
            tags = self._news_tagger.tag(tokens, chosen, bounds)
        else:
            tags = self._tagger.tag(features(tokens, chosen, bounds, self._words), bounds)
        tags[tokens.kinds[chosen] != Kind.LETTER.value, Tag.OPERATOR] -= 2
        mark_plain_reports(tokens, chosen, bounds, shares[chosen] >= _PLAIN_OPERATOR, tags)
        mark_passive_agents(tokens, chosen, bounds, tags)
        mark_firms(tokens, chosen, bounds, tags)
        complete_names(tokens, chosen, bounds, tags)
        places, is_and = owners(bounds), AND.find(tokens.hashes[chosen]) > 0

        best: dict[int, tuple[float, int, int]] = {}
        for first, stop, odds in _holder_runs(tokens, chosen, places, tags):
            sentence = places[first]
            operator = _operator_of(first, stop, bounds[sentence], bounds[sentence + 1], tags)
            if operator is not None and (in_news or odds >= _COUNTED):
                best[operator] = max(best.get(operator, (-np.inf, 0, 0)), (odds, first, stop))

        content = np.append(0, np.cumsum(tags[:, Tag.CONTENT] > 0)).tolist()
        operator_ends = _operator_ends(tokens, chosen[list(best)])
        reports = []
        for (operator, (odds, first, stop)), end in zip(best.items(), operator_ends, strict=True):
            opening, lead = int(bounds[places[first]]), min(first, operator)
            reports.append(
                Report(
                    sentence=int(sentences[places[first]]),
                    start=int(tokens.starts[chosen[first]]),
                    end=int(tokens.ends[chosen[stop - 1]]),
                    operator_start=int(tokens.starts[chosen[operator]]),
                    operator_end=end,
                    follows_content=2 * (content[lead] - content[opening]) > lead - opening,
                    nested=content[first + 1] > content[first],
                    joined=first > opening and bool(is_and[first - 1]),
                    doubtful=odds < _COUNTED,
                )
            )
        return reports

    def _worth_tagging(
        self, tokens: Tokens, english: Flags, words: Indices, shares: Floats
    ) -> Indices:
        """Sentences with a likely operator. In news, "wants" or "fears" is worth a look too."""
        if not len(operators := flagged(shares >= _OPERATOR_IN_NEWS)):
            return operators
        sentences = tokens.sentence_bounds.searchsorted(operators, "right") - 1
        texts = tokens.text_bounds.searchsorted(sentences, "right") - 1

        odds = np.append(self._news_odds.take(words), np.float32(0))
        in_news = np.add.reduceat(odds, tokens.sentence_bounds[tokens.text_bounds]) > 0
        likely = shares[operators] >= _OPERATOR_ELSEWHERE
        opens = operators == tokens.sentence_bounds[sentences]
        likely &= opens | (_NOT_BEFORE_OPERATOR.find(tokens.hashes[operators - 1]) == 0)
        following = np.minimum(operators + 1, len(tokens) - 1)
        likely |= (shares[operators] == 1) & (BY.find(tokens.hashes[following]) > 0)
        quoting = tokens.spellings[tokens.spelling_bounds[following]]
        likely |= (quoting == ord('"')) & (tokens.kinds[operators] == Kind.MARK.value)  # Wu: "…"
        return distinct(sentences[english[sentences] & (likely | in_news[texts])])


def _holder_runs(
    tokens: Tokens, chosen: Indices, places: Indices, tags: Floats
) -> list[tuple[int, int, float]]:
    """The first token, the stop and the best odds of each run that is somebody other than "I"."""
    odds = tags[:, Tag.HOLDER]
    inside = flagged(odds > _PART_OF_HOLDER)
    if not len(inside):
        return []
    apart = (np.diff(inside) > 1) | (np.diff(places[inside]) > 0)
    openings = flagged(np.append(True, apart))
    firsts, lasts = inside[openings], inside[np.append(apart, True)]
    peaks = np.maximum.reduceat(odds[inside], openings)
    readable = tokens.kinds[chosen] <= Kind.DIGIT.value
    joining = AND.find(tokens.hashes[chosen[firsts]]) > 0
    firsts += (joining | ~readable[firsts]) & (firsts < lasts)
    lasts -= ~readable[lasts] & (firsts < lasts)
    author = _NO_HOLDERS.find(tokens.hashes[chosen[lasts]]) > 0
    author &= (firsts == lasts) | ~tokens.capitalised[chosen[lasts]]
    kept = (peaks > HOLDER_ODDS) & readable[firsts] & ~author
    runs = firsts[kept].tolist(), (lasts[kept] + 1).tolist(), peaks[kept].tolist()
    return list(zip(*runs, strict=True))


def _operator_of(first: int, stop: int, opening: int, closing: int, tags: Floats) -> int | None:
    """The nearest clear operator on the side that the tagger points to, or else the likeliest."""
    if tags[first, Tag.AFTER_OPERATOR] > 0:
        side = range(first - 1, opening - 1, -1)
        odds = tags[opening:first, Tag.OPERATOR][::-1]
    else:
        side = range(stop, closing)
        odds = tags[stop:closing, Tag.OPERATOR]
    if not side:
        return None
    nearest = int(np.minimum(odds, 0).argmax())
    return side[nearest] if odds[nearest] > OPERATOR_ODDS else None


def _operator_ends(tokens: Tokens, operators: Indices) -> list[int]:
    """Both "according to" and "points out" are operators of two words."""
    following = np.minimum(operators + 1, len(tokens) - 1)
    double = _TAKE_PARTICLE.find(tokens.hashes[operators]) > 0
    double &= _PARTICLES.find(tokens.hashes[following]) > 0
    double &= tokens.ends[following] > tokens.ends[operators]
    ends: list[int] = tokens.ends[operators + double].tolist()
    return ends
