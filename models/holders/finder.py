"""The holders of a batch of texts, in either language."""

import re
from bisect import insort
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from windvane.models.analysis import Holder
from windvane.models.arrays import read_arrays
from windvane.models.holders.attribution import Attribution, Span
from windvane.models.holders.chinese import chinese_reports
from windvane.models.holders.english import EnglishHolders
from windvane.models.holders.quotations import carry, with_double_marks
from windvane.models.holders.references import References
from windvane.models.holders.report import Report
from windvane.models.holders.speech import is_speech
from windvane.models.text.tokens import Tokens, owners
from windvane.models.text.words import Flags

SHIPPED = Path(__file__).with_name("holders.npz")

_QUOTATION_END = re.compile("[,.!?，。！？](?:[\"”」]|'') ?$")


class HolderFinder:
    """Safe to share between threads. A text's holders do not depend on the others in its batch.

    >>> from windvane.models.text.tokens import tokenise
    >>> texts = ['Dr Ana Wu said the dam is unsafe. "It will fail," she added.']
    >>> found = HolderFinder.load().find(texts, tokenise(texts), ["en"], np.array([True]))
    >>> [(one.holder.text, one.holder.operator, one.name) for one in found[0] + found[1]]
    [('Dr Ana Wu', 'said', 'Ana Wu'), ('she', 'added', 'Ana Wu')]
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._english = EnglishHolders(arrays)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        return cls(read_arrays(path))

    def find(
        self, texts: Sequence[str], tokens: Tokens, languages: Sequence[str], news: Flags
    ) -> dict[int, list[Attribution]]:
        """By the sentence's number in `tokens`, for the sentences that have a holder.

        `news` says which texts were sent as news.
        """
        text_of = owners(tokens.text_bounds)
        language_of = np.array(languages, "U3")
        reports = []
        if "en" in languages:
            in_news = news[text_of] if news.any() else None
            reports += self._english.reports(tokens, (language_of == "en")[text_of], in_news)
        if "zh" in languages:
            reports += chinese_reports(tokens, (language_of == "zh")[text_of])

        if not reports:
            return {}
        found = {}
        starts = tokens.starts[tokens.sentence_bounds[:-1]]
        ends = tokens.ends[tokens.sentence_bounds[1:] - 1]
        for text, its_reports in groupby(reports, lambda report: int(text_of[report.sentence])):
            first, stop = tokens.text_bounds[text : text + 2].tolist()
            sentences = list(
                zip(starts[first:stop].tolist(), ends[first:stop].tolist(), strict=True)
            )
            attributed = _attribute(texts[text], sentences, first, list(its_reports))
            found.update({first + sentence: value for sentence, value in attributed.items()})
        return found


def _attribute(
    text: str, sentences: list[Span], first_sentence: int, reports: list[Report]
) -> dict[int, list[Attribution]]:
    references = References(text, sentences, first_sentence)
    quoted = with_double_marks(text)
    spoken = [
        one for one in reports if is_speech(text, one, sentences[one.sentence - first_sentence][1])
    ]
    found: dict[int, list[Attribution]] = {}
    sure = (report for report in spoken if not report.doubtful)
    for number, group in groupby(sure, lambda report: report.sentence - first_sentence):
        together = list(group)
        found[number] = [
            _named(text, report, _stretches(quoted, together, place, sentences[number]), references)
            for place, report in enumerate(together)
        ]
    carry(quoted, sentences, found)
    for report in spoken:
        if report.doubtful:
            others = found.setdefault(report.sentence - first_sentence, [])
            insort(others, Attribution(_holder(text, report), []), key=lambda one: one.holder.start)
    return found


def _named(text: str, report: Report, stretches: list[Span], references: References) -> Attribution:
    if not (names := references.names(report)):
        return Attribution(_holder(text, report), stretches)
    first, *others = map(references.as_written, names)
    holder = _holder(text, report, first)
    return Attribution(holder, stretches, first, names[0].role, co_holders=tuple(others))


def _holder(text: str, report: Report, name: str | None = None) -> Holder:
    written = text[report.start : report.end]
    operator = text[report.operator_start : report.operator_end]
    return Holder(written, report.start, report.end, operator, name if name != written else None)


def _stretches(text: str, reports: list[Report], place: int, sentence: Span) -> list[Span]:
    """From the operator to the next holder that is not within it, and what the holder closes."""
    report = reports[place]
    following = (
        _opening(other)
        for after, other in enumerate(reports[place + 1 :], place + 1)
        if not _is_within(reports, after, place)
    )
    stretches = [(report.operator_start, max(next(following, sentence[1]), report.operator_end))]
    first_outer = not report.nested and all(other.nested for other in reports[:place])
    opening = _opening(report)
    after_quotation = _QUOTATION_END.search(text, max(sentence[0], opening - 5), opening)
    if (report.follows_content or after_quotation) and first_outer and opening > sentence[0]:
        stretches.insert(0, (sentence[0], opening))
    return stretches


def _is_within(reports: list[Report], inner: int, outer: int) -> bool:
    """In "A says that B insists… and D denies…", D is within A's words, but not within B's."""
    if reports[inner].joined:
        return inner - 1 > outer
    return reports[inner].nested


def _opening(report: Report) -> int:
    return min(report.start - len(report.role), report.operator_start)
