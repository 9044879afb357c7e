"""Lessons that are derived from lexicons, patterns and labelled texts."""

import random
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from windvane.models.scoring.lexicon import WordFinder
from windvane.models.text.fold import fold
from windvane.models.text.tokens import owners, tokenise
from windvane.models.training.corpora import Corpora
from windvane.models.training.examples import (
    Example,
    per_rating,
)
from windvane.models.training.lessons import Lesson, LessonMaker
from windvane.models.training.patterns import Book, filled, pattern_examples, read_words

_DERIVED = 20_000
_SHORT = {"en": 120, "zh": 30}
_JOINTS = {
    "en": [", but ", ", while ", " and ", ". ", "; "],
    "zh": ["，", "，但是", "，而", "。", " "],
}
_VERDICT = re.compile(
    r"\b(I|We)(?: would| will| do| really| highly| definitely| totally| absolutely)* "
    r"((?:recommend|suggest|love|like|enjoy|trust) [^.!?,;]{2,50})[.!]"
    r"|(?:^|(?<=[.!] ))([A-Z][a-z]+(?: [a-z]+){0,2} (?:is|was|are|were))(?: very| really| so)? "
    r"([a-z]+)[.!]"
)
_REFUSALS = [
    "can't",
    "cannot",
    "can not",
    "couldn't",
    "wouldn't",
    "do not",
    "really can't",
    "won't",
]
_DENIALS = ["far from", "nowhere near", "not exactly", "hardly", "never"]
_SHORTFALLS = ["anything but", "less than", "a long way from", "supposed to be", "no longer"]


def derived_lessons(
    maker: LessonMaker,
    corpora: Corpora,
    lexicons: Sequence[dict[str, float]],
    facts: Sequence[str],
    seed: int,
) -> dict[str, Lesson]:
    """What no corpus teaches: single words, plain facts, grammar, and topics within reviews."""
    chance = random.Random(seed)
    headlines = corpora.get("targets/finance_headlines", [])
    book = read_words(maker.language)
    names = sorted({example.target for example in headlines if example.target} | {*book["name"]})
    things = book["thing"]
    made = pattern_examples(maker.language, names, 3 * _DERIVED, chance)
    words = {word: score for lexicon in lexicons[::-1] for word, score in lexicon.items()}
    reviews = list(_short_reviews(maker.language, corpora))
    aspects = list(_toward_things(reviews, things)) + corpora.get("targets/aspects", [])
    unnamed = [
        replace(review, target=chance.choice(chance.choice([names, things])))
        for review in chance.choices(reviews, k=_DERIVED)
    ]
    lessons = {
        "derived/words": maker.lesson(
            [Example(w) for w in words], [1.6 * s for s in words.values()]
        ),
        "derived/facts": _facts(maker, chance.sample(facts, min(len(facts), _DERIVED)), [*words]),
        "derived/unnamed": maker.lesson(unnamed),
        "derived/repeats": maker.lesson(_repeats(maker.language, corpora, chance)),
        "derived/aspects": maker.lesson(aspects),
        "derived/brands": maker.lesson(list(_brands(aspects, names, book, chance))),
        "derived/pairs": maker.lesson(list(_pairs(maker.language, aspects, chance))),
    }
    if denials := list(_denials(corpora, words, chance)):
        chosen = chance.sample(denials, min(len(denials), _DERIVED // 3))
        lessons["derived/denials"] = maker.lesson(*zip(*chosen, strict=True))
    for name, aimed in (("derived/patterns", False), ("derived/aimed_patterns", True)):
        chosen = [(example, score) for example, score in made if bool(example.target) == aimed]
        lessons[name] = maker.lesson(*zip(*chosen, strict=True))
    return lessons


def _short_reviews(language: str, corpora: Corpora) -> Iterator[Example]:
    """Short enough to hold one opinion, and with a clear sign."""
    for name, examples in corpora.items():
        for example in examples:
            if len(example.text) > _SHORT[language] or example.target:
                continue
            if example.stars in (1, 5):
                yield Example(example.text, label="positive" if example.stars == 5 else "negative")
            elif name in ("polarity/review_sentences", "polarity/shopping"):
                yield example


def _facts(maker: LessonMaker, sentences: Sequence[str], listed: Sequence[str]) -> Lesson:
    """An objective sentence with no word from a lexicon should score 0."""
    tokens = tokenise(sentences)
    found = tokens.sentence_of[WordFinder(listed).find(tokens).firsts]
    loaded = set(owners(tokens.text_bounds)[found].tolist())
    plain = [Example(text) for number, text in enumerate(sentences) if number not in loaded]
    return maker.lesson(plain, [0] * len(plain))


def _repeats(language: str, corpora: Corpora, chance: random.Random) -> list[Example]:
    """Saying a thing again does not change the stars that it deserves."""
    limit = _SHORT[language] / 2
    short = [e for rows in corpora.values() for e in rows if e.stars and len(e.text) <= limit]
    return [
        Example(chance.choice(" \n").join([row.text] * chance.randint(2, 12)), stars=row.stars)
        for row in per_rating(short, _DERIVED // 25, chance.getrandbits(32))
    ]


def _brands(
    aspects: Sequence[Example], names: list[str], book: Book, chance: random.Random
) -> Iterator[Example]:
    """An opinion of "the screen" is one of Acme in "Wu said that the Acme screen…"."""
    for example in chance.choices(aspects, k=_DERIVED // 2):
        name, thing = chance.choice(names), str(example.target)
        branded = filled("{owned}", {**book, "x": [name], "y": [thing]}, chance)
        text = filled("{lead}", book, chance) + example.text.replace(thing, branded, 1)
        yield replace(example, text=text, target=name)


def _pairs(language: str, aspects: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Two opinions on different things in one text, labelled toward one of them."""
    short = [example for example in aspects if len(example.text) <= 0.7 * _SHORT[language]]
    for _ in range(_DERIVED):
        own, other = chance.sample(short, 2)
        if str(own.target) not in other.text and str(other.target) not in own.text:
            first, second = chance.sample([own.text, other.text], 2)
            joint = chance.choice(_JOINTS[language])
            yield replace(own, text=first.rstrip(".!。！ ") + joint + second)


def _denials(
    corpora: Corpora, words: dict[str, float], chance: random.Random
) -> Iterator[tuple[Example, float]]:
    """Praise or blame from real reviews, as written and then denied, each with its score."""
    reviews = (row.text for rows in corpora.values() for row in rows[:12_000] if row.stars == 5)
    for praise in (found for text in reviews for found in _VERDICT.finditer(text)):
        who, deed, thing, quality = praise.groups()
        if deed and not re.search(r"\b(enough|more|not|no|but)\b", deed):
            yield Example(f"{who} {chance.choice(_REFUSALS)} {deed}."), -0.8
        elif words.get(quality, 0) > 0.3:
            denial = chance.choice(chance.choice([_DENIALS, _SHORTFALLS]))
            yield Example(f"{thing} {denial} {quality}."), -0.7
            if chance.random() < 0.15:
                yield Example(f"{thing.rpartition(' ')[0]} used to be {quality}."), -0.5
        else:
            continue
        yield Example(praise[0]), 0.9
    reviews = (row.text for rows in corpora.values() for row in rows[:12_000] if row.stars == 1)
    for blame in (found for text in reviews for found in _VERDICT.finditer(text)):
        if words.get(blame[4], 0) < -0.3:
            yield Example(f"{blame[3]} {chance.choice(_DENIALS)} {blame[4]}."), 0.5
            yield Example(blame[0]), -0.9


def _toward_things(reviews: Sequence[Example], things: Sequence[str]) -> Iterator[Example]:
    """A short review that names one thing is taken to be about it."""
    for review in reviews:
        text = fold(review.text)
        named = [thing for thing in things if thing in text]
        if len(named) == 1:
            yield replace(review, text=text, target=named[0])
