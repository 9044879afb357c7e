"""Parts joint speakers: "Ana Wu, Bo Lin and Cy Ek said", 王明华和李文静表示."""

import re

from windvane.models.holders.apposition import NEXT_WORD, WORD
from windvane.models.holders.chinese_names import find_name, joined_by_and
from windvane.models.holders.english_names import is_title
from windvane.models.holders.english_words import DAYS, OPENERS
from windvane.models.holders.names import has_han
from windvane.models.holders.report import Report
from windvane.models.text.fold import fold

_PERSON = rf"(?:[A-Z][a-z]{{1,3}}\. )?{WORD}{NEXT_WORD}*(?: \([^()]{{1,20}}\))?"
_OPENER = "|".join(sorted(word.title() for word in OPENERS | DAYS | {"last", "today"}))
_LIST = re.compile(rf"\b(?!(?:{_OPENER})[ ,])(?:{_PERSON}, ){{0,5}}{_PERSON} and {_PERSON}")
_AND = re.compile(r", | and ")
_CHINESE_AND = re.compile("[和与與及]")
_ENUMERATED = re.compile("(?:^|(?<=\\W))((?:\\w{2,3}、)+)$")
_REACH = 120
"""In characters."""


def speakers(text: str, report: Report) -> list[str]:
    """As they are written. The parts may yet be one name, as in "Marks and Spencer"."""
    written = text[report.start : report.end]
    if has_han(written):
        return _chinese_speakers(text[max(report.start - 20, 0) : report.start], written)
    if " and " not in text[report.start : report.end + 40]:
        return [written]
    listed = _list_around(text, report) or written
    return _AND.split(listed) if " and " in listed else [written]


def _list_around(text: str, report: Report) -> str | None:
    """The tagger stops at a comma, so it may have marked only a part of a list of names."""
    leads = report.start < report.operator_start
    start = max(report.start - _REACH, 0 if leads else report.operator_end)
    stop = report.operator_start if leads else report.end + _REACH
    for names in _LIST.finditer(text, start, stop):
        closed = leads or text[names.end() : names.end() + 1] in ".,"
        posts = is_title(names[0].rpartition(" ")[2])  # "Ana Wu, President and Chief Executive"
        if names.start() < report.end <= names.end() and closed and not posts:
            opens_sentence = not text[start : names.start()].strip(' \n"”.')
            first = min(names.start(), report.start) if opens_sentence else report.start
            return text[first : names.end()]
    return None


def _chinese_speakers(before: str, written: str) -> list[str]:
    parts = [written]
    if _CHINESE_AND.search(written):
        parts = [written[start:stop] for start, stop in joined_by_and(fold(written))]
    listed = _ENUMERATED.search(before) if before.endswith("、") else None
    earlier = listed[1].split("、")[:-1] if listed else []
    return [*earlier, *parts] if all(find_name(fold(name)) for name in earlier) else parts
