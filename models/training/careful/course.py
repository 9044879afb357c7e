"""What the careful reader is shown, and how often."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from windvane.models.text.words import Floats
from windvane.models.training.careful.invented import (
    patterned_headlines,
    plain_headlines,
    with_speakers,
)
from windvane.models.training.corpora import Corpora, has_neutral, is_news
from windvane.models.training.examples import Example, polarity_chances
from windvane.models.training.patterns import pattern_examples, read_words
from windvane.models.training.teaching.answers import Answered
from windvane.models.training.teaching.material import RUNNING

_PASSES = {
    RUNNING: 2,
    "news": 1.3,
    "paragraphs": 0.9,
    "prose": 1.2,
    "posts": 0.8,
    "stances": 1.6,
    "aspects": 0.2,
    "spliced/running": 0,
    "targets/news_slant": 8,
    "targets/news_directed": 1.5,
    "targets/finance_negative": 0,
    "polarity/shopping": 0.1,
}
_OTHER_PASSES = {
    "targets": (1, 5),
    "polarity": (1, 5),
    "spliced/targets": (0.2, 1.2),
    "spliced/polarity": (0.15, 1.2),
    "sentences/stars": (0.15, 0.15),
}
"""Over reviews and over news. Reviews are few: the reader is for news."""
_EXCERPT_PASSES = {RUNNING: 7, "news": 2.2, "spliced/running": 1}
_OF_REVIEWS = ("aspects", "phone_posts")
"""These are shown as passages too, since `--reader careful` reads long reviews so."""
_PATTERNS = {"en": 9000, "zh": 40_000}


class Unit(NamedTuple):
    examples: Sequence[Example]
    chances: Floats
    passes: float
    excerpts: float
    """The share that are shown as passages of an article."""


def course(
    sets: Mapping[str, Answered], corpora: Corpora, language: str, seed: int
) -> Iterator[Unit]:
    """News is shown both as a text of its own and as a passage, in which only opinion counts."""
    chance = random.Random(seed)
    for name, taught in sets.items():
        of_reviews, of_news = _OTHER_PASSES.get(name.rpartition("/")[0], (0, 0))
        passes = _PASSES.get(name, of_news if is_news(name) else of_reviews)
        if count := round(min(passes, 1) * len(taught.examples)):
            chosen = chance.sample(range(len(taught.examples)), count)
            examples, chances = [taught.examples[n] for n in chosen], taught.polarities()[chosen]
            yield Unit(examples, chances, max(passes, 1), 0.4 if name.endswith(_OF_REVIEWS) else 0)
        if name in _EXCERPT_PASSES:
            yield Unit(taught.examples, taught.opinions(), _EXCERPT_PASSES[name], 1)

    named = [*corpora.get(RUNNING, []), *corpora.get("targets/finance_headlines", [])]
    names = sorted({str(example.target) for example in named} | {*read_words(language)["name"]})
    patterned, scores = zip(
        *pattern_examples(language, names, _PATTERNS[language], chance), strict=True
    )
    yield Unit(patterned, np.eye(3)[np.sign(scores).astype(int) + 1], 1, 0.5)
    if spoken := list(with_speakers(corpora, names, language, chance)):
        yield Unit(spoken, polarity_chances(spoken), 1, 0.5)
    if headlines := corpora.get("targets/finance_headlines"):
        made = list(patterned_headlines(headlines, read_words(language), chance))
        if "news" in sets and not has_neutral(headlines):
            made += plain_headlines(sets["news"], headlines, chance)
        yield Unit(made, polarity_chances(made), 2, 0)
