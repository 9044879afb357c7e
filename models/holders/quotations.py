"""Carries a holder through a quotation that goes on over several sentences."""

import re

from msgspec.structs import replace

from windvane.models.holders.attribution import Attribution, Span

_MARK = re.compile("\"|“|”|「|」|''")  # twice as fast as a class with one alternative
_OPENS = ('"', "“", "「", "''")
_CLOSES = ('"', "”", "」", "''")
_QUOTATION = re.compile(
    r"""["“](?<!\S.)[^"“”\n]*["”]"""
    r"""|[‘'](?<![^\s(:].)(?P<single>[A-Z](?:[^‘'\n]|(?<![\s(:])')*?[,.!?…])['’](?![\w'])"""
)
"""An apostrophe looks the same, so single marks count only around whole sentences. The search for
a closing one ends where another could open, so no text is searched twice."""
_STRAIGHT_OPENING = re.compile("'(?<!'')[A-Z]")
_LONGEST = 30
"""In sentences: a quotation mark that never closes must not claim a whole article."""
_BARE_TAG = 3
"""A sentence with no more than this many characters after its speech tag reports nothing itself."""


def with_double_marks(text: str) -> str:
    """A quotation in single marks gets double ones, unless it stands within another.

    >>> with_double_marks("‘It’s the residents’ dam,’ Wu said of the ‘wall’.")
    '“It’s the residents’ dam,” Wu said of the ‘wall’.'
    """
    if "‘" not in text and not _STRAIGHT_OPENING.search(text):
        return text
    return _QUOTATION.sub(lambda found: f"“{found[1]}”" if found["single"] else found[0], text)


def carry(text: str, sentences: list[Span], found: dict[int, list[Attribution]]) -> None:
    """Adds to `found`, whose keys count in `sentences`."""
    if not any(mark in text for mark in _OPENS + _CLOSES):
        return
    for sentence, attributions in list(found.items()):
        speaker = attributions[0]
        later = _quoted_after(text, sentences, sentence, found)
        for other in (*_quoted_before(text, sentences, sentence, speaker, found), *later):
            found[other] = [replace(speaker, stretches=[sentences[other]], carried=True)]


def _is_unpaired(text: str, sentence: Span) -> bool:
    return len(_MARK.findall(text, *sentence)) % 2 == 1


def _starts_paragraph(text: str, sentences: list[Span], sentence: int) -> bool:
    return sentence == 0 or "\n" in text[sentences[sentence - 1][1] : sentences[sentence][0]]


def _quoted_after(
    text: str, sentences: list[Span], sentence: int, found: dict[int, list[Attribution]]
) -> range:
    """The rest of an open quotation, and those that follow it with no other speaker."""
    own = sentences[sentence]
    inside = _is_unpaired(text, own) and not _closes_first(text, own)
    last = min(sentence + _LONGEST, len(sentences) - 1)
    for other in range(sentence + 1, last + 1):
        span = sentences[other]
        opens, unpaired = text.startswith(_OPENS, *span), _is_unpaired(text, span)
        if _starts_paragraph(text, sentences, other):
            inside = False
        whole = opens and (unpaired or text[span[0] : span[1]].rstrip(".。").endswith(_CLOSES))
        if other in found or not (inside or whole):
            return range(sentence + 1, other)
        inside ^= unpaired
    return range(sentence + 1, last + 1)


def _quoted_before(
    text: str,
    sentences: list[Span],
    sentence: int,
    speaker: Attribution,
    found: dict[int, list[Attribution]],
) -> range:
    """The start of a quotation that closes in the speaker's sentence, or just before a bare tag."""
    own = sentences[sentence]
    bare = own[1] - speaker.holder.end <= len(speaker.holder.operator) + _BARE_TAG
    after_quotation = sentence > 0 and text.endswith(_CLOSES, *sentences[sentence - 1])
    if (_is_unpaired(text, own) and _closes_first(text, own)) or (bare and after_quotation):
        for other in range(sentence - 1, max(sentence - _LONGEST, 0) - 1, -1):
            if other in found or _starts_paragraph(text, sentences, other + 1):
                break
            if text.startswith(_OPENS, *sentences[other]):
                return range(other, sentence)
    return range(0)


def _closes_first(text: str, sentence: Span) -> bool:
    """Is the sentence's first quotation mark a closing one?"""
    mark = _MARK.search(text, *sentence)
    if mark is None or mark.start() == sentence[0] or mark[0] in "“「":
        return False
    return mark[0] in "”」" or text[mark.start() - 1] not in " (:："
