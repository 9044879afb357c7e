"""What the careful reader is shown, and how often."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from windvane.models.analysis import Polarity
from windvane.models.text.words import Floats
from windvane.models.training.corpora import Corpora, has_neutral, is_news
from windvane.models.training.examples import Example, polarity_chances
from windvane.models.training.patterns import Book, filled, pattern_examples, read_words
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
_SPEAKERS, _PLAIN_HEADLINES = 5000, 10_000
_HEADLINES: dict[str, tuple[Polarity, int]] = {
    "routine": ("neutral", 10_000),
    "good_news": ("positive", 4000),
    "bad_news": ("negative", 4000),
}
_SURE = 0.9
_CLAUSE = re.compile(r"[^，。；！？：,;!?:]{5,24}(?=[，。；]|$)")
_FRAMES = {
    "en": ["{x} said that {text}", '"{text}" {x} said.', "{x} {told} {text}"],
    "zh": ["{x}{said}，{text}", "{x}{said}：“{text}”", "{x}{firm}{day}{said}，{text}"],
}
_TOLD = ["warned that", "told reporters that", "argued that", "added:", "wrote that"]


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
    if spoken := list(_speakers(corpora, names, language, chance)):
        yield Unit(spoken, polarity_chances(spoken), 1, 0.5)
    if headlines := corpora.get("targets/finance_headlines"):
        made = list(_headlines(headlines, read_words(language), chance))
        if "news" in sets and not has_neutral(headlines):
            made += _plain_headlines(sets["news"], headlines, chance)
        yield Unit(made, polarity_chances(made), 2, 0)


def _headlines(
    headlines: Sequence[Example], book: Book, chance: random.Random
) -> Iterator[Example]:
    """From patterns, about real firms: a loss that shrinks is good news, and a meeting is none."""
    firms = [str(example.target) for example in headlines]
    for slot, (label, count) in _HEADLINES.items():
        for firm in chance.choices(firms, k=count) if slot in book else ():
            deed = filled(chance.choice(book[slot]), {**book, "y": firms}, chance)
            yield Example(firm + deed, target=firm, label=label)


def _plain_headlines(
    news: Answered, headlines: Sequence[Example], chance: random.Random
) -> Iterator[Example]:
    """What someone does in a neutral sentence, as a firm's headline.

    Without these, a corpus of good and bad headlines would teach that there are no others.
    """
    own = {example.text for example in headlines}
    deeds = [
        clause[0]
        for example, neutral in zip(news.examples, news.polarities()[:, 1], strict=True)
        if neutral > _SURE and example.text not in own
        if (clause := _CLAUSE.match(example.text.partition(str(example.target))[2]))
    ]
    for deed in chance.sample(deeds, min(len(deeds), _PLAIN_HEADLINES)):
        firm = str(chance.choice(headlines).target)
        yield Example(firm + chance.choice(["", "："]) + deed, target=firm, label="neutral")


def _speakers(
    corpora: Corpora, names: Sequence[str], language: str, chance: random.Random
) -> Iterator[Example]:
    """A real opinion, put in someone's mouth: it stays with its target, and is none of them."""
    book = read_words(language) | {"told": _TOLD}
    opinions = [
        example
        for name in (RUNNING, "targets/news_people", "targets/open_targets")
        for example in corpora.get(name, [])
        if example.label != "neutral"
        and len(example.text) < (140 if language == "en" else 60)
        and not re.search('["“”]|said|表示', example.text)
    ]
    for example in chance.choices(opinions, k=_SPEAKERS if opinions else 0):
        speaker = chance.choice(names)
        before, after = chance.choice(_FRAMES[language]).split("{text}")
        frame = [filled(part, {**book, "x": [speaker]}, chance) for part in (before, after)]
        text = example.text.join(frame)
        if speaker not in example.text:
            own = chance.random() < 0.7
            yield (
                Example(text, target=speaker, label="neutral")
                if own
                else replace(example, text=text)
            )
