"""The texts that a teacher is asked to label: the transfer sets (Hinton et al. 2015)."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

from windvane.models.training.corpora import has_neutral, is_held_out, is_news
from windvane.models.training.examples import Example
from windvane.models.training.teaching.material import RUNNING, Material
from windvane.models.training.teaching.splicing import spliced
from windvane.models.training.teaching.subjects import names_and_things, sentences_of

Row = TypeVar("Row")

_MANNERS = {
    "en": {
        "sentences": ["polarity/review_sentences"],
        "aspects": ["targets/aspects", "targets/mixed_aspects"],
        "news": [RUNNING, "targets/news_people", "targets/news_slant"],
        "paragraphs": ["targets/news_people", "targets/news_slant"],
        "prose": ["polarity/editorials", "polarity/tweets"],
        "posts": ["polarity/tweets"],
        "stances": ["targets/entity_tweets"],
    },
    "zh": {
        "sentences": ["polarity/sentences_hant"],
        "aspects": ["targets/phone_posts", "targets/news_entities"],
        "news": [RUNNING, "targets/news_entities"],
        "paragraphs": ["targets/news_entities"],
        "prose": ["polarity/sentences_hant"],
        "posts": ["polarity/weibo"],
        "stances": ["targets/open_targets"],
    },
}
"""The corpora in whose manner each kind of text is labelled."""
_POSTS = ("tweets", "weibo", "open_targets", "phone_posts")
_UNSPLICED = ("targets/finance_negative", "targets/news_directed", "intents/maalej")
"""Their labels are too loose to be worth more rows. So are those of a corpus without neutral."""
_CHARACTERS_A_PIECE = {"en": 4.4, "zh": 1.4}
_SPLICED_PIECES = {"stars": 3_500_000, "polarity": 3_500_000, "targets": 2_400_000}
_MOST_SPLICES = {"stars": 5, "polarity": 14, "targets": 9}
"""For each row of a corpus."""
_SENTENCES_A_CORPUS, _ASPECTS, _NEWS = 150_000, 220_000, 180_000
_PARAGRAPHS, _PROSE, _STANCES = 28_000, 70_000, 45_000
_SENTENCE_PIECES = (2, 70)


class Questions(NamedTuple):
    examples: list[Example]
    manners: list[str]
    """Corpora label differently, so a teacher answers in the manner of each of these."""


class QuestionMaker:
    def __init__(self, material: Material, language: str, effort: float, seed: int) -> None:
        self._material, self._corpora, self._language = material, material.train, language
        self._effort, self._chance = min(effort, 1), random.Random(seed)
        self._piece = _CHARACTERS_A_PIECE[language]

    def sets(self) -> Iterator[tuple[str, Questions]]:
        """A labelled corpus keeps its name, and the teacher's answers soften its labels."""
        for name, examples in chain(self._corpora.items(), self._made()):
            kind, _, source = name.partition("/") if name not in self._corpora else ("", "", "")
            manners = [name, source, *_MANNERS[self._language].get(kind, [])]
            if source.startswith("stars/"):
                manners.append("intents/clap")
            if examples and (known := [one for one in manners if one in self._corpora]):
                yield name, Questions(examples, known)

    def _made(self) -> Iterator[tuple[str, list[Example]]]:
        reviews = {
            name: self._sentences(self._texts(name), _SENTENCES_A_CORPUS)
            for name in self._corpora
            if name.startswith("stars/")
        }
        prose = self._sentences(self._articles, None)
        posts = [
            text for name in self._corpora if name.endswith(_POSTS) for text in self._texts(name)
        ]
        yield "news", self._some(self._toward(prose, names=3, things=0.3), _NEWS)
        yield "paragraphs", self._some(self._toward(self._paragraphs(), 3, 1), _PARAGRAPHS)
        yield "prose", self._some([Example(text) for text in prose], _PROSE)
        yield "posts", [Example(text) for text in self._sentences(posts, _PROSE)]
        yield "stances", self._some(self._toward(posts, names=1, things=2), _STANCES)
        every = self._some(list(chain(*reviews.values())), 2 * _ASPECTS)
        yield "aspects", self._some(self._toward(every, names=0.2, things=1), _ASPECTS)
        for name, sentences in reviews.items():
            yield f"sentences/{name}", [Example(text) for text in sentences]
        for name, corpus in self._corpora.items():
            if name not in _UNSPLICED and (not corpus[0].label or has_neutral(corpus)):
                if name.startswith("stars/"):
                    outside = [self._texts(other) for other in reviews]
                elif name == RUNNING or is_news(name):
                    outside = [prose, prose, posts]
                else:
                    outside = [*reviews.values(), *[prose, posts] * max(1, len(reviews) // 2)]
                yield (
                    f"spliced/{name}",
                    self._spliced(name, corpus, [one for one in outside if one]),
                )

    def _spliced(self, name: str, corpus: list[Example], outside: list[list[str]]) -> list[Example]:
        pieces = sum(len(example.text) for example in corpus) / len(corpus) / self._piece
        task = "stars" if corpus[0].stars else "targets" if corpus[0].target else "polarity"
        count = min(_SPLICED_PIECES[task] / pieces, _MOST_SPLICES[task] * len(corpus))
        count = int(self._effort * count) + 1
        return list(spliced(corpus, outside, count, self._language, self._chance))

    def _texts(self, name: str) -> list[str]:
        return list(dict.fromkeys(example.text for example in self._corpora[name]))

    @cached_property
    def _articles(self) -> list[str]:
        """News, posts on people and causes, and other prose."""
        names = [name for name in self._corpora if is_news(name)]
        return [*self._material.prose, *chain.from_iterable(map(self._texts, names))]

    @cached_property
    def _lower_case(self) -> set[str]:
        """The words that are capitalised only for opening a sentence or standing in a headline."""
        counts = Counter(word for text in self._articles for word in text.split())
        return {
            word for word in counts if word.islower() and counts[word] > counts[word.title()] / 9
        }

    def _sentences(self, texts: Sequence[str], count: int | None) -> list[str]:
        """Without repeats, and without those that are held out."""
        shortest, longest = (self._piece * pieces for pieces in _SENTENCE_PIECES)
        found = [
            sentence
            for sentence in dict.fromkeys(chain.from_iterable(sentences_of(texts)))
            if shortest <= len(sentence) <= longest
            and not is_held_out(Example(sentence), self._material.one_in)
        ]
        return found if count is None else self._some(found, count)

    def _paragraphs(self) -> list[str]:
        """Runs of sentences, as in a brief that is sent with its `target`."""
        joint, found = " " if self._language == "en" else "", []
        texts = [text for text in self._articles if len(text) > 120 * self._piece]
        for sentences in sentences_of(texts):
            for start in range(0, len(sentences) - 1, 3):
                run = joint.join(sentences[start : start + self._chance.randint(2, 8)])
                found.append(run[: int(230 * self._piece)])
        return found

    def _toward(self, texts: Sequence[str], names: float, things: float) -> list[Example]:
        """Toward up to so many of the names in each, and of the things."""
        examples = []
        for text in texts:
            found = names_and_things(text, self._language, self._lower_case)
            for subjects, wanted in zip(found, (names, things), strict=True):
                count = min(len(subjects), int(wanted + self._chance.random()))
                examples += [
                    Example(text, target=one) for one in self._chance.sample(subjects, count)
                ]
        return list(dict.fromkeys(examples))

    def _some(self, rows: list[Row], count: int) -> list[Row]:
        return self._chance.sample(rows, min(len(rows), int(self._effort * count) + 1))
