"""Tells speech from what only looks like it: a deed, an idiom, a dateline, a piece of a word."""

import re

from windvane.models.holders.english_words import WRITINGS
from windvane.models.holders.report import Report

_IDIOM = re.compile(r"that(?: being)? said,|it (?:is|was|has been) (?:said|\w+ed).", re.IGNORECASE)
_DATELINE = re.compile(r"[A-Z][A-Z .]+(?:, [\w .]{3,15})? \(\w+\) ?[-–—]")
_JOINED_ON = re.compile(r"(?<=[a-z])-[a-z]")
_PREPOSITION = re.compile(r"(?:^|\s)(?:[Ii]n|[Aa]t|[Aa]mong|[Ww]ith|[Oo]n|[Nn]ear) $")
_SHOWING = re.compile("(?:show|prove|mean|reflect|highlight|underscore)(?:s|e?d|n|t)?")
_FINDING = re.compile(rf"\b(?i:{'|'.join(sorted(WRITINGS))})|\b[a-z]+$")
_DEED_OR_SPEECH = """recall add post call note find found release issue offer charge file sign pass
    show return launch announce report withdraw withdrew name list open send sent raise drop cut"""
_VERB = re.compile(
    rf"(?:{'|'.join(_DEED_OR_SPEECH.split())})(?:s|e?d|ing|[dpt]?ed)?", re.IGNORECASE
)
_WORDS_FOLLOW = re.compile(
    r"""["“”:]|''|\b(?:that|how|why|what|whether|if|for|on|out|as|about|to be
    |is|are|was|were|has|have|had|will|would|can|could|may|might|should|must|did|does
    |statements?|reports?|letters?|polls?|videos?|ads?|messages?|warnings?|apolog\w+|pledge
    |plans?|support|endorsement|suits?|lawsuits?|complaints?|comments?|tweets?|memo)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(r"\bon (?:\d|[A-Z])|\bfor (?:\d|a refund|repair|safety)")
_OBJECT = re.compile(r" (?:the|a|an|its|their|his|her|all|some|more|\d[\d,.]*|[a-z]+s)\b")
_JUDGING = re.compile(r"(?:call|find|found)", re.IGNORECASE)


def is_speech(text: str, report: Report, sentence_end: int) -> bool:
    if _IDIOM.fullmatch(text, report.start, report.operator_end + 1):
        return False
    if _DATELINE.match(text, report.start) or _is_part_of_a_word(text, report):
        return False
    if report.start > report.operator_start or report.follows_content:
        return True
    operator = text[report.operator_start : report.operator_end]
    after_preposition = _PREPOSITION.search(text, max(report.start - 8, 0), report.start)
    if after_preposition and not operator.endswith("ing"):  # a subject only in "with Wu saying"
        return False
    if _SHOWING.fullmatch(operator) and not _FINDING.search(text, report.start, report.end):
        return False  # "Chernobyl showed that…" cites an event
    return not _is_deed(operator, text[report.operator_end : sentence_end])


def _is_part_of_a_word(text: str, report: Report) -> bool:
    """As "born" is of "born-again", and "known" of "well-known"."""
    if text[report.start : report.end].isalpha() and _JOINED_ON.match(text, report.start - 1):
        return True
    return bool(_JOINED_ON.match(text, report.end))


def _is_deed(operator: str, rest: str) -> bool:
    """`rest` is what follows the operator in its sentence: speech, or only a thing.

    >>> _is_deed("recalled", " the kettle today."), _is_deed("recalled", " the kettle was bad.")
    (True, False)
    """
    if not (_VERB.fullmatch(operator) and _OBJECT.match(rest)):
        return False
    clause = re.split(r"[,;]| (?:after|because|and|but|when|that (?:can|could|may)) ", rest)[0]
    if _JUDGING.match(operator) and len(clause.split()) > 2:  # "called the dam a disgrace"
        return False
    return not _WORDS_FOLLOW.search(_DATE.sub("", clause))
