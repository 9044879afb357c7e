"""The system's own output in the annotation tags."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from windvane.models.analyser import Analyser
from windvane.models.analysis import Analysis, Sentence, Word
from windvane.models.document import Document
from windvane.models.holders.attribution import Attribution
from windvane.models.paper import tags
from windvane.models.paper.tags import Tag, Tagged
from windvane.models.text.tokens import tokenise
from windvane.models.topics.matching import Matcher

_Passage = tuple[float, list[Word]]

_ATTITUDES = {"positive": "POS", "negative": "NEG"}


class Exporter:
    """Attitudes are toward the first topic that a document is on, or else of the whole text."""

    def __init__(self, analyser: Analyser, matcher: Matcher) -> None:
        self._analyser, self._matcher = analyser, matcher

    def tagged(self, document: Document) -> Tagged:
        """A title becomes the first line of the text."""
        text = f"{document.title}\n{document.text}" if document.title else document.text
        whole = replace(document, text=text, title=None)
        (analysis,) = self._analyser.analyse([whole], self._matcher, explain=True)
        attitude, passages = self._verdict(analysis)
        found = [Tag(tags.DOCUMENT, 0, len(text), _ATTITUDES.get(attitude or "", "NEU"))]
        if analysis.sentences:
            # An analysis names the holders, but not how far each one's words reach.
            news = np.array([document.kind == "news"])
            holders = self._analyser.holders.find([text], tokenise([text]), [analysis.lang], news)
            for number, sentence in enumerate(analysis.sentences):
                score, words = passages.get(sentence.start, (0.0, []))
                found += _nested(_sentence(text, sentence, score, words, holders.get(number, [])))
        return Tagged(text, tags.outermost_first(found))

    def _verdict(self, analysis: Analysis) -> tuple[str | None, dict[int, _Passage]]:
        """The polarity, and each passage by its start."""
        if analysis.opinions:
            opinion = analysis.opinions[0]
            anti = any(topic.anti for topic in self._matcher.topics if topic.name == opinion.topic)
            return opinion.polarity, {
                each.start: (
                    each.score,
                    [replace(w, score=-w.score) if anti else w for w in each.words],
                )
                for each in opinion.evidence
            }
        if self._matcher.topics:
            return None, {}
        return analysis.polarity, {s.start: (s.score, s.words or []) for s in analysis.sentences}


def _sentence(
    text: str, sentence: Sentence, score: float, words: list[Word], holders: Sequence[Attribution]
) -> Iterator[Tag]:
    """The tags of one sentence, the more important first."""
    start, end = sentence.start, sentence.end
    yield Tag(tags.SENTENCE, start, end, "NEU" if not score else "SUP" if score > 0 else "NSP")
    named = [attribution for attribution in holders if not attribution.carried]
    for attribution in named:
        yield from _opinion(text, sentence, attribution)
    if score and not named:
        yield Tag(tags.SEGMENT, start, end, "PSV")
        yield Tag(tags.SOURCE, start, start, "IMP")
    for word in words:
        if word.score:  # as in figure 3, a keyword has its own polarity, before any negation
            positive = (word.score > 0) != word.negated
            yield Tag(tags.KEYWORD, word.start, word.end, "POS" if positive else "NEG")


def _opinion(text: str, sentence: Sentence, attribution: Attribution) -> Iterator[Tag]:
    holder = attribution.holder
    parts = [Tag(tags.SOURCE, holder.start, holder.end, "EXP")]
    operators = re.compile(re.escape(holder.operator)).finditer(text, sentence.start, sentence.end)
    nearest = min(operators, key=lambda found: abs(found.start() - holder.end), default=None)
    if nearest and holder.operator:
        parts.append(Tag(tags.OPERATOR, *nearest.span(), "PSV"))
    spans = [*attribution.stretches, *((part.start, part.end) for part in parts)]
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    yield Tag(tags.SEGMENT, max(first, sentence.start), min(last, sentence.end), "PSV")
    yield from parts


def _nested(found: Iterator[Tag]) -> list[Tag]:
    """Leaves out a tag that crosses an earlier one, which markup cannot express."""
    kept: list[Tag] = []
    for tag in found:
        if not any(_cross(*tags.outermost_first([tag, other])) for other in kept):
            kept.append(tag)
    return kept


def _cross(first: Tag, second: Tag) -> bool:
    return second.start < first.end < second.end
