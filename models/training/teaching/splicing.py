"""New texts like those of a corpus, each with a stretch replaced by one of another text."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from windvane.models.training.examples import Example

_UNITS = {
    "en": [r".+?(?:[.!?]+\s+|$)", r".+?(?:[.!?,;:]+\s+|$)", r"\S+\s*"],
    "zh": [r".+?(?:[。！？!?\n]+|$)", r".+?(?:[。！？!?，,；\s]+|$)", r"[ -~]+|.{1,2}"],
}
"""Sentences, clauses and words."""
_UNIT_SHARES = (0.4, 0.35, 0.25)
_LONGEST = {"en": 700, "zh": 320}
_OUTSIDE_SHARE, _LIKE_SHARE = 0.3, 0.4
_COMMON = 100


def spliced(
    corpus: Sequence[Example],
    outside: Sequence[list[str]],
    count: int,
    language: str,
    chance: random.Random,
) -> Iterator[Example]:
    """Without labels. Rare ratings are drawn as often as common ones.

    Most stretches come from the corpus, many from a text of the same rating or target. The rest
    come from the `outside` collections, which bring in words that the corpus lacks.
    """
    units = [re.compile(pattern, re.DOTALL) for pattern in _UNITS[language]]
    texts, alike = [example.text for example in corpus], defaultdict(list)
    for example in corpus:
        alike[example.stars, example.target].append(example.text)
    sizes = Counter(round(example.stars or 0) for example in corpus)
    for example in chance.choices(
        corpus, [1 / sizes[round(one.stars or 0)] for one in corpus], k=count
    ):
        luck, donors = chance.random(), alike[example.stars, example.target]
        if luck < _OUTSIDE_SHARE:
            donors = chance.choice(outside)
        elif luck > _OUTSIDE_SHARE + _LIKE_SHARE or len(donors) < _COMMON:
            donors = texts
        own, other = (text[: _LONGEST[language]] for text in (example.text, chance.choice(donors)))
        [coarsest] = chance.choices(range(len(units)), _UNIT_SHARES)
        for unit in units[coarsest:]:
            if len(pieces := unit.findall(own)) > 1:
                break
        removed, given = _stretch(len(pieces), chance), unit.findall(other)
        given = given[_stretch(len(given), chance)][: 2 * (removed.stop - removed.start) + 1]
        before, after = pieces[: removed.start], pieces[removed.stop :]
        if (
            example.target
            and example.target in own
            and example.target not in "".join(before + after)
        ):
            given = [*given, *(p for p in pieces[removed] if example.target in p)]
        parts = [*before, *given, *after]
        text = " ".join(map(str.strip, parts)) if language == "en" else "".join(parts)
        title = example.title if chance.random() < 0.5 else None
        if text.strip() and (
            not example.target or (example.target in text) == (example.target in own)
        ):
            yield Example(text, title, example.target)


def _stretch(count: int, chance: random.Random) -> slice:
    length = min(count, max(1, round(count * chance.uniform(0.2, 0.7))))
    start = chance.randint(0, count - length)
    return slice(start, start + length)
