"""The rows that a step adds to the archive, and their insertion, which can be repeated."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from windvane.models.holders.names import key
from windvane.models.topics.fields import field_text
from windvane.monitor import clock
from windvane.monitor.archive.engine import Engine
from windvane.monitor.archive.schema import QUARTERS_A_DAY, SUMS
from windvane.monitor.archive.search import search_columns
from windvane.monitor.counting.changes import Changes
from windvane.monitor.counting.facts import name_hash
from windvane.monitor.counting.holdings import Replaced
from windvane.monitor.counting.identity import HALVES, Entry, short
from windvane.monitor.counting.record import Passages, Record
from windvane.monitor.counting.sums import MILLION, Contribution, Sums

_REVISIONS_A_STEP = 2**24

_NAMES = {
    "documents": """document arrived import time updated id title text author url item source kind
        target stars fields """
    + " ".join(search_columns([])),
    "analyses": "document step corrected record",
    "opinions": """topic time polarity supportive non_supportive supportive_score
        non_supportive_score score sp counted_stars ref document revision stars size reprint_group
        kind lang item source item_hash source_hash fields tags best worst holders holder_keys
        holder_scores""",
    "holdings": "document import brought undone replaced step",
    "retired": "revision step",
    "sums": "daily step topic quarter " + " ".join(SUMS),
    "erased": "document step",
    "removed": "step ref",
    "ledger": "ref rest entry step",
    "older_holders": "topic quarter name supportive non_supportive score",
}
_COLUMNS = {table: names.split() for table, names in _NAMES.items()}
_HAS_STEP = {
    "opinions": f"SELECT 1 FROM opinions WHERE revision >= {{}} * {_REVISIONS_A_STEP} LIMIT 1",
    "sums": "SELECT 1 FROM sums WHERE step >= {} LIMIT 1",
}
"""Whether a step's rows are in, for the tables in which a repeated row would count twice."""
_COUNTING = {"opinions", "retired", "sums"}

Counted = list[tuple[Contribution, Passages]]
HolderSums = tuple[int, int, str, int, int, int]

_encoder = msgspec.json.Encoder()


def rows_of(
    step: int,
    changes: Changes,
    counted: Mapping[int, Counted],
    sums: Sums,
    arrived: Mapping[int, int] | None = None,
) -> dict[str, bytes]:
    """By table. `counted` has the contributions of each of `changes.after`.

    Documents arrive now, but for those whose time is in `arrived`.
    """
    records = [
        replace(record, revision=step * _REVISIONS_A_STEP + position)
        for position, record in enumerate(changes.after.values())
    ]
    stored = {record.number: _as_it_is(_without_text(record)) for record in records}
    gone = changes.before.keys() - changes.after.keys()
    removed = {changes.before[number].ref for number in gone}
    if removed:
        removed -= {record.ref for record in records}
    tables: dict[str, Iterable[Sequence[Any]]] = {
        "documents": _documents(changes, set(changes.erased), arrived or {}),
        "analyses": [
            *((r.number, step, bool(r.corrections), stored[r.number]) for r in records),
            *((number, step, False, "") for number in gone),
        ],
        "opinions": (
            row for r in records for row in _opinions(r, counted[r.number], len(stored[r.number]))
        ),
        "holdings": ((*each[:-1], _replaced(each.replaced), step) for each in changes.holdings),
        "retired": ((record.revision, step) for record in changes.before.values()),
        "sums": _sums(step, sums),
        "erased": ((number, step) for number in changes.erased),
        "removed": ((step, ref.hex()) for ref in removed),
        "ledger": (
            (*HALVES.unpack(ref), entry if isinstance(entry, Entry) else _json(entry), step)
            for ref, entry in changes.ledger.items()
        ),
    }
    encoded = {table: _encoder.encode_lines(rows) for table, rows in tables.items()}
    return {table: rows for table, rows in encoded.items() if rows}


def older_holders(rows: Sequence[HolderSums]) -> dict[str, bytes]:
    """The rows for the holders in documents of which format 1 had kept only the counts."""
    return {"older_holders": _encoder.encode_lines(rows)} if rows else {}


def insert(
    engine: Engine, step: int, tables: Mapping[str, bytes], guard: Callable[[], None], again: bool
) -> None:
    """`again` is set if some of the rows may have been inserted already.

    `guard` is called before each insert, and raises if another process has finished the step.
    """

    def add(table: str, **settings: str) -> None:
        guard()
        engine.insert(table, _COLUMNS[table], tables[table], **settings)

    def fill(table: str) -> None:
        if table not in _HAS_STEP:
            add(table)
        elif not again:
            add(table, insert_deduplication_token=f"{step}-0")
        else:
            # A token stops an attempt that is still on its way. A crash can leave it with no rows.
            tokens = (f"{step}-{attempt}" for attempt in count())
            while not engine.column(_HAS_STEP[table].format(step)):
                add(table, insert_deduplication_token=next(tokens))

    # Side by side, since each mostly waits for the disk; but a text comes before what counts it.
    for wave in (tables.keys() - _COUNTING, tables.keys() & _COUNTING):
        with ThreadPoolExecutor(len(_COLUMNS)) as pool:
            list(pool.map(fill, wave))


def _documents(
    changes: Changes, skipped: Container[int], arrived: Mapping[int, int]
) -> Iterator[Sequence[Any]]:
    versions = {n: version for n, version in changes.versions.items() if n not in skipped}
    searchable = search_columns([document for document, _ in versions.values()]).values()
    now = clock.now()
    for (number, (d, import_id)), *search in zip(versions.items(), *searchable, strict=True):
        times = d.time and clock.to_millis(d.time), d.updated and clock.to_millis(d.updated)
        texts = d.id, d.title, d.text, d.author, d.url, d.item, d.source, d.kind, d.target
        stars, fields = round((d.stars or 0) * MILLION), _as_text(d.fields)
        yield number, arrived.get(number, now), import_id, *times, *texts, stars, fields, *search


def _sums(step: int, by_quarter: Sums) -> Iterator[Sequence[Any]]:
    widths = np.array([1, QUARTERS_A_DAY])
    by_day = Sums(by_quarter.keys // widths * widths, by_quarter.rows).merged()
    for daily, sums in ((False, by_quarter), (True, by_day)):
        yield from ([daily, step, *row] for row in np.hstack(sums).tolist())


def _without_text(record: Record) -> Record:
    document = replace(record.document, text="", title=None, author=None, url=None)
    return replace(record, document=document)


def _replaced(old: Replaced | None) -> str:
    return _json(Replaced(old.entry, old.record and _without_text(old.record))) if old else ""


def _as_it_is(record: Record) -> msgspec.Raw:
    """ClickHouse puts an object or an array in a text column verbatim, so it need not be quoted."""
    return msgspec.Raw(_encoder.encode(record))


def _json(value: object) -> str:
    return _encoder.encode(value).decode()


def _opinions(record: Record, counted: Counted, stored: int) -> Iterator[Sequence[Any]]:
    d, analysis = record.document, record.analysis
    shared = (
        *(short(record.ref), record.number, record.revision, round((d.stars or 0) * MILLION)),
        *(len(d.text) + stored, record.group, d.kind, analysis.lang, d.item or "", d.source or ""),
        *(name_hash(d.item), name_hash(d.source), _as_text(d.fields), analysis.tags),
    )
    for contribution, passages in counted:
        best, worst, held = 0.0, 0.0, []
        for passage in passages:
            if (score := passage.score) > best:
                best = score
            elif score < worst:
                worst = score
            if passage.holder:
                names = passage.holder, *passage.co_holders
                held += [(name, key(name), round(score * MILLION)) for name in names]
        holders = zip(*held, strict=True) if held else ((), (), ())
        yield *contribution, *shared, best, worst, *holders


def _as_text(fields: Mapping[str, str | int | float]) -> dict[str, str]:
    return {name: field_text(value) for name, value in fields.items()} if fields else {}
