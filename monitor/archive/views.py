"""What users' own SQL may rely on. docs/sql.md describes it; no column is ever taken away."""

from hashlib import sha256

import msgspec

from windvane.monitor.archive.engine import Engine
from windvane.monitor.archive.schema import COUNTS
from windvane.monitor.clock import QUARTER
from windvane.monitor.counting import sums
from windvane.monitor.counting.record import ALL_TABLE
from windvane.monitor.counting.sums import MILLION, Standing

_NAMED = """INNER JOIN (
        SELECT number, name FROM (SELECT argMax(names, written) AS latest FROM topic_names)
        ARRAY JOIN mapKeys(latest) AS number, mapValues(latest) AS name
    ) AS named ON named.number = stored.topic"""


def _time(millis: str) -> str:
    return f"fromUnixTimestamp64Milli({millis}, 'UTC')"


def _total(*columns: int) -> str:
    return f"sum({' + '.join(f'c{column:d}' for column in columns)})"


VIEWS = {
    "current_documents": f"""SELECT document, source, id, kind, item,
        {_time("stored.time")} AS time, {_time("stored.updated")} AS updated, title, text, author,
        url, nullIf(stored.stars, 0) / {MILLION} AS stars, fields
        FROM documents AS stored FINAL
        WHERE document IN (SELECT document FROM opinions WHERE topic = {ALL_TABLE} AND {COUNTS})""",
    "current_opinions": f"""SELECT named.name AS topic, document, {_time("stored.time")} AS time,
        source, kind, item, lang, toString(stored.polarity) AS polarity,
        if(stored.polarity IN ('unscored', 'reprint'), NULL, stored.score / {MILLION}) AS score,
        supportive, non_supportive,
        nullIf(sp, 0) / {MILLION} AS sp_score, nullIf(stored.stars, 0) / {MILLION} AS stars,
        tags, arrayDistinct(stored.holders) AS holders, fields
        FROM opinions AS stored {_NAMED} WHERE {COUNTS}""",
    "topic_totals": f"""SELECT named.name AS topic, {_time(f"quarter * {QUARTER}")} AS time,
        {_total(*Standing)} AS documents, {_total(Standing.POSITIVE)} AS positive,
        {_total(Standing.NEGATIVE)} AS negative, {_total(Standing.NEUTRAL)} AS neutral,
        {_total(Standing.UNSCORED)} AS unscored, {_total(Standing.REPRINT)} AS reprints,
        {_total(sums.SUPPORTIVE)} AS supportive, {_total(sums.NON_SUPPORTIVE)} AS non_supportive,
        {_total(sums.SCORE)} / {MILLION} AS score
        FROM sums AS stored {_NAMED} WHERE NOT daily
        GROUP BY named.name, quarter HAVING documents > 0""",
}


def create_views(engine: Engine) -> None:
    """A view's comment is a digest of its definition, by which one that has changed is known."""
    sql = "SELECT name, comment FROM system.tables WHERE database = currentDatabase()"
    present = dict(engine.rows(tuple[str, str], sql))
    for name, definition in VIEWS.items():
        if present.get(name) != (digest := sha256(definition.encode()).hexdigest()[:16]):
            engine.run(f"DROP VIEW IF EXISTS {name}")
            engine.run(f"CREATE VIEW IF NOT EXISTS {name} AS ({definition}) COMMENT '{digest}'")


def name_topics(engine: Engine, names: dict[int, str]) -> None:
    """The topics are in Redis, so the views need a copy of their names."""
    engine.insert("topic_names", ["names"], msgspec.json.encode([names]))
