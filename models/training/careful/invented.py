"""Examples of what the corpora lack: speakers who are no target, and kinds of headline."""

import random
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from windvane.models.analysis import Polarity
from windvane.models.training.corpora import Corpora
from windvane.models.training.examples import Example
from windvane.models.training.patterns import Book, filled, read_words
from windvane.models.training.teaching.answers import Answered
from windvane.models.training.teaching.material import RUNNING

_SPEAKERS, _PLAIN_HEADLINES = 5000, 10_000
_HEADLINES: dict[str, tuple[Polarity, int]] = {
    "routine": ("neutral", 10_000),
    "good_news": ("positive", 12_000),
    "bad_news": ("negative", 12_000),
}
_AIMED = 0.85
_SURE = 0.9
_CLAUSE = re.compile(r"[^，。；！？：,;!?:]{5,24}(?=[，。；]|$)")
_FRAMES = {
    "en": ["{x} said that {text}", '"{text}" {x} said.', "{x} {told} {text}"],
    "zh": ["{x}{said}，{text}", "{x}{said}：“{text}”", "{x}{firm}{day}{said}，{text}"],
}
_TOLD = ["warned that", "told reporters that", "argued that", "added:", "wrote that"]


def patterned_headlines(
    headlines: Sequence[Example], book: Book, chance: random.Random
) -> Iterator[Example]:
    """From patterns, about real firms: a loss that shrinks is good news, and a meeting is none."""
    firms = [str(example.target) for example in headlines]
    for slot, (label, count) in _HEADLINES.items():
        for firm in chance.choices(firms, k=count):
            text = filled(chance.choice(book[slot]), {**book, "x": [firm], "y": firms}, chance)
            target = firm if chance.random() < _AIMED else None
            yield Example(text[0].upper() + text[1:], target=target, label=label)


def plain_headlines(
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


def with_speakers(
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
