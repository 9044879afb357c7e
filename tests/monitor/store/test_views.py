"""The views that users' own SQL reads."""

import random
import re
from pathlib import Path

import pytest

from tests.monitor.store.support import BLAME, COMPLAINT, PRAISE, document
from tests.monitor.store.test_exactness import history, in_batches
from windvane.monitor.archive.views import VIEWS

MANUAL = (Path(__file__).parents[3] / "docs" / "sql.md").read_text(encoding="utf-8")


def ask(log, sql):
    return log.store.archive.engine.rows(tuple, sql)


def test_they_agree_with_the_figures_after_edits_deletions_and_changes_of_topics(log):
    events, final = history(log, rng := random.Random(8))
    for batch in in_batches(events, rng):
        log.record(batch)
    log.store.topics.rename("Acme", "Ap'ex")
    log.store.topics.delete("kettles")
    log.drain()

    figures = {name: log.figures(name) for name in ("Ap'ex", "all")}
    expected = [
        (name, f.documents, f.negative, f.reprints, f.supportive, pytest.approx(f.opinion_score))
        for name, f in figures.items()
    ]
    for sql in (
        """SELECT topic, sum(documents), sum(negative), sum(reprints), sum(supportive), sum(score)
        FROM topic_totals""",
        """SELECT topic, count(), countIf(polarity = 'negative'), countIf(polarity = 'reprint'),
        sum(supportive), sum(score) FROM current_opinions""",
    ):
        assert ask(log, f"{sql} GROUP BY topic ORDER BY topic") == expected
    texts = ask(log, "SELECT id, text, stars FROM current_documents ORDER BY id")
    assert texts == sorted((each.id, each.text, each.stars) for each in final)


def test_a_document_with_no_score_leaves_the_mean_alone(log):
    log.send(document(1, COMPLAINT), document(2, COMPLAINT, 1), document(3, "Es ist sehr schön."))
    sql = "SELECT count(), count(score), avg(score) FROM current_opinions WHERE topic = 'all'"
    assert ask(log, sql) == [(3, 1, pytest.approx(log.figures("all").opinion_score))]


def test_the_manual_names_every_column_and_its_queries_answer(log):
    log.send(
        *(document(n, PRAISE, fields={"version": "5.1"}) for n in range(9)),
        document(9, BLAME, fields={"version": "5.2"}),
    )
    for view in VIEWS:
        section = MANUAL.partition(f"### `{view}`")[2].partition("\n#")[0]
        named = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (.+?) \|", section, re.MULTILINE)))
        assert sorted(named) == sorted(column for column, *_ in ask(log, f"DESCRIBE {view}"))
    queries = re.findall(r"```sql\n(SELECT.+?)```", MANUAL, re.DOTALL)
    assert len(queries) == 3
    for query in queries:
        assert ask(log, query)


def test_a_view_that_has_changed_reaches_an_existing_archive_and_the_others_stay(log, monkeypatch):
    sql = "SELECT name, uuid FROM system.tables WHERE database = currentDatabase()"
    before = set(ask(log, sql))
    with monkeypatch.context() as changed:
        changed.setitem(VIEWS, "topic_totals", "SELECT 7 AS added")
        log.store.archive.create()
    assert ask(log, "SELECT added FROM topic_totals") == [(7,)]
    log.store.archive.create()
    assert [name for name, _ in set(ask(log, sql)) - before] == ["topic_totals"]
