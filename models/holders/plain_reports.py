"""Rules beside the English tagger, which overrule its tags where the wording is plain.

The tagger reads "…event C and D disproves" as one phrase, knows few verbs of disputing, misses the
agent of a passive, and may stop half way through a name.
"""

import numpy as np

from windvane.models.holders.english_words import DAYS, LEGAL_FORMS, PARTICLES
from windvane.models.holders.tagger import Floats, Tag
from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Flags, Indices, Kind

_DISPUTING = """denies denied disputes disputed disproves disproved refutes refuted rebuts rebutted
    rejects disagrees disagreed"""
_JUDGED = "criticised criticized condemned denounced praised hailed applauded"
RULED_VERBS = Vocabulary(f"{_DISPUTING} {_JUDGED}".split())
_DISPUTES = Vocabulary(_DISPUTING.split())
_JUDGEMENTS = Vocabulary(_JUDGED.split())
BY = Vocabulary(["by"])
_AFTER_NAMES = ". , ; ( and as for in on at over after with when who because"
_AFTER_AGENT = Vocabulary(_AFTER_NAMES.split())
"""After any other word the name may only qualify the agent: "by Leeds fans"."""
_PARTICLES = Vocabulary(sorted(PARTICLES))
_NOT_IN_A_NAME = Vocabulary([*sorted(DAYS), "i"])
AND = Vocabulary(["and"])
_LEGAL_FORMS, _COMMA = Vocabulary(sorted(LEGAL_FORMS)), Vocabulary([","])
_LONGEST_NAME = 4
_SURE = 5.0
HOLDER_ODDS = -0.4
OPERATOR_ODDS = -1.5
"""The log odds from which a word is taken for one."""


def mark_plain_reports(
    tokens: Tokens, chosen: Indices, bounds: Indices, verbs: Flags, tags: Floats
) -> None:
    """Overrules `tags` for a name that "and" joins to another report, or that opens a dispute.

    Any first word has a capital, so there a name must have two.
    """
    hashes, capitalised = tokens.hashes[chosen], tokens.capitalised[chosen]
    after_name = np.append(False, capitalised[:-1])
    for verb in np.flatnonzero(verbs & ~capitalised & after_name).tolist():
        opening, first = bounds[np.searchsorted(bounds, verb, "right") - 1], verb
        while first > opening and capitalised[first - 1]:
            first -= 1
        if first == opening:
            reports = verb - first > 1 and _DISPUTES.find(hashes[verb : verb + 1])[0] > 0
        else:
            earlier = tags[opening:first, Tag.OPERATOR].max() > 0
            reports = earlier and AND.find(hashes[first - 1 : first])[0] > 0
        if reports and verb - first <= _LONGEST_NAME:
            tags[first:verb, Tag.HOLDER] = tags[verb, Tag.OPERATOR] = _SURE
            tags[first, Tag.AFTER_OPERATOR] = -_SURE


def mark_passive_agents(tokens: Tokens, chosen: Indices, bounds: Indices, tags: Floats) -> None:
    """In "the dam was praised by Ana Wu" she is the holder, and what comes before is judged."""
    hashes, capitalised = tokens.hashes[chosen], tokens.capitalised[chosen]
    passive = (_JUDGEMENTS.find(hashes[:-2]) > 0) & (BY.find(hashes[1:-1]) > 0) & capitalised[2:]
    for verb in np.flatnonzero(passive & ~capitalised[:-2]).tolist():
        sentence = np.searchsorted(bounds, verb, "right")
        opening, closing = bounds[sentence - 1 : sentence + 1]
        first = stop = verb + 2
        while stop < closing and capitalised[stop]:
            stop += 1
        ends = stop == closing or _AFTER_AGENT.find(hashes[stop : stop + 1])[0] > 0
        if stop > first and ends and not _NOT_IN_A_NAME.find(hashes[first : first + 1])[0]:
            tags[stop : min(stop + 1, closing), Tag.HOLDER] = -_SURE
            tags[verb, Tag.OPERATOR] = tags[opening:verb, Tag.CONTENT] = _SURE
            tags[first:stop, Tag.HOLDER] = tags[first, Tag.AFTER_OPERATOR] = _SURE


def mark_firms(tokens: Tokens, chosen: Indices, bounds: Indices, tags: Floats) -> None:
    """In "Acme, Inc. said" the holder does not begin after the comma."""
    hashes = tokens.hashes[chosen]
    for name in np.flatnonzero(_LEGAL_FORMS.find(hashes[2:])).tolist():
        form, closing = name + 2, bounds[np.searchsorted(bounds, name, "right")]
        after_comma = form < closing and _COMMA.find(hashes[name + 1 : form])[0] > 0
        if after_comma and tags[form, Tag.HOLDER] > HOLDER_ODDS:
            for tag in (Tag.HOLDER, Tag.AFTER_OPERATOR):
                tags[name:form, tag] = tags[form, tag]


def complete_names(tokens: Tokens, chosen: Indices, bounds: Indices, tags: Floats) -> None:
    """A word of a name is as much a holder as its neighbour: "Maria de la Cruz" is taken whole.

    A capital proves nothing in a first word, nor in a headline, where the operator has one too.
    """
    hashes = tokens.hashes[chosen]
    particle = _PARTICLES.find(hashes) > 0
    follows_word = np.append(False, tokens.kinds[chosen[:-1]] == Kind.LETTER.value)
    follows_word[bounds[:-1]] = False
    named = follows_word | np.append(particle[1:], False) | (tags[:, Tag.HOLDER] > HOLDER_ODDS)
    inside = (tokens.capitalised[chosen] & named | particle) & (_NOT_IN_A_NAME.find(hashes) == 0)
    opens = np.append(True, ~(inside[1:] & inside[:-1]))
    opens[bounds[:-1]] = True
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(chosen))
    holder = np.maximum.reduceat(tags[:, Tag.HOLDER], firsts)
    operator = np.maximum.reduceat(tags[:, Tag.OPERATOR], firsts)
    whole = (holder > HOLDER_ODDS) & (operator < OPERATOR_ODDS) & (lengths <= _LONGEST_NAME + 1)
    tags[np.repeat(whole, lengths), Tag.HOLDER] = np.repeat(holder[whole], lengths[whole])
