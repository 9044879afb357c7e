"""What Windvane says of one document.

`start` and `end` count code points in the text as it was sent, or in the title where `in_title`
is set. Scores have at most six decimals, so that the tables can sum them as whole millionths.
"""

from typing import Literal

import msgspec

from windvane.models.document import Document

Polarity = Literal["positive", "negative", "neutral"]
Stance = Literal["supportive", "non-supportive"]
Tag = Literal["problem", "request"]


class Word(msgspec.Struct, gc=False):
    """A word that carries opinion, with its score in context."""

    start: int
    end: int
    score: float
    negated: bool


class Holder(msgspec.Struct, omit_defaults=True, gc=False):
    """Who holds an opinion, and the word that reports it."""

    text: str
    start: int
    end: int
    operator: str
    name: str | None = None
    """Who is meant, where `text` is a pronoun or another spelling."""


class Sentence(msgspec.Struct, omit_defaults=True, gc=False):
    """A passage. Its score is exactly 0 when it holds no opinion."""

    start: int
    end: int
    subjectivity: float
    score: float
    holders: list[Holder]
    holder: str | None = None
    """The name under which this sentence's opinion is counted; none for the author's own."""
    in_title: bool = False
    words: list[Word] | None = None
    """Present only when an explanation was asked for."""
    co_holders: tuple[str, ...] = ()
    """Those who speak jointly with the `holder`."""


class Evidence(msgspec.Struct, omit_defaults=True, gc=False):
    """A passage for or against a topic, after the holder's weight and `anti`."""

    start: int
    end: int
    score: float
    stance: Stance
    words: list[Word]
    holder: str | None = None
    """The name under which the passage's holder is counted; none for the author's own words."""
    in_title: bool = False
    co_holders: tuple[str, ...] = ()
    """Those who speak jointly with the `holder`. It counts under each of them too."""

    @property
    def holders(self) -> tuple[str, ...]:
        return (self.holder, *self.co_holders) if self.holder else ()


class Opinion(msgspec.Struct, gc=False):
    """A document's opinion on one topic: the sum of its evidence."""

    topic: str
    score: float | None
    polarity: Polarity | None
    evidence: list[Evidence]


class Analysis(msgspec.Struct, gc=False):
    """Scores and polarity are `None` for a language without a model, or nothing to read."""

    id: str | None
    lang: str
    """`en`, `zh`, or `und` for any other language."""
    sp_score: float | None
    opinion_score: float | None
    polarity: Polarity | None
    subjectivity: float | None
    sentences: list[Sentence]
    opinions: list[Opinion]
    model: str
    """The version of the model that made this analysis."""
    tags: list[Tag] = []


def text_of(document: Document, passage: Sentence | Evidence) -> str:
    """The text or the title, whichever the passage's offsets count in."""
    return document.title or "" if passage.in_title else document.text
