"""Documents in, analyses out."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from windvane.models.analysis import Analysis, Opinion
from windvane.models.arrays import LANGUAGES
from windvane.models.careful.stretches import is_long
from windvane.models.document import Document
from windvane.models.holders.finder import HolderFinder
from windvane.models.loading import load_bayes, load_holders, load_method, prepare_process
from windvane.models.scoring.batch import Batch, slices
from windvane.models.scoring.focus import focus_on
from windvane.models.scoring.method import Method, Scores
from windvane.models.scoring.passages import Passages, polarity
from windvane.models.scoring.subjectivity import NaiveBayes
from windvane.models.text.language import languages
from windvane.models.text.words import Flags, Indices, lengths_of
from windvane.models.themes.tags import tags_of
from windvane.models.topics.matching import Match, Matcher

_BATCH_CHARACTERS = {"en": 600_000, "zh": 120_000}
"""Enough to spread NumPy's cost per call, in some tens of megabytes."""
_FOCUS_TOKENS = 200_000


class Analyser:
    """Safe to share between threads. An analysis never depends on the rest of its batch.

    >>> [analysis] = Analyser.load().analyse([Document("A wonderful kettle.")], Matcher([]))
    >>> analysis.lang, analysis.polarity
    ('en', 'positive')
    """

    def __init__(
        self,
        method: Method,
        subjectivity: Mapping[str, NaiveBayes],
        holders: HolderFinder | None = None,
        require_holder: bool = False,
    ) -> None:
        self.version = method.version + ("+holder" if require_holder else "")
        self._method = method
        self._subjectivity = subjectivity
        self._require_holder = require_holder
        self.holders = holders or HolderFinder.load()

    @classmethod
    def load(
        cls,
        model: Path | None = None,
        method: str = "default",
        lexicon: Path | None = None,
        require_holder: bool = False,
        reader: str | Path = "auto",
    ) -> Self:
        """`reader` is `auto`, `fast`, `careful`, or the folder of a classifier.

        With `require_holder`, a passage in which nobody is said to speak scores 0.
        """
        prepare_process()
        scorer = load_method(model, method, lexicon, reader)
        bayes = {language: load_bayes(model, language) for language in LANGUAGES}
        return cls(scorer, bayes, load_holders(model), require_holder)

    def analyse(
        self, documents: Sequence[Document], matcher: Matcher, *, explain: bool = False
    ) -> list[Analysis]:
        """One analysis for each document, in order. `explain` fills `Sentence.words`."""
        found = document_languages(documents)
        matches = matcher.match(documents)
        scored: dict[int, Analysis | None] = {}
        for language in LANGUAGES:
            numbers = [number for number, name in enumerate(found) if name == language]
            lengths = [len(documents[number].text) + 1 for number in numbers]
            for part in slices(lengths, _BATCH_CHARACTERS[language]):
                chosen = [documents[number] for number in numbers[part]]
                batch = Batch(chosen, language, self._subjectivity[language])
                its_matches = [matches[number] for number in numbers[part]]
                analyses = self._analyse(batch, its_matches, matcher, explain)
                scored.update(zip(numbers[part], analyses, strict=True))
        return [
            scored.get(number) or self._unscored(document, found[number], matches[number])
            for number, document in enumerate(documents)
        ]

    def _unscored(self, document: Document, language: str, matches: list[Match]) -> Analysis:
        opinions = [Opinion(match.topic.name, None, None, []) for match in matches]
        return Analysis(document.id, language, None, None, None, None, [], opinions, self.version)

    def _analyse(
        self,
        batch: Batch,
        matches: Sequence[list[Match]],
        matcher: Matcher,
        explain: bool,
    ) -> Iterator[Analysis | None]:
        tongues = [batch.language] * len(batch.texts)
        holders = self.holders.find(batch.texts, batch.tokens, tongues, batch.is_news.repeat(2))
        passages = Passages(batch, holders, self._require_holder)
        scores = self._method.score(batch)
        sentences, totals = passages.sentences(scores.words, explain)
        opinions = self._opinions(batch, passages, scores, matches, matcher)
        stars, subjectivity = scores.stars.round(3).tolist(), _mean_subjectivity(batch)
        bounds = batch.bounds.tolist()
        bands = self._bands(batch, np.arange(len(batch)), False, lengths_of(batch.bounds))
        tags = tags_of(batch, scores.stars)
        for number, readable in enumerate(batch.readable()):
            if not readable:
                yield None
                continue
            yield Analysis(
                batch.documents[number].id,
                batch.language,
                stars[number],
                totals[number],
                polarity(totals[number], bands[number]),
                subjectivity[number],
                sentences[bounds[number] : bounds[number + 1]],
                opinions[number],
                self.version,
                tags[number],
            )

    def _opinions(
        self,
        batch: Batch,
        passages: Passages,
        scores: Scores,
        matches: Sequence[list[Match]],
        matcher: Matcher,
    ) -> list[list[Opinion]]:
        """A topic that no word leads to takes the document's own scores; others are read toward."""
        pairs = [(document, match) for document, found in enumerate(matches) for match in found]
        sizes = lengths_of(batch.token_bounds)
        results: dict[int, Opinion] = {}
        for aimed in {match.aimed for _, match in pairs}:
            numbers = [n for n, (_, match) in enumerate(pairs) if match.aimed == aimed]
            for part in slices(sizes[[pairs[number][0] for number in numbers]], _FOCUS_TOKENS):
                chosen = [pairs[number] for number in numbers[part]]
                focus = focus_on(batch, chosen, self._method.follows_pronouns)
                words = scores.toward(focus) if aimed else scores.words.within(focus.sentences)
                topics = [match.topic for _, match in chosen]
                documents = np.array([document for document, _ in chosen])
                targeted = np.array(list(map(bool, focus.subjects)))
                bands = self._bands(batch, documents, targeted, lengths_of(focus.bounds))
                found = passages.opinions(
                    focus, words, topics, matcher, bands, self._method.drops_self_praise
                )
                results.update(zip(numbers[part], found, strict=True))
        opinions: list[list[Opinion]] = [[] for _ in matches]
        for number, (document, _) in enumerate(pairs):
            opinions[document].append(results[number])
        return opinions

    def _bands(
        self, batch: Batch, documents: Indices, targeted: Flags | bool, passages: Indices
    ) -> list[list[float]]:
        """How far below and above 0 a score is neutral. A stray remark decides no article.

        A short text is judged in one piece, so its score does not grow with its sentences.
        """
        long = is_long(batch, documents, targeted)
        widened = np.outer(
            (batch.is_news[documents] & long) * passages, self._method.bands_a_passage
        )
        bands: list[list[float]] = np.maximum(self._method.neutral_band, widened).tolist()
        return bands


def document_languages(documents: Sequence[Document]) -> list[str]:
    return languages([f"{doc.text}\n{doc.title}" if doc.title else doc.text for doc in documents])


def _mean_subjectivity(batch: Batch) -> list[float]:
    """Of each document: its sentences', weighted by their lengths."""
    sums = np.bincount(batch.document_of, batch.subjectivity * batch.lengths, len(batch))
    means: list[float] = (sums / np.maximum(lengths_of(batch.token_bounds), 1)).round(3).tolist()
    return means
