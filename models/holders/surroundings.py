"""What the news tagger is told of a token besides its spelling: quotations, headlines, spacing."""

import numpy as np

from windvane.models.text.tokens import Tokens, owners
from windvane.models.text.words import Flags, Indices, Kind, flagged

_QUOTATION_STATES = 8
SURROUNDINGS = _QUOTATION_STATES + 16
_CAPITALS_IN_A_HEADLINE = 0.6


def surroundings(tokens: Tokens, chosen: Indices, bounds: Indices) -> Indices:
    """Two numbers below `SURROUNDINGS` for each chosen token."""
    sentence, openings = owners(bounds), bounds[:-1]
    touching = _touching(tokens)
    capitalised, letters = tokens.capitalised[chosen], tokens.kinds[chosen] == Kind.LETTER.value
    capitals, words = (
        np.add.reduceat(flags, openings, dtype=int) for flags in (capitalised, letters)
    )
    headline = capitals > _CAPITALS_IN_A_HEADLINE * words
    form = capitalised + 2 * headline[sentence] + 4 * touching[chosen]
    form[openings] += 8

    opened, closes = _quotation_states(tokens, chosen, touching)
    quotation = opened + 2 * closes + 4 * opened[openings][sentence]
    return np.stack([quotation, _QUOTATION_STATES + form])


def _touching(tokens: Tokens) -> Flags:
    """For each token, and one more: whether no space parts it from the one before in its text."""
    touching = np.zeros(len(tokens) + 1, bool)
    touching[1:-1] = tokens.starts[1:] == tokens.ends[:-1]
    touching[tokens.sentence_bounds[tokens.text_bounds]] = False
    return touching


def _quotation_states(tokens: Tokens, chosen: Indices, touching: Flags) -> tuple[Flags, Flags]:
    """Whether the text's last quotation mark opened one, and whether its next will close one."""
    marks = flagged(tokens.kinds == Kind.MARK.value)
    initials = tokens.spellings[tokens.spelling_bounds[marks]]
    single = initials == ord("'")
    text_bounds = tokens.sentence_bounds[tokens.text_bounds]
    doubled = single & (text_bounds[text_bounds.searchsorted(marks)] != marks)  # within one text
    doubled &= np.roll(single, 1) & (np.diff(marks, prepend=-2) == 1)
    quoting = (initials == ord('"')) | doubled
    quotes = marks[quoting]
    opens = ~touching[quotes - doubled[quoting]] & touching[quotes + 1]

    text = text_bounds.searchsorted(chosen, "right")
    quoted_text = np.append(text_bounds.searchsorted(quotes, "right"), -1)
    opens, following = np.append(opens, False), quotes.searchsorted(chosen, "right")
    opened = opens[following - 1] & (quoted_text[following - 1] == text)
    return opened, ~opens[following] & (quoted_text[following] == text)
