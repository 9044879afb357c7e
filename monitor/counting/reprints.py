"""The key that copies of one long text share.

It is a hash of every letter, digit and symbol, so that one word of a text's own sets it apart,
however much boilerplate stands around it. No key can forgive an edit and still promise that: two
texts that are each one edit from a third would share its key.

Only a news story gets leeway, at its two ends, which editors retitle and trim. A story is told from
a notice by the people in it, who speak and are spoken of. `stories.py` forgives it a little more.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from windvane.models.document import Document
from windvane.models.scoring.batch import slices
from windvane.models.text.fold import CodePoints, as_text, code_points, fold_table
from windvane.models.text.markup import without_markup
from windvane.monitor.counting.credits import without_credits

MIN_WORDS = 15
MIN_HAN = 25
"""A shorter text may well be written twice."""

_PEOPLE = re.compile(
    r" (?:said|says|told|he|she|his|her|him)\b(?<!or she)(?<!or her)(?! or\b|/)"
    r"|表示(?:，|：|[ ,:])|说(?:，|：|[ ,:])|說(?:，|：|[ ,:])|他(?<!其他)(?!人)|她".encode()
)
"""In UTF-8, which is quicker to search. "His or her" is nobody."""
_PEOPLE_IN_A_STORY = 3
_HEADINGS = re.compile(
    r"""(?:\W*+(?:[一-鿿]{1,12}+|(?:(?:[^\W\d一-鿿]|[,:'’-])++[ ]*+){1,7}+)
    (?:[!?。！？|—\n]|\.\n|(?<=\w{4})(?<!corp)\.\s)){0,3}""",
    re.VERBOSE | re.IGNORECASE,
)
"""Up to three sentences of a few words each, with no figure in them."""
_CUTS = (1800, 1300, 900)
"""A story is read up to the first of these that it reaches: bytes of letters, about five a word."""
_STORY_CHARACTERS = 3000
_STORY_WORDS = 500
_WORD = re.compile("[\u2e80-\ud7ff]|[^\0\u2e80-\ud7ff]+")
_CHARACTERS_AT_ONCE = 100_000
_FIRST_IDEOGRAPH = 0x2E80
_VARIANTS = "瞭藉甦彷揹覆像俱座炼", "了借苏仿背复象具坐链"
"""Characters that conversion between the scripts exchanges, though each script has both."""
_SILENT = ("P", "Z", "Cc", "Cf", "Cs", "Sk")
"""Unicode's categories of punctuation, spaces and the invisible."""


def group_numbers(documents: Sequence[Document]) -> list[int]:
    """Each document's reprint group as the stores hold it; 0 for none."""
    return [int.from_bytes((group or b"")[:8]) for group in reprint_groups(documents)]


def reprint_groups(documents: Sequence[Document]) -> list[bytes | None]:
    """Twelve bytes that a document shares with its copies on the same item; None if it is short.

    >>> text = "The kettle leaked on the first morning, and nobody at the shop has answered me yet."
    >>> texts = [text, f"RT @mei: {text.upper()}", f"{text} Avoid.", "Great app"]
    >>> first, copy, other, short = reprint_groups([Document(text) for text in texts])
    >>> first == copy, first == other, short
    (True, False, None)
    """
    parts = slices([len(document.text) + 1 for document in documents], _CHARACTERS_AT_ONCE)
    return [group for part in parts for group in _groups(documents[part])]


def story_words(document: Document) -> list[str] | None:
    """The first words of a news story, as they are compared. Each Chinese character is one."""
    text, story_from = _reading(document)
    if story_from is None:
        return None
    typed = code_points(f"  {text[: 10 * _STORY_WORDS]}")
    words = _WORD.findall(as_text(_marking_numbers(_letters().take(typed), typed)))[:_STORY_WORDS]
    return words if story_from <= len("".join(words).encode()) else None


def _groups(documents: Sequence[Document]) -> Iterator[bytes | None]:
    readings = [_reading(document) for document in documents]
    spellings = _spellings([text for text, _ in readings])
    for document, (_, story_from), letters in zip(documents, readings, spellings, strict=True):
        if not letters or _is_a_chant(letters):
            yield None
            continue
        cut = story_from and next((c for c in _CUTS if story_from <= c <= len(letters)), None)
        item = (document.item or "").encode()
        yield hashlib.sha256(b"%b\0%b" % (letters[:cut], item)).digest()[:12]


def _reading(document: Document) -> tuple[str, int | None]:
    """What is compared and, for a story, within how many bytes it has shown itself to be one."""
    text = without_credits(without_markup(document.text))
    if document.kind == "news":
        story = _HEADINGS.sub("", text, count=1)
        opening = story[:_STORY_CHARACTERS].encode().lower().replace(b"\n", b" ")
        people = list(islice(_PEOPLE.finditer(opening), _PEOPLE_IN_A_STORY))
        if len(people) == _PEOPLE_IN_A_STORY and len(opening) >= _CUTS[-1]:
            return story, people[-1].end() - opening.count(b" ", 0, people[-1].end())
        if people:
            return text, None
    return f"{text} {document.title}" if document.title else text, None


def _spellings(texts: Sequence[str]) -> list[bytes]:
    """Each text's letters, digits and symbols, folded. A short text has none."""
    typed = code_points(" ".join(["", *texts, ""]))
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    points = _letters().take(typed)
    is_han = points >= _FIRST_IDEOGRAPH
    opens_word = (points[:-1] == 0) & (points[1:] > 0) & ~is_han[1:]
    words, han = (
        np.diff(np.flatnonzero(marks).searchsorted(starts)) for marks in (opens_word, is_han)
    )
    long = (words * MIN_HAN + han * MIN_WORDS >= MIN_WORDS * MIN_HAN).tolist()

    points = _marking_numbers(points, typed)
    points[starts] = ord(" ")
    spellings = as_text(points).encode().translate(None, b"\0").split(b" ")[1:-1]
    return [letters * enough for letters, enough in zip(spellings, long, strict=True)]


def _marking_numbers(points: CodePoints, typed: CodePoints) -> CodePoints:
    """Marking where a number starts, and with which sign, keeps 15 from 1.5 and from -15."""
    is_digit = (points >= ord("0")) & (points <= ord("9"))
    numbers = np.flatnonzero(is_digit[1:] & ~is_digit[:-1]) + 1
    is_negative = (typed[numbers - 1] == ord("-")) & (points[numbers - 2] == 0)
    points[numbers] += np.where(is_negative, 0xE010, 0xE000).astype(np.uint32)
    return points


def _is_a_chant(letters: bytes) -> bool:
    """A phrase said over and over is a short text."""
    period = letters.find(letters[:24], 1, 84)
    return period > 0 and letters.startswith(letters[period:-12])


@cache
def _letters() -> CodePoints:
    """Each code point folded, or 0 if it says nothing. An asterisk may be a star in a rating."""
    kept = np.arange(0x110000, dtype=np.uint32)
    kept[[p for p in range(0x10000) if unicodedata.category(chr(p)).startswith(_SILENT)]] = 0
    kept[code_points("~|\ufe0f")], kept[ord("*")] = 0, ord("*")
    kept[code_points(_VARIANTS[0])] = code_points(_VARIANTS[1])
    return kept[fold_table()]
