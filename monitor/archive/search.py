"""A query as ClickHouse SQL, and the columns that it searches.

The columns hold search forms (`models/topics/search_form.py`). Their index alone answers words,
phrases, Chinese, prefixes and substrings. NEAR, capitals and the rarer wildcards take from it the
rows that have their words, and try a regular expression on those. A token has no ASCII
punctuation, so nothing that a user typed has a meaning in such an expression or in LIKE.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from windvane.models.document import Document
from windvane.models.scoring.batch import slices
from windvane.models.text.fold import fold
from windvane.models.topics.evaluation import text_at
from windvane.models.topics.fields import ANALYSIS_FIELDS, FIELDS, LIST_FIELDS, NUMBER, ORDERS
from windvane.models.topics.matching import beyond_words
from windvane.models.topics.query import MAX_TERMS
from windvane.models.topics.search_form import (
    CAPITALS,
    MARK,
    OPENING,
    SEPARATORS,
    WORD,
    search_forms,
    spellings,
)
from windvane.models.topics.terms import HAN
from windvane.models.topics.topic import Topic
from windvane.models.topics.tree import And, Field, Near, Not, Or, Place, Query, Term, leaves

Bind = Callable[[str | int | float | list[str]], str]
"""Takes a value as a parameter of the statement, and gives its placeholder."""

_PLACES: tuple[Place, ...] = get_args(Place)

SEARCH_SCHEMA = ",\n".join(
    f"{place}_tokens String, INDEX {place}_index {place}_tokens"
    " TYPE text(tokenizer = splitByNonAlpha, support_phrase_search = 1)"
    for place in _PLACES
)

_CHARACTERS_AT_ONCE = 50_000
_MAX_NEEDLES = 255
"""The most that ClickHouse takes in one `multiSearchAny`."""
_ONLY_IN_DOCUMENTS = ("id", "author", "url", "target")
_TEXT_TESTS = {
    "=": "{} = {}",
    "starts": "startsWith({}, {})",
    "ends": "endsWith({}, {})",
    "contains": "position({}, {}) > 0",
}
_SETTINGS = (
    "SETTINGS text_index_like_min_pattern_length = 2, text_index_like_max_postings_to_read = 5000"
)
"""Short and common prefixes are looked up in the index too, which is quicker than a scan."""
_REST_OF_TOKEN = f"[^{SEPARATORS}]*"
_ANY_WORD = f"[{WORD}{CAPITALS}]"
_UP_TO_A_WORD = f"[^{WORD}{CAPITALS}]*"


def search_columns(documents: Sequence[Document]) -> dict[str, list[str]]:
    """The values of `SEARCH_SCHEMA`'s columns."""
    titles = [text_at(d, "title") if d.title else "" for d in documents]
    texts = [text_at(d, "text") for d in documents]
    markup = [
        "" if text == d.text and title == (d.title or "") else text_at(d, "markup")
        for d, title, text in zip(documents, titles, texts, strict=True)
    ]
    columns = {"title_tokens": titles, "text_tokens": texts, "markup_tokens": markup}
    return {name: _forms(column) for name, column in columns.items()}


def _forms(texts: Sequence[str]) -> list[str]:
    """Few documents have markup, and many have no title."""
    some = [text for text in texts if text]
    parts = slices([len(text) + 1 for text in some], _CHARACTERS_AT_ONCE)
    forms = (form for part in parts for form in search_forms(some[part]))
    return [next(forms) if text else MARK for text in texts]


def condition(query: Query, bind: Bind) -> str:
    """True of the `opinions` rows that match."""
    if isinstance(query, Not):
        return f"NOT ({condition(query.part, bind)})"
    if not isinstance(query, And | Or):
        return _in_documents(query, bind) if _needs_documents(query) else _sql(query, bind)

    inner = [part for part in query.parts if _needs_documents(part) and not _needs_opinions(part)]
    conditions = [condition(part, bind) for part in query.parts if part not in inner]
    unwanted = tuple(part.part for part in inner if isinstance(part, Not))
    if inner and len(unwanted) == len(inner):  # far fewer documents have a word than lack it
        opposite = Or(unwanted) if isinstance(query, And) else And(unwanted)
        conditions.append(f"NOT ({_in_documents(opposite, bind)})")
    elif inner:
        conditions.append(_in_documents(type(query)(tuple(inner)), bind))
    return _all(conditions) if isinstance(query, And) else _any(conditions)


def may_match(topic: Topic, bind: Bind) -> str:
    """True of every `documents` row that the matcher would put on the topic, and of few others."""
    rest = beyond_words(topic)
    conditions = [_sql(_despite_ignoring(rest) if topic.ignore else rest, bind)]
    conditions += [_any_of(words, bind) for words in (topic.concepts, topic.require) if words]
    return _any([_all(conditions), f"target = {bind(topic.name)}"])


def _needs_documents(query: Query) -> bool:
    return any(
        isinstance(leaf, Term) or leaf.name in _ONLY_IN_DOCUMENTS for leaf, _ in leaves(query)
    )


def _needs_opinions(query: Query) -> bool:
    return any(isinstance(f, Field) and f.name in ANALYSIS_FIELDS for f, _ in leaves(query))


def _in_documents(query: Query, bind: Bind) -> str:
    return f"document IN (SELECT document FROM documents WHERE {_sql(query, bind)} {_SETTINGS})"


def _sql(query: Query, bind: Bind) -> str:
    """True of the matching rows of a table that has every column which the query needs."""
    match query:
        case Term():
            return _any(_term(query, place, bind) for place in query.places)
        case Near():
            return _any(_near(query, place, bind) for place in _PLACES if _sides(query, place))
        case Field():
            return _field(query, bind)
        case Not(part):
            return f"NOT ({_sql(part, bind)})"
        case And(parts):
            return _all(_sql(part, bind) for part in parts)
        case Or(parts):
            return _one_of(parts, bind) or _any(_sql(part, bind) for part in parts)


def _one_of(parts: Sequence[Query], bind: Bind) -> str | None:
    """One test for a list of items or of sources, which may be thousands long."""
    fields = [part for part in parts if isinstance(part, Field) and part.operator == "="]
    names = {field.name for field in fields}
    if len(fields) == len(parts) and names in ({"item"}, {"source"}):
        return f"{names.pop()} IN {bind([str(field.value) for field in fields])}"
    return None


def _term(term: Term, place: Place, bind: Bind) -> str:
    indexed = _indexed(term, place, bind)
    rows = spellings(term)
    if term.open_start or term.open_end:
        exact = term.open_end and len(rows[0]) == 1
    else:
        exact = CAPITALS not in "".join(rows[0])
    return indexed if exact else _all([indexed, _matches(place, _pattern([term]), bind)])


def _indexed(term: Term, place: Place, bind: Bind) -> str:
    """What the index can tell of a term: its whole tokens in a row, and its open ones anywhere."""
    column, choices = f"{place}_tokens", []
    for row in spellings(term):
        tokens, pieces = [token[1:] for token in row], []
        if term.open_start:
            pieces.append(tokens.pop(0).removeprefix(OPENING))
        if term.open_end and tokens:
            pieces.append(tokens.pop())
        tests = [f"{column} LIKE {bind(f'%{piece}%')}" for piece in pieces]
        if tokens:
            function = "hasPhrase" if len(tokens) > 1 else "hasAllTokens"
            tests.append(f"{function}({column}, {bind(tokens)})")
        choices.append(_all(tests))
    return _any(choices)


def _sides(near: Near, place: Place) -> list[list[Term]]:
    """The terms of both sides that are sought in a place, unless one side has none."""
    sides = [[term for term in side if place in term.places] for side in (near.left, near.right)]
    return sides if all(sides) else []


def _near(near: Near, place: Place, bind: Bind) -> str:
    sides = _sides(near, place)
    left, right = map(_pattern, sides)
    between = f"(?:{MARK}{_UP_TO_A_WORD})?(?:{_ANY_WORD}{_UP_TO_A_WORD}){{0,{near.distance}}}"
    pattern = f"(?:{left}{between}{right}|{right}{between}{left})"
    present = [_any(_indexed(term, place, bind) for term in side) for side in sides]
    return _all([*present, _matches(place, pattern, bind)])


def _pattern(terms: Iterable[Term]) -> str:
    """A regular expression for the tokens of any of the terms, from the first one's separator."""
    choices = []
    for term in terms:
        for row in spellings(term):
            pattern = "".join(row).replace(WORD, _ANY_WORD) + _REST_OF_TOKEN * term.open_end
            if term.open_start:
                pattern = f"[{SEPARATORS}]{_REST_OF_TOKEN}{pattern.partition(OPENING)[2]}"
            choices.append(pattern)
    return f"(?:{'|'.join(choices)})"


def _matches(place: Place, pattern: str, bind: Bind) -> str:
    return f"match({place}_tokens, {bind(f'{pattern}[{SEPARATORS}]')})"


def _field(field: Field, bind: Bind) -> str:
    """As `fields.passes`. Only a name of `FIELDS` is written into the statement."""
    name, sign, value = field.name, field.operator, bind(field.value)
    if isinstance(field.value, int):
        present = {"time": "true", "score": "polarity NOT IN ('unscored', 'reprint')"}
        return _all([present.get(name, f"{name} > 0"), f"{name} {sign} {value}"])
    if name in LIST_FIELDS:
        return f"arrayExists(entry -> {_TEXT_TESTS[sign].format('entry', value)}, {name}s)"
    column = f"toString({name})" if name in FIELDS else f"fields[{bind(name)}]"
    if sign in ORDERS:
        compared = f"toDecimal128OrZero({column}, 18) {sign} toDecimal128({value}, 18)"
        return _all([f"match({column}, {bind(f'^{NUMBER}$')})", compared])
    return _TEXT_TESTS[sign].format(column, value) if field.value else f"{column} != ''"


def _despite_ignoring(query: Query, wanted: bool = True) -> Query:
    """A query that does not count on an unwanted word, since the topic may ignore it."""
    match query:
        case Term() | Near() if not wanted:
            return Or(())
        case Not(part):
            return Not(_despite_ignoring(part, not wanted))
        case And(parts) | Or(parts):
            return type(query)(tuple(_despite_ignoring(part, wanted) for part in parts))
    return query


def _any_of(concepts: Sequence[str], bind: Bind) -> str:
    """True of a document that may have one of these. A long list asks for one piece of each."""
    pieces = [_pieces(concept) for concept in concepts]
    if not all(pieces):
        return "true"
    if sum(map(len, pieces)) <= MAX_TERMS:
        return _sql(Or(tuple(And(tuple(map(Or, some))) for some in pieces)), bind)

    tokens, substrings = [], []
    for term in (term for some in pieces for term in max(some, key=lambda p: len(p[0].text))):
        form = "".join(spellings(term)[0])[1:]
        if term.open_start or WORD in form:
            substrings.append(form.removeprefix(OPENING))
        else:
            tokens.append(form)
    tests = [("hasAnyTokens", bind(tokens))] if tokens else []
    for first in range(0, len(substrings), _MAX_NEEDLES):
        tests.append(("multiSearchAny", bind(substrings[first : first + _MAX_NEEDLES])))
    return _any(f"{test}({place}_tokens, {values})" for test, values in tests for place in _PLACES)


def _pieces(concept: str) -> list[tuple[Term, ...]]:
    """The words and runs of Chinese that every mention of a concept has, each in one of its ways.

    A concept is sought in the text as it came, so a piece may stand in markup. Next to Chinese or
    an apostrophe, a piece may be part of a longer token.
    """
    folded = fold(concept)
    loose = bool(re.search(f"['{HAN}]", folded))
    found = re.findall(f"[{HAN}]+|[^\\W_{HAN}]+", folded) or re.findall(r"\S", folded)
    pieces: list[tuple[Term, ...]] = []
    for piece in found:
        if re.match(f"[{HAN}]", piece):
            pieces.append((Term(piece, places=_PLACES),))
        elif loose or not piece.isalnum():
            pieces.append((Term(piece, True, True, _PLACES),))
        else:
            typed = piece.upper() if concept.isupper() and piece.isascii() else piece
            pieces.append((Term(typed, places=_PLACES), Term(f"{piece}'t", places=_PLACES)))
    return [ways for ways in pieces if spellings(ways[0])]


def _all(conditions: Iterable[str]) -> str:
    return f"({' AND '.join(conditions) or 'true'})"


def _any(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"
