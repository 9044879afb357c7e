"""Finds particular documents in the archive: by ref, number, reprint group, author or topic."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import md5

import msgspec

from windvane.models.document import Document
from windvane.models.topics.topic import Topic
from windvane.monitor.archive.engine import Engine, Parameters, numbers
from windvane.monitor.archive.schema import COUNTS
from windvane.monitor.archive.search import may_match
from windvane.monitor.counting.carriers import Member
from windvane.monitor.counting.changes import Ledger
from windvane.monitor.counting.identity import HALVES, Entry
from windvane.monitor.counting.record import Record

CORRECTED = """SELECT document FROM analyses
    WHERE document IN (SELECT document FROM analyses WHERE corrected)
    GROUP BY document HAVING argMax(corrected, step)"""

_RECORDS_AT_ONCE = 1000
_CHARACTERS_AT_ONCE = 2_000_000
_MOST_TOPICS_SOUGHT = 50
"""For more at once, reading every document costs less than the search."""

_decode_entry = msgspec.json.Decoder(Entry | str | None).decode
_decode_records = msgspec.json.Decoder(Record).decode_lines

Sized = tuple[int, int]
"""A document's number, and its size: that of its text, and of its record if that is known."""


class Records:
    """Implements `Past`, through which the counting rules read the archive."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.topic_names: Callable[[], Mapping[int, str]] = dict
        """Gives the topics' present names by table. Records are renamed to these when read."""

    def ledger(self, refs: Collection[bytes]) -> Ledger:
        if not refs:
            return {}
        wanted = dict(zip(map(HALVES.unpack, refs), refs, strict=True))
        found = self._engine.rows(
            tuple[int, int, str],
            f"""SELECT ref, rest, argMax(entry, step) FROM ledger
            WHERE ref IN {numbers(first for first, _ in wanted)} GROUP BY ref, rest""",
        )
        return {wanted[row[:2]]: _decode_entry(row[2]) for row in found if row[:2] in wanted}

    def records(self, numbered: Collection[int]) -> dict[int, Record]:
        """The records with these numbers, leaving out versions that were replaced or erased."""
        return self.with_texts(self.without_texts(numbered))

    def without_texts(self, numbered: Collection[int]) -> dict[int, Record]:
        """The records as stored: with no text, and under the names that their topics had then."""
        if not numbered:
            return {}
        sql = f"""SELECT argMax(record, step) FROM analyses
            WHERE document IN {numbers(numbered)} GROUP BY document"""
        lines = self._engine.run(sql, None, "TabSeparatedRaw")
        return {record.number: record for record in _decode_records(lines)}

    def with_texts(self, records: dict[int, Record]) -> dict[int, Record]:
        """Gives each its text, or marks it as expired."""
        if not records:
            return records
        chosen = f"WHERE document IN {numbers(records)}"
        texts = self._engine.rows(
            tuple[int, str, str, str, str],
            f"SELECT document, text, title, author, url FROM documents {chosen}",
        )
        for record in records.values():
            record.expired = True
        for number, text, *others in texts:
            if found := records.get(number):
                found.expired, document = False, found.document
                document.text = text
                document.title, document.author, document.url = (each or None for each in others)
        names = self.topic_names()
        return {number: record.renamed(names) for number, record in records.items()}

    def wordings(self, numbered: Collection[int]) -> list[Document]:
        """The text and the identity of some versions, whether or not they count."""
        sql = f"SELECT text, id, title, source FROM documents WHERE document IN {numbers(numbered)}"
        found = self._engine.rows(tuple[str, str, str, str], sql) if numbered else []
        return [Document(text, id, title, source=of or None) for text, id, title, of in found]

    def leaders(self, groups: Collection[int], besides: Collection[int]) -> list[Member]:
        if not groups:
            return []
        return self._engine.rows(
            Member,
            f"""SELECT topic, reprint_group, time, ref, document FROM opinions
            WHERE reprint_group IN {numbers(groups)} AND {COUNTS}
                AND document NOT IN {numbers([0, *besides])}
            ORDER BY polarity = 'reprint', time, ref LIMIT 1 BY topic, reprint_group""",
        )

    def by_ref(self, ref: bytes) -> Record | None:
        entry = self.ledger([ref]).get(ref)
        numbered = entry.documents[-1:] if isinstance(entry, Entry) else []
        return next(iter(self.records(numbered).values()), None)

    def in_batches(self, wanted: Iterable[Sized]) -> Iterator[list[Record]]:
        """In the order given. A generator would hold on to each batch while its reader waits."""
        return map(self.in_order, batches(wanted))

    def in_order(self, numbered: Sequence[int]) -> list[Record]:
        found = self.records(numbered)
        return [found[number] for number in numbered if number in found]

    def sizes(self, numbered: Sequence[int]) -> list[Sized]:
        """In the order given, of those whose text is kept."""
        found = dict(self._sized(f"document IN {numbers(numbered)}", Parameters()))
        return [(number, found[number]) for number in numbered if number in found]

    def corrected(self) -> Iterator[Record]:
        for batch in self.in_batches(self._sized(f"document IN ({CORRECTED})", Parameters())):
            yield from batch

    def by_author(self, author: str, source: str | None, limit: int) -> list[tuple[str, str]]:
        """The source and id of documents of which any kept version is by an author."""
        parameters = Parameters()
        where = f"author = {parameters.bind(author)}"
        where += f" AND source = {parameters.bind(source)}" if source else ""
        return self._engine.rows(
            tuple[str, str],
            f"""SELECT DISTINCT source, id FROM documents
            WHERE {where} AND document NOT IN (SELECT document FROM erased) LIMIT {limit:d}""",
            parameters,
        )

    def sources_of(self, texts: Collection[str]) -> list[tuple[str, int]]:
        """The sources that have most of some texts, each with how many."""
        if not texts:
            return []
        hashes = (
            int.from_bytes(md5(t.encode(), usedforsecurity=False).digest()[:8]) for t in texts
        )
        return self._engine.rows(
            tuple[str, int],
            f"""SELECT source, uniqExact(halfMD5(text)) AS found FROM documents
            WHERE size IN {numbers(map(len, texts))} AND halfMD5(text) IN {numbers(hashes)}
                AND document NOT IN (SELECT document FROM erased)
            GROUP BY source ORDER BY found DESC, source LIMIT 5""",
        )

    def candidates(self, topics: dict[int, Topic] | None, below: int, limit: int) -> list[Sized]:
        """Kept documents that are on some topics or may be (or any), the highest numbers first."""
        parameters, where = Parameters(), f"document < {below:d}"
        if topics and len(topics) <= _MOST_TOPICS_SOUGHT:
            on_them = f"SELECT document FROM opinions WHERE topic IN {numbers(topics)}"
            either = " OR ".join(f"({may_match(t, parameters.bind)})" for t in topics.values())
            matching = f"SELECT document FROM documents WHERE {where} AND ({either})"
            where += f" AND document IN ({on_them} UNION ALL {matching})"
        return self._sized(where, parameters, f"LIMIT {limit:d}")

    def fitting(self, wanted: Sequence[Sized]) -> list[int]:
        """The numbers of the first documents, as many as fit in memory with their records."""
        sql = f"""SELECT document, max(length(record)) FROM analyses
            WHERE document IN {numbers(number for number, _ in wanted)} GROUP BY document"""
        stored = dict(self._engine.rows(tuple[int, int], sql))
        return next(batches((number, size + stored.get(number, 0)) for number, size in wanted))

    def _sized(self, where: str, parameters: Parameters, limit: str = "") -> list[Sized]:
        sql = f"SELECT document, size FROM documents WHERE {where} ORDER BY document DESC {limit}"
        return list(dict(self._engine.rows(tuple[int, int], sql, parameters)).items())


def batches(wanted: Iterable[Sized]) -> Iterator[list[int]]:
    """
    >>> list(batches([(1, 10), (2, 3_000_000), (3, 10)]))
    [[1, 2], [3]]
    """
    batch, characters = [], 0
    for number, size in wanted:
        batch.append(number)
        characters += size
        if len(batch) == _RECORDS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
