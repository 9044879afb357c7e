"""Reads which imports hold which documents."""

from collections import defaultdict
from collections.abc import Collection

import msgspec

from windvane.monitor.archive.engine import Engine, Parameters, numbers
from windvane.monitor.counting.holdings import Holding, Holdings, Replaced

_decode = msgspec.json.Decoder(Replaced).decode


def held_by(engine: Engine, import_id: str, after: int, limit: int) -> list[tuple[int, int]]:
    """The numbers of some of an import's documents, in order, each with the size of its text."""
    parameters = Parameters()
    held = engine.column(
        f"""SELECT document FROM holdings WHERE document > {after:d}
        AND import = {parameters.bind(import_id)} AND document NOT IN (SELECT document FROM erased)
        ORDER BY document LIMIT {limit:d}""",
        parameters,
    )
    sql = f"SELECT document, size FROM documents WHERE document IN {numbers([0, *held])}"
    return list((dict.fromkeys(held, 0) | dict(engine.rows(tuple[int, int], sql))).items())


def holdings_of(engine: Engine, documents: Collection[int]) -> Holdings:
    """A later row says that an earlier one is undone."""
    found: defaultdict[int, list[Holding]] = defaultdict(list)
    for document, id, brought, undone, replaced in engine.rows(
        tuple[int, str, bool, bool, str],
        f"""SELECT document, import, max(brought), max(undone), max(replaced) FROM holdings
        WHERE document IN {numbers([0, *documents])} GROUP BY document, import""",
    ):
        earlier = _decode(replaced) if replaced else None
        found[document].append(Holding(document, id, brought, undone, earlier))
    return found
