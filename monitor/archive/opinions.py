"""Exact answers about one topic's documents, in a range of time and under filters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from windvane.monitor.archive import sums
from windvane.monitor.archive.engine import Engine, Parameters, numbers
from windvane.monitor.archive.filters import Filters
from windvane.monitor.archive.querying import int64_array, period_of, read, within
from windvane.monitor.archive.schema import COUNTS
from windvane.monitor.clock import ALL_TIME, QUARTER, Span
from windvane.monitor.counting.facts import FACT, Facts, unpacked
from windvane.monitor.counting.sums import Rows, Standing

Order = Literal["newest", "positive", "negative", "best", "worst", "strongest", "sample"]
"""`best` and `worst` go by the strongest passage. `sample` is fair, and steady as more come."""

_KEYS: dict[Order, tuple[str, str]] = {
    "newest": ("time", "DESC"),
    "positive": ("score", "DESC"),
    "negative": ("score", "ASC"),
    "best": ("best", "DESC"),
    "worst": ("worst", "ASC"),
    "strongest": ("abs(score)", "DESC"),
    "sample": ("ref", "ASC"),
}
_BREAKDOWNS = {
    **{column: column for column in ("item", "source", "kind", "lang")},
    "polarity": "toString(polarity)",
    "tag": "arrayJoin(tags)",
    **{name: f"if({name}_bar > 0, toString({name}_bar), '')" for name in ("stars", "sp")},
}
BREAKDOWNS = (*_BREAKDOWNS, "author")
"""Besides the custom fields."""

_BRIEF_CELLS = "polarity, count() AS n, sum(sp) AS sp_sum, countIf(sp > 0) AS reviews"
_BRIEF_ROW = [
    *(f"sumIf(n, late = {{late}} AND polarity = {standing.value})" for standing in Standing),
    *("sumIf(sp_sum, late = {late})", "sumIf(reviews, late = {late})"),
]
_FACTS = """ref, document, time, item_hash, source_hash, score, sp, stars, polarity,
    toUInt8(kind = 'news')"""
_HITS_A_PAGE = 20_000


class Hit(NamedTuple):
    document: int
    size: int
    key: int | float
    ref: int
    group: int


class Group(NamedTuple):
    value: str
    rows: list[list[int]]


@dataclass(frozen=True)
class Opinions:
    engine: Engine = field(repr=False)
    table: int
    span: Span = ALL_TIME
    filters: tuple[Filters, ...] = ()

    def sums(self, edges: Sequence[int]) -> Rows:
        """A row for each period between consecutive `edges`, which lie within the range."""
        if not self.filters:
            [rows] = sums.by_period(self.engine, [self.table], edges)
        else:
            [rows] = sums.from_opinions(self.engine, [self.table], edges, *self._where())
        return np.asarray(rows)

    def extent(self) -> Span:
        """From the first document to just after the last, whatever the filters."""
        return sums.extents(self.engine, [self.table], self.span)[0]

    def count(self) -> int:
        where, parameters = self._where()
        sql = f"SELECT count() FROM opinions {where}"
        [(count,)] = read(self.engine, tuple[int], sql, parameters)
        return count

    def counts(self, edges: Sequence[int]) -> list[int]:
        """The documents in each period."""
        where, parameters = self._where()
        sql = f"SELECT {period_of('time', edges)} AS at, count() FROM opinions {where} GROUP BY at"
        found = dict(read(self.engine, tuple[int, int], sql, parameters))
        return [found.get(edge, 0) for edge in edges[:-1]]

    def breakdown(self, by: str, limit: int) -> tuple[list[Group], int]:
        """The row of each value of a field, the commonest first; and how many values there are."""
        return self._groups(by, sums.CELLS, [sums.ROW], f"LIMIT {limit:d}")

    def halves(self, by: str, middle: int, fewest: int, busiest: int) -> tuple[list[Group], int]:
        """As `breakdown`, with a row for before a time and one for after it.

        Each has the standings, the sum of the SP scores, and their number.
        Takes the values with `fewest` documents or more, and the `busiest` in any case.
        """
        halves = [[cell.format(late=late) for cell in _BRIEF_ROW] for late in (0, 1)]
        cells = f"time >= {middle:d} AS late, {_BRIEF_CELLS}"
        rank = "row_number() OVER (ORDER BY documents DESC, value)"
        enough = f"QUALIFY documents >= {fewest:d} OR {rank} <= {busiest:d}"
        return self._groups(by, cells, halves, "", enough)

    def fields(self) -> list[str]:
        """The names of the custom fields that these documents have."""
        where, parameters = self._where()
        sql = f"SELECT DISTINCT arrayJoin(fields.keys) AS name FROM opinions {where} ORDER BY name"
        return [name for (name,) in read(self.engine, tuple[str], sql, parameters)]

    def holders(self) -> list[tuple[str, int, int, int, int, int]]:
        """Each spelling's passages for and against, their score, and its documents on each side.

        A document counts under the first of a holder's spellings in it, so these add up.
        """
        where, parameters = self._where()
        older = f"topic = {self.table:d} AND {within(f'quarter * {QUARTER}', self.span)}"
        return read(
            self.engine,
            tuple[str, int, int, int, int, int],
            f"""SELECT name, sum(pro), sum(con), sum(its), sum(pro * first), sum(con * first) FROM (
                SELECT name, toInt64(its > 0) AS pro, toInt64(its < 0) AS con, its, nth = 1 AS first
                FROM (SELECT holders, holder_scores, arrayEnumerateUniq(
                        holder_keys, arrayMap(each -> sign(each), holder_scores)) AS nths
                    FROM opinions {where} AND notEmpty(holders))
                ARRAY JOIN holders AS name, holder_scores AS its, nths AS nth
                UNION ALL SELECT name, supportive, non_supportive, score, 0
                FROM older_holders FINAL WHERE {"0" if self.filters else older}
            ) GROUP BY name""",
            parameters,
        )

    def first(self, order: Order, limit: int, after: tuple[int, int] | None = None) -> list[Hit]:
        """Ties do not depend on arrival. `after` is a hit's key and ref."""
        (key, direction), (where, parameters) = _KEYS[order], self._where()
        where += _beyond(key, direction, after)
        sql = f"""SELECT document, size, {key}, ref, reprint_group FROM opinions {where}
            ORDER BY {key} {direction}, ref {direction} LIMIT {limit:d}"""
        return read(self.engine, Hit, sql, parameters)

    def page(
        self, order: Order, limit: int, after: tuple[int, int] | None
    ) -> tuple[list[Hit], int]:
        """`first`, and the number of all that match. A search of the texts is made only once."""
        if after or not any(filters.query for filters in self.filters):
            hits = self.first(order, limit, after)
            return hits, self.count() if after or len(hits) == limit else len(hits)
        (key, direction), (where, parameters) = _KEYS[order], self._where()
        sql = f"""SELECT document, size, {key}, ref, reprint_group, count() OVER ()
            FROM opinions {where} ORDER BY {key} {direction}, ref {direction} LIMIT {limit:d}"""
        found = read(self.engine, tuple[int, int, int, int, int, int], sql, parameters)
        return [Hit(*row[:-1]) for row in found], found[0][-1] if found else 0

    def pages(self) -> Iterator[list[Hit]]:
        """Of every hit, newest first, in bounded memory."""
        after = None
        while hits := self.first("newest", _HITS_A_PAGE, after):
            yield hits
            after = int(hits[-1].key), hits[-1].ref

    def reach(self, groups: Iterable[int]) -> dict[int, int]:
        """The size of those reprint groups that have copies in the topic, whatever the selection.

        It reads all of the topic's groups, so ask for many at once.
        """
        wanted = set(groups) - {0}
        sql = f"""SELECT reprint_group, count() AS n FROM opinions WHERE topic = {self.table:d}
            AND reprint_group IN {numbers(wanted)} AND {COUNTS}
            GROUP BY reprint_group HAVING n > 1"""
        return dict(read(self.engine, tuple[int, int], sql)) if wanted else {}

    def facts(self, limit: int | None = None) -> Facts:
        """Oldest first."""
        return self._facts(*self._where(), "time, ref", limit)

    def latest_facts(self, limit: int, after: tuple[int, int] | None) -> Facts:
        where, parameters = self._where()
        where += _beyond("time", "DESC", after)
        return self._facts(where, parameters, "time DESC, ref DESC", limit)

    def name(self, hashed: int) -> str | None:
        """The item or source behind a hash that a fact carries."""
        sql = f"""SELECT if(item_hash = {hashed:d}, item, source) FROM opinions
            WHERE topic = {self.table:d} AND {hashed:d} IN (item_hash, source_hash) LIMIT 1"""
        return next(iter(self.engine.column(sql)), None) if hashed else None

    def subquery(self, columns: str) -> tuple[str, Parameters]:
        where, parameters = self._where()
        return f"(SELECT {columns} FROM opinions {where})", parameters

    def during(self, span: Span) -> "Opinions":
        return replace(self, span=span)

    def narrowed(self, filters: Filters) -> "Opinions":
        return replace(self, filters=(*self.filters, filters)) if filters else self

    def _facts(self, where: str, parameters: Parameters, order: str, limit: int | None) -> Facts:
        sql = f"SELECT {_FACTS} FROM opinions {where} ORDER BY {order}"
        sql += f" LIMIT {limit:d}" if limit else ""
        return unpacked(self.engine.run(sql, parameters, "RowBinary"))

    def _groups(
        self, by: str, cells: str, rows: Sequence[Sequence[str]], limit: str, qualify: str = ""
    ) -> tuple[list[Group], int]:
        where, parameters = self._where()
        source = f"opinions {where}"
        if by == "author":
            source = f"""(SELECT *, sp_bar, stars_bar FROM {source}) AS o
                ANY INNER JOIN (SELECT document, author FROM documents) AS d USING document"""
        value = by if by == "author" else _BREAKDOWNS.get(by) or f"fields[{parameters.bind(by)}]"
        arrays = ", ".join(map(int64_array, rows))
        found = read(
            self.engine,
            tuple[str, list[list[int]], int, int],
            f"""SELECT value, [{arrays}], count() OVER (), sum(n) AS documents
            FROM (SELECT {value} AS value, {cells} FROM {source} GROUP BY ALL)
            WHERE value != '' GROUP BY value {qualify} ORDER BY documents DESC, value {limit}""",
            parameters,
        )
        return [Group(*each[:2]) for each in found], found[0][2] if found else 0

    def _where(self) -> tuple[str, Parameters]:
        parameters, in_range = Parameters(), within("time", self.span)
        tests = [f"topic = {self.table:d}", in_range, COUNTS]
        for filters in self.filters:
            tests += (f"({test})" for test in filters.conditions(parameters, in_range))
        return "WHERE " + " AND ".join(tests), parameters


def few_facts(engine: Engine, since: Mapping[int, int], most: int) -> dict[int, Facts]:
    """By table, oldest first: all from its time on. A topic that has over `most` is left out.

    A query costs some milliseconds however little it finds, so this one serves many topics.
    """
    wanted = " OR ".join(f"(topic = {table:d} AND time >= {at:d})" for table, at in since.items())
    sql = f"""SELECT topic, {_FACTS} FROM opinions WHERE ({wanted}) AND {COUNTS}
        ORDER BY topic, time, ref LIMIT {most + 1:d} BY topic"""
    rows = np.frombuffer(engine.run(sql, None, "RowBinary"), [("table", "<u4"), ("fact", FACT)])
    found = {table: rows["fact"][rows["table"] == table] for table in since}
    return {table: facts for table, facts in found.items() if len(facts) <= most}


def _beyond(key: str, direction: str, after: tuple[int, int] | None) -> str:
    if after is None:
        return ""
    sign, (last, ref) = "<" if direction == "DESC" else ">", after
    return f" AND {key} {sign}= {last:d} AND ({key} != {last:d} OR ref {sign} {ref:d})"
