"""Words sum to a passage, and passages to an opinion (Ku et al., formulas 8 and 9)."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from windvane.models.analysis import Evidence, Holder, Opinion, Polarity, Sentence, Word
from windvane.models.holders.attribution import Attribution, main_speaker, named_holders
from windvane.models.holders.roster import Roster, is_topic
from windvane.models.scoring.batch import Batch
from windvane.models.scoring.focus import Focus
from windvane.models.scoring.method import WordScores
from windvane.models.text.words import Floats, Indices, flagged, lengths_of
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic

MILLION = 1_000_000
"""Sums are taken in whole millionths, so that they hold exactly in the output."""
_ARTICLE_SENTENCES = 6


def polarity(score: float, neutral_band: Sequence[float]) -> Polarity:
    if -neutral_band[0] <= score <= neutral_band[1]:
        return "neutral"
    return "positive" if score > 0 else "negative"


def _millionths(words: WordScores, passages: int) -> Floats:
    return np.bincount(words.passages, np.rint(words.scores * MILLION), passages).astype(np.float64)


def _words_by_passage(words: WordScores, passages: int) -> list[list[Word]]:
    scores = np.rint(words.scores * MILLION) / MILLION
    columns = (words.starts, words.ends, scores, words.negated)
    structs = list(map(Word, *(column.tolist() for column in columns)))
    bounds = words.passages.searchsorted(np.arange(passages + 1)).tolist()
    return list(map(structs.__getitem__, map(slice, bounds, bounds[1:])))


class Passages:
    """The sentences of a batch, with who speaks in each."""

    def __init__(
        self, batch: Batch, holders: Mapping[int, Sequence[Attribution]], require_holder: bool
    ) -> None:
        self._batch, self._holders, self._require_holder = batch, holders, require_holder
        bounds = batch.tokens.sentence_bounds
        self._starts: list[int] = batch.tokens.starts[bounds[:-1]].tolist()
        self._ends: list[int] = batch.tokens.ends[bounds[1:] - 1].tolist()

    @cached_property
    def _in_title(self) -> list[bool]:
        flags: list[bool] = self._batch.in_title.tolist()
        return flags

    def _admitted(self, words: WordScores, sentences: Indices) -> WordScores:
        if not self._require_holder:
            return words
        return words.take(np.isin(sentences, list(self._holders)))

    def sentences(self, words: WordScores, explain: bool) -> tuple[list[Sentence], list[float]]:
        """Every sentence of the batch, and each document's opinion score."""
        batch, count = self._batch, len(self._starts)
        words = self._admitted(words, words.passages)
        sums = _millionths(words, count)
        columns = (batch.subjectivity.round(3).tolist(), (sums / MILLION).tolist())
        nobody: list[list[Holder]] = [[] for _ in range(count)]
        sentences = list(map(Sentence, self._starts, self._ends, *columns, nobody))
        for number in flagged(batch.in_title).tolist():
            sentences[number].in_title = True
        if self._holders:
            self._name_holders(sentences, words)
        if explain:
            for sentence, its_words in zip(sentences, _words_by_passage(words, count), strict=True):
                sentence.words = its_words
        return sentences, (np.bincount(batch.document_of, sums, len(batch)) / MILLION).tolist()

    def _name_holders(self, sentences: list[Sentence], words: WordScores) -> None:
        spoken = list(self._holders)
        spoken_words = _words_by_passage(words.within(np.array(spoken, np.int64)), len(spoken))
        for number, its_words in zip(spoken, spoken_words, strict=True):
            speaker = self._speaker(number, its_words)
            sentences[number].holders = named_holders(self._holders[number])
            if speaker:
                sentences[number].holder = speaker.name
                sentences[number].co_holders = speaker.co_holders

    def opinions(
        self,
        focus: Focus,
        words: WordScores,
        topics: Sequence[Topic],
        matcher: Matcher,
        bands: Sequence[Sequence[float]],
        drop_self_praise: bool,
    ) -> list[Opinion]:
        """One for each reading. Under `anti` the words are reversed too, so that sums hold."""
        signs = np.repeat([-1 if topic.anti else 1 for topic in topics], lengths_of(focus.bounds))
        words = words._replace(scores=words.scores * signs[words.passages])
        words = self._admitted(words, focus.sentences[words.passages])
        sums = _millionths(words, len(focus.sentences)).tolist()
        by_passage = _words_by_passage(words, len(sums))
        sentences, bounds = focus.sentences.tolist(), focus.bounds.tolist()

        opinions = []
        for topic, band, first, stop in zip(topics, bands, bounds, bounds[1:], strict=False):
            evidence, total = [], 0.0
            for passage in range(first, stop):
                sentence, score = sentences[passage], sums[passage]
                names: list[str] = []
                if score and (topic.holders or sentence in self._holders):
                    roster = matcher.roster(topic)
                    speaker = self._speaker(sentence, by_passage[passage])
                    names, weight = self._names(sentence, speaker, roster)
                    if speaker and any(is_topic(name, topic, speaker.role) for name in names):
                        names, praise = [], (score > 0) != topic.anti
                        weight *= not (drop_self_praise and praise and self._in_article(sentence))
                    score = round(score * weight)
                if score:
                    total += score
                    evidence.append(self._evidence(sentence, score, by_passage[passage], names))
            total /= MILLION
            opinions.append(Opinion(topic.name, total, polarity(total, band), evidence))
        return opinions

    def _in_article(self, sentence: int) -> bool:
        """In a headline or a brief, "Acme says profit doubled" is the news itself."""
        batch = self._batch
        document = batch.document_of[sentence]
        sentences = batch.bounds[document + 1] - batch.bounds[document]
        return bool(batch.is_news[document] and sentences >= _ARTICLE_SENTENCES)

    def _speaker(self, sentence: int, words: list[Word]) -> Attribution | None:
        """Whoever speaks the passage's strongest attributed word."""
        strongest = sorted(words, key=lambda word: -abs(word.score))
        return main_speaker(self._holders.get(sentence, ()), [word.start for word in strongest])

    def _names(
        self, sentence: int, speaker: Attribution | None, roster: Roster
    ) -> tuple[list[str], float]:
        """With their highest weight. The author, as implicit holder, has a weight but no name."""
        if speaker:
            first = roster.look_up(speaker.name or roster.listed(speaker.holder.text), speaker.role)
            weights = dict([first, *map(roster.look_up, speaker.co_holders)])
            return [name for name in weights if name], max(weights.values())
        author = self._batch.documents[self._batch.document_of[sentence]].author
        return [], roster.look_up(author)[1]

    def _evidence(
        self, sentence: int, millionths: float, words: list[Word], names: list[str]
    ) -> Evidence:
        return Evidence(
            self._starts[sentence],
            self._ends[sentence],
            millionths / MILLION,
            "supportive" if millionths > 0 else "non-supportive",
            words,
            names[0] if names else None,
            self._in_title[sentence],
            tuple(names[1:]),
        )
