"""What narrows a question about a topic, and its SQL."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from windvane.models.analysis import Evidence, Stance, Tag
from windvane.models.document import Kind
from windvane.models.holders.names import key
from windvane.models.topics.query import Query
from windvane.monitor.archive.engine import Parameters, numbers
from windvane.monitor.archive.search import condition

Verdict = Literal["positive", "negative", "neutral", "unscored", "reprint"]
Language = Literal["en", "zh", "und"]


@dataclass(frozen=True)
class Raising:
    """Some themes of the topic that has this table."""

    table: int
    numbers: Sequence[int]
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Filters:
    """A document passes if it has one of the values of each filter that has any."""

    kind: Sequence[Kind] = ()
    source: Sequence[str] = ()
    item: Sequence[str] = ()
    lang: Sequence[Language] = ()
    polarity: Sequence[Verdict] = ()
    stance: Sequence[Stance] = ()
    """Has a passage of this stance; with `holder`, one of that holder's."""
    stars: Sequence[int] = ()
    sp: Sequence[int] = ()
    holder: Sequence[str] = ()
    author: Sequence[str] = ()
    tag: Sequence[Tag] = ()
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    query: Query | None = None
    q: str = ""
    """The query as it was typed."""
    theme: Raising | None = None
    refs: frozenset[int] = frozenset()
    """As `identity.short` gives them."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def wants(self, passage: Evidence) -> bool:
        """Whether a passage is one for which its document passes."""
        if self.stance and passage.stance not in self.stance:
            return False
        return not self.holder or not {*map(key, self.holder)}.isdisjoint(map(key, passage.holders))

    def conditions(self, parameters: Parameters, in_range: str) -> Iterator[str]:
        """Each is true of a row of `opinions`. `in_range` is the condition on its `time`."""
        bind = parameters.bind
        for column in ("kind", "source", "item", "lang", "polarity"):
            if values := getattr(self, column):
                yield f"{column} IN {bind(list(values))}"
        for column in ("stars", "sp"):
            if values := getattr(self, column):
                yield f"{column}_bar IN {numbers(values)}"
        for name, values in self.fields.items():
            yield f"fields[{bind(name)}] IN {bind(list(values))}"
        if self.tag:
            yield f"hasAny(tags, {bind(list(self.tag))})"
        if self.author:
            by_them = f"author IN {bind(list(self.author))}"
            yield f"document IN (SELECT document FROM documents WHERE {by_them})"
        signs = numbers({"supportive": 1}.get(s, -1) for s in self.stance) if self.stance else None
        if self.holder:
            theirs = f"has({bind(list(map(key, self.holder)))}, name)"
            theirs += f" AND sign(its) IN {signs}" if signs else ""
            yield f"arrayExists((name, its) -> {theirs}, holder_keys, holder_scores)"
        elif self.stance:
            yield " OR ".join(f"{stance.replace('-', '_')} > 0" for stance in self.stance)
        if self.refs:
            yield f"ref IN {numbers(self.refs)}"
        if theme := self.theme:
            yield f"""document IN (SELECT document FROM mentions FINAL WHERE topic = {theme.table:d}
                AND {in_range} AND hasAny(themes, array{numbers(theme.numbers)}))"""
        if self.query:
            yield condition(self.query, bind)
