"""Decides which tokens open a sentence."""

import re

import numpy as np

from windvane.models.text.fold import CodePoints, as_text, code_points
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import (
    Flags,
    Hashes,
    Indices,
    Kind,
    Kinds,
    among,
    even_cuts,
    flagged,
    ranges,
)

MAX_SENTENCE_TOKENS = 250
"""Text with no punctuation is cut at this length, which bounds the work on any one passage."""
_MAX_QUOTATION_TOKENS = 120

_ABBREVIATIONS = Vocabulary(
    """mr mrs ms dr prof sr jr st mt ft gen gov sen rep rev lt col sgt capt cmdr adm pres supt
    dept univ assn inc corp co ltd bros ave blvd rd vs approx est fig vol pp rs jan feb aug sept
    oct nov dec calif fla ariz conn mich minn tenn colo okla wis reps sens""".split()  # noqa: SIM905
)
_BEFORE_NUMBERS = Vocabulary(["no", "nos", "mar", "apr", "jun", "jul", "sep", "p"])
_STOPS = code_points(".!?。…")
_OPENING_QUOTES = code_points("“「『„«〝﹁")
_CLOSING_QUOTES = code_points("”」』»〞﹂")
_BRACKETS = code_points(")]'》】")
_SPEAKER = re.compile(
    r"[^\"\n.!?:,]{0,50}\b(?:said|says|asked|asks|added|wrote|replied|told|shouted|tweeted)\b"
    r"[^\"\n.!?:,]{0,40}[.\n]|(?:said|says|asked|added|wrote)\b"
    r"|[^\"\n。!?:,]{1,30}(?:说|说道|表示|指出|称|强调|认为|坦言|直言|感叹|问|写道|告诉记者)[。,\n]"
    r"(?!\s?\")"
)


class SentenceFinder:
    """Works on the tokens of a batch, in text that ends with a line break and a space."""

    def __init__(
        self, raw: CodePoints, folded: CodePoints, starts: Indices, ends: Indices, kinds: Kinds
    ) -> None:
        self._folded, self._starts, self._ends, self._kinds = folded, starts, ends, kinds
        self._raw = raw
        self._first = folded.take(starts)

    def openings(self, hashes: Hashes, text_bounds: Indices) -> Indices:
        """The first token of each sentence, given the first token of each text."""
        count = len(self._starts)
        opens = np.zeros(count + 1, bool)
        opens[text_bounds] = True
        opens[self._after_line_breaks(opens)] = True
        quotes, closing = self._quotes()
        after_stops = self._after_stops(hashes, quotes[closing], opens)
        if len(quotes):
            after_stops = after_stops[~self._quoted(quotes, closing, opens)[after_stops]]
        opens[after_stops] = True
        return even_cuts(flagged(opens), MAX_SENTENCE_TOKENS)

    def _is_lower(self, tokens: Indices) -> Flags:
        first = self._raw[self._starts[tokens]]
        return (first >= ord("a")) & (first <= ord("z"))

    def _after_line_breaks(self, opens: Flags) -> Indices:
        """A single break before a small letter only wraps a line."""
        breaks = flagged(self._folded == ord("\n"))
        following = self._starts.searchsorted(breaks)
        if not len(following := following[~opens[following]]):
            return following
        tokens, counts = np.unique(following, return_counts=True)
        wrapped = (
            self._is_lower(tokens) & (counts == 1) & (self._kinds[tokens - 1] != Kind.HAN.value)
        )
        openers: Indices = tokens[~wrapped]
        return openers

    def _quotes(self) -> tuple[Indices, Flags]:
        """The quotation marks, and which of them close. A straight one tells by its spacing."""
        quotes = flagged(self._first == ord('"'))
        if not len(quotes):
            return quotes, np.zeros(0, bool)
        places = self._starts[quotes]
        before, typed = self._folded[places - 1], self._raw[places]
        opening = (before <= ord(" ")) | (before == ord("(")) | (before == ord(":"))
        opening |= among(typed, _OPENING_QUOTES)
        return quotes, ~opening | among(typed, _CLOSING_QUOTES)

    def _after_stops(self, hashes: Hashes, closing_quotes: Indices, opens: Flags) -> Indices:
        """The tokens that follow a full stop and whatever trails it."""
        marks = flagged(self._kinds == Kind.MARK.value)
        stops = marks[among(self._first[marks], _STOPS)]
        trails = np.append(self._kinds == Kind.EMOJI.value, False)
        trails[stops] = trails[closing_quotes] = True
        brackets = marks[among(self._first[marks], _BRACKETS)]
        trails[brackets[self._ends[brackets - 1] == self._starts[brackets]]] = True
        others = flagged(~trails | opens)
        following = others[others.searchsorted(stops, side="right")]
        inside = ~opens[following] & ~opens[stops]
        stops, following = stops[inside], following[inside]
        if not len(stops):
            return following
        following = following[~self._goes_on(stops, following, hashes)]
        after_quote = flagged(self._first[following - 1] == ord('"'))
        speakers = [i for i in after_quote.tolist() if self._names_speaker(following[i])]
        return np.delete(following, speakers) if speakers else following

    def _goes_on(self, stops: Indices, following: Indices, hashes: Hashes) -> Flags:
        """Dots that end nothing: "Dept.", "J. Smith", "No. 5", "shop.com", "well... no"."""
        before, starts, ends = stops - 1, self._starts, self._ends
        letter = (self._kinds[before] == Kind.LETTER.value) & (ends[before] - starts[before] == 1)
        dotted = self._folded[starts[before] - 1] == ord(".")
        initial = letter & (dotted | (~self._is_lower(before) & (self._first[before] != ord("i"))))
        number = self._kinds[following] == Kind.DIGIT.value
        lower = self._is_lower(following)
        short = initial | (_ABBREVIATIONS.find(hashes[before]) > 0)
        short |= number & (_BEFORE_NUMBERS.find(hashes[before]) > 0)
        glued = (ends[following - 1] == starts[following]) & (lower | number)
        dot = self._first[stops] == ord(".")
        ellipsis = dot & ((self._first[before] == ord(".")) | (self._first[stops + 1] == ord(".")))
        ellipsis |= self._first[stops] == ord("…")
        comma = self._first[following] == ord(",")
        chinese = self._kinds[following] == Kind.HAN.value
        goes_on: Flags = comma | (ellipsis & lower) | (dot & ~chinese & (short | glued))
        return goes_on

    def _names_speaker(self, token: int) -> bool:
        """Is this the "Wu asked." that follows a quotation?"""
        start = self._starts[token]
        ahead = as_text(self._folded[start : start + 100]).partition("\n")[0]
        return _SPEAKER.match(ahead + "\n") is not None

    def _quoted(self, quotes: Indices, closing: Flags, opens: Flags) -> Flags:
        """Which tokens lie within a quotation that closes in its own paragraph."""
        pairs = flagged(~closing[:-1] & closing[1:])
        first, last = quotes[pairs], quotes[pairs + 1]
        paragraphs = flagged(opens)
        whole = paragraphs.searchsorted(first, "right") == np.searchsorted(
            paragraphs, last, "right"
        )
        whole &= last - first <= _MAX_QUOTATION_TOKENS
        quoted = np.zeros(len(opens), bool)
        quoted[ranges(first[whole] + 1, (last - first)[whole])] = True
        return quoted
