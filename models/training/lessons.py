"""Labelled texts, laid out for the network, with the examples that are derived from them."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from windvane.models.fast.inputs import Inputs, document_inputs, topic_inputs
from windvane.models.scoring.batch import Batch, slices
from windvane.models.scoring.focus import focus_on
from windvane.models.scoring.lexicon import WordFinder
from windvane.models.scoring.subjectivity import NaiveBayes
from windvane.models.text.fold import fold
from windvane.models.text.tokens import owners, tokenise
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Floats, Indices
from windvane.models.topics.matching import Match, Matcher
from windvane.models.topics.topic import ALL, Topic
from windvane.models.training.corpora import Corpora
from windvane.models.training.examples import (
    RATINGS,
    Example,
    per_rating,
    polarity_chances,
    rating_chances,
)
from windvane.models.training.patterns import Book, filled, pattern_examples, read_words
from windvane.models.training.teaching.answers import Answered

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


class Lesson(NamedTuple):
    """Labels have an entry for each reading."""

    inputs: Inputs
    ratings: Floats
    """The chance of each, all 0 where there are none."""
    polarities: Floats
    """The same, of negative, neutral and positive."""
    scores: Floats
    """NaN where there is none."""

    @property
    def stars(self) -> Floats:
        """NaN where there are none."""
        return np.where(self.ratings.any(axis=1), self.ratings @ RATINGS, np.nan)

    @property
    def signs(self) -> Floats:
        """NaN where there is none."""
        return np.where(self.polarities.any(axis=1), self.polarities @ [-1, 0, 1], np.nan)

    def take(self, readings: Indices) -> "Lesson":
        return Lesson(self.inputs.take(readings), *(labels[readings] for labels in self[1:]))

    @staticmethod
    def joined(parts: Sequence["Lesson"]) -> "Lesson":
        inputs, *labels = zip(*parts, strict=True)
        return Lesson(Inputs.joined(inputs), *map(np.concatenate, labels))


def balancing_weights(labels: Floats | Indices) -> Floats:
    """A weight for each label, 1 on average, under which every class weighs the same."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights: Floats = len(labels) / len(sizes) / sizes[classes]
    return weights


class LessonMaker:
    def __init__(self, language: str, vocabulary: Vocabulary, bayes: NaiveBayes) -> None:
        self.language, self._vocabulary, self._bayes = language, vocabulary, bayes

    def lesson(self, examples: Sequence[Example], scores: Sequence[float] | None = None) -> Lesson:
        """The examples either all have a target, or none has."""
        return self._lesson(
            examples,
            rating_chances(examples),
            polarity_chances(examples),
            np.array(scores or np.nan),
        )

    def taught(self, answered: Answered) -> Lesson:
        chances = answered.ratings(), answered.polarities()
        return self._lesson(answered.examples, *chances, np.array(np.nan))

    def _lesson(
        self, examples: Sequence[Example], ratings: Floats, polarities: Floats, scores: Floats
    ) -> Lesson:
        """Without the examples that hold no token."""
        lesson = Lesson(
            self.inputs(examples), ratings, polarities, np.resize(scores, len(examples))
        )
        return lesson.take(np.flatnonzero(np.diff(lesson.inputs.bounds)))

    def inputs(self, examples: Sequence[Example]) -> Inputs:
        parts = slices([len(example.text) for example in examples], 500_000)
        return Inputs.joined([self._inputs(examples[part]) for part in parts])

    def _inputs(self, examples: Sequence[Example]) -> Inputs:
        documents = [example.document() for example in examples]
        batch = Batch(documents, self.language, self._bayes)
        inputs = document_inputs(batch, self._vocabulary)
        if examples[0].target is None:
            return inputs
        unmatched = Match(Topic(ALL), [], [], True, ALL)  # no target may have that name
        found = Matcher([]).match(documents)
        matches = [(number, next(iter(each), unmatched)) for number, each in enumerate(found)]
        return topic_inputs(batch, inputs, focus_on(batch, matches, True), self._vocabulary)

    def derived(
        self,
        corpora: Corpora,
        lexicons: Sequence[dict[str, float]],
        facts: Sequence[str],
        seed: int,
    ) -> dict[str, Lesson]:
        """What no corpus teaches: single words, plain facts, grammar, and topics within reviews."""
        chance = random.Random(seed)
        headlines = corpora.get("targets/finance_headlines", [])
        book = read_words(self.language)
        names = sorted(
            {example.target for example in headlines if example.target} | {*book["name"]}
        )
        things = book["thing"]
        made = pattern_examples(self.language, names, 3 * _DERIVED, chance)
        words = {word: score for lexicon in lexicons[::-1] for word, score in lexicon.items()}
        reviews = list(self._short_reviews(corpora))
        aspects = list(_toward_things(reviews, things)) + corpora.get("targets/aspects", [])
        unnamed = [
            replace(review, target=chance.choice(chance.choice([names, things])))
            for review in chance.choices(reviews, k=_DERIVED)
        ]
        lessons = {
            "derived/words": self.lesson(
                [Example(w) for w in words], [1.6 * s for s in words.values()]
            ),
            "derived/facts": self._facts(chance.sample(facts, min(len(facts), _DERIVED)), [*words]),
            "derived/unnamed": self.lesson(unnamed),
            "derived/repeats": self.lesson(self._repeats(corpora, chance)),
            "derived/aspects": self.lesson(aspects),
            "derived/brands": self.lesson(list(self._brands(aspects, names, book, chance))),
            "derived/pairs": self.lesson(list(self._pairs(aspects, chance))),
        }
        if denials := list(_denials(corpora, words, chance)):
            chosen = chance.sample(denials, min(len(denials), _DERIVED // 3))
            lessons["derived/denials"] = self.lesson(*zip(*chosen, strict=True))
        for name, aimed in (("derived/patterns", False), ("derived/aimed_patterns", True)):
            chosen = [(example, score) for example, score in made if bool(example.target) == aimed]
            lessons[name] = self.lesson(*zip(*chosen, strict=True))
        return lessons

    def _short_reviews(self, corpora: Corpora) -> Iterator[Example]:
        """Short enough to hold one opinion, and with a clear sign."""
        for name, examples in corpora.items():
            for example in examples:
                if len(example.text) > _SHORT[self.language] or example.target:
                    continue
                if example.stars in (1, 5):
                    yield Example(
                        example.text, label="positive" if example.stars == 5 else "negative"
                    )
                elif name in ("polarity/review_sentences", "polarity/shopping"):
                    yield example

    def _facts(self, sentences: Sequence[str], listed: Sequence[str]) -> Lesson:
        """An objective sentence with no word from a lexicon should score 0."""
        tokens = tokenise(sentences)
        found = tokens.sentence_of[WordFinder(listed).find(tokens).firsts]
        loaded = set(owners(tokens.text_bounds)[found].tolist())
        plain = [Example(text) for number, text in enumerate(sentences) if number not in loaded]
        return self.lesson(plain, [0] * len(plain))

    def _repeats(self, corpora: Corpora, chance: random.Random) -> list[Example]:
        """Saying a thing again does not change the stars that it deserves."""
        limit = _SHORT[self.language] / 2
        short = [e for rows in corpora.values() for e in rows if e.stars and len(e.text) <= limit]
        return [
            Example(chance.choice(" \n").join([row.text] * chance.randint(2, 12)), stars=row.stars)
            for row in per_rating(short, _DERIVED // 25, chance.getrandbits(32))
        ]

    def _brands(
        self, aspects: Sequence[Example], names: list[str], book: Book, chance: random.Random
    ) -> Iterator[Example]:
        """An opinion of "the screen" is one of Acme in "Wu said that the Acme screen…"."""
        for example in chance.choices(aspects, k=_DERIVED // 2):
            name, thing = chance.choice(names), str(example.target)
            branded = filled("{owned}", {**book, "x": [name], "y": [thing]}, chance)
            text = filled("{lead}", book, chance) + example.text.replace(thing, branded, 1)
            yield replace(example, text=text, target=name)

    def _pairs(self, aspects: Sequence[Example], chance: random.Random) -> Iterator[Example]:
        """Two opinions on different things in one text, labelled toward one of them."""
        short = [example for example in aspects if len(example.text) <= 0.7 * _SHORT[self.language]]
        for _ in range(_DERIVED):
            own, other = chance.sample(short, 2)
            if str(own.target) not in other.text and str(other.target) not in own.text:
                first, second = chance.sample([own.text, other.text], 2)
                joint = chance.choice(_JOINTS[self.language])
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
