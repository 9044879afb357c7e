"""Files that overlap, grow, are reordered or saved again give the true set of reviews."""

import csv
import io
import random
from collections import Counter

import pytest

from tests.monitor.alerts.support import WordAnalyser
from tests.monitor.store.support import Log
from windvane.monitor.tables import keys
from windvane.monitor.tables.journal import Correct, Erase
from windvane.streams.sources import Options, read_file
from windvane.streams.sources.presets.preset import Preset


@pytest.fixture
def log(store):
    return Log(store, WordAnalyser())


def rows_of(rows, without=(), **dialect):
    columns = [name for name in rows[0] if name not in without]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    file = io.BytesIO(text.getvalue().encode())
    return [
        row.document for row in read_file(file, Options(source="shop"), name="a.csv", identify=True)
    ]


def feed(log, rows, without=(), **dialect):
    log.send(*rows_of(rows, without, **dialect))


def month(number, count=30, first=1):
    return [
        {
            "id": n,
            "text": "Good" if n == 7 else f"Review {n} of month {number} says that it is good",
            "time": f"2026-{number:02}-{1 + n % 28:02}",
            "stars": 1 + n % 5,
        }
        for n in range(first, first + count)
    ]


def texts(log):
    return Counter(record.document.text for record in log.records())


@pytest.mark.parametrize("without", [(), ("time",)])
@pytest.mark.parametrize("at_once", [False, True])
def test_exports_that_are_each_numbered_from_one_all_count(log, without, at_once):
    files = [month(3), month(4), month(3), month(4, 100), month(4, 100), month(5)]
    for rows in files:
        log.journal([log.arrival(each) for each in rows_of(rows, without)])
        if not at_once:
            log.drain()
    log.drain()
    assert texts(log) == Counter(row["text"] for row in month(3) + month(4, 100) + month(5))


@pytest.mark.parametrize("without", [(), ("item",)])
def test_exports_that_are_numbered_alike_and_share_some_days_all_count(log, without):
    files = [[row | {"item": f"kettle {n}"} for row in month(n)] for n in (3, 4, 5)]
    for rows in files:
        for row in rows[:5]:
            row["time"] = "2026-06-01"
    for rows in files * 2:
        feed(log, rows, without)
    assert texts(log) == Counter(row["text"] for rows in files for row in rows)

    for rows in files[:2]:
        rows[0]["text"] += ", but it went bad"
        feed(log, rows, without)
    assert texts(log) == Counter(row["text"] for rows in files for row in rows)


@pytest.mark.parametrize(("words", "without"), [("Good", ()), ("", ("author",)), ("", ("time",))])
def test_numbered_exports_of_bare_ratings_or_the_same_word_all_count(log, words, without):
    for number in (3, 4, 5, 3, 4, 5):
        rows = month(number)
        for row in rows:
            row["author"] = f"user {number}-{row['id']}"
            row["text"] = words if row["id"] > 2 else row["text"]
        feed(log, rows, without)
    assert log.figures().documents == 90


def test_short_reviews_that_gain_a_date_column_count_once(log):
    rows = [row | {"text": "Good"} if row["id"] > 2 else row for row in month(3)]
    feed(log, rows, ("time",))
    feed(log, rows)
    assert log.figures().documents == 30


@pytest.mark.parametrize("order", [1, -1])
def test_a_date_column_may_come_or_go_in_a_file_with_no_ids(log, order):
    march, april = ([r | {"text": "Good"} if r["id"] % 3 else r for r in month(n)] for n in (3, 4))
    for without in [("id", "time"), ("id",)][::order] * 2:
        feed(log, march, without)
        assert log.figures().documents == 30
    assert {record.document.time.month for record in log.records()} == {3}
    feed(log, april, ("id",))
    assert texts(log) == Counter(row["text"] for row in march + april)


def test_short_undated_reviews_are_not_those_of_another_dated_file(log):
    feed(log, [{"text": "Good"}, {"text": "Bad"}])
    feed(log, month(3), ("id",))
    assert log.figures().documents == 32


def test_two_exports_pasted_into_one_file_both_count(log):
    feed(log, month(3) + month(4))
    assert log.figures().documents == 60


def test_an_import_says_what_became_of_its_rows(log):
    feed(log, month(3))
    rows = rows_of(month(4, 35))
    log.send(*rows)
    log.send(*rows[10:])  # as after a timeout
    receipt = log.store.imports.receipt(rows[0].provenance.import_id)
    assert (receipt.set_apart, receipt.new, receipt.known, receipt.rows) == (30, 5, 0, 35)


def test_only_the_latest_imports_are_remembered(log):
    for number in (3, 4, 5):
        feed(log, month(number))
    latest = log.store.imports.newest_first()[0]
    log.store.imports.trim(most=1)
    assert log.store.imports.newest_first() == [latest]
    assert log.store.redis.hlen(keys.IMPORT_ROWS) == 1


def test_an_undated_file_that_grows_counts_its_new_rows(log):
    rows = [{"text": text} for text in ["Good", "Good", *(row["text"] for row in month(3, 58))]]
    feed(log, rows[:40])
    feed(log, rows)
    assert log.figures().documents == 60


def test_two_undated_files_may_each_have_a_customer_who_wrote_good(log):
    for number in (3, 4, 4, 3):
        feed(log, month(number), without=("id", "time", "stars"))
    assert (log.figures().documents, texts(log)["Good"]) == (60, 2)


@pytest.mark.parametrize("without", [(), ("time",)])
def test_an_edit_stays_when_the_first_export_comes_again(log, without):
    edited = month(3)
    edited[4] |= {"text": "It went bad after a week", "time": "2026-03-30"}
    feed(log, month(3), (*without, "stars"))
    feed(log, edited, (*without, "stars"))
    feed(log, month(3), (*without, "stars"))
    feed(log, month(3), without)
    assert (log.figures().documents, log.figures().negative) == (30, 1)


@pytest.mark.parametrize("without", [(), ("id",), ("id", "time")])
def test_a_rating_column_adds_to_the_rows_and_corrections_stay(log, without):
    feed(log, month(3), (*without, "stars"))
    log.ask(Correct(log.records()[0].ref, "all", "negative"))
    for columns in (without, (*without, "stars"), without):
        feed(log, month(3), columns)
        figures = log.figures()
        assert (figures.documents, figures.negative, figures.stars_histogram) == (30, 1, [6] * 5)


def test_an_erased_row_stays_erased_whatever_columns_it_comes_back_with(log):
    feed(log, month(3), ("id", "stars"))
    assert log.ask(Erase("shop", log.records()[0].document.id)) == 1
    feed(log, month(3), ("id",))
    assert log.figures().documents == 29


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("without", [(), ("time",), ("id",), ("id", "time")])
def test_any_exports_in_any_order_give_the_true_set_of_reviews(log, without, seed):
    rng = random.Random(seed)
    reviews = month(3, 60)
    for review in rng.sample(reviews, 12) if "time" not in without or "id" not in without else ():
        review |= {"text": "Good", "time": "2026-03-02"}  # customers who are hard to tell apart
    for review in reviews:
        review["author"] = f"user {review['id']}"
    edits = (
        {} if "id" in without else {n: f"Review {n} went bad" for n in rng.sample(range(1, 61), 4)}
    )

    expected, seen = {}, set()
    for _ in range(7):
        start, later = rng.randrange(40), rng.random() < 0.4
        rows = [dict(review) for review in reviews[start : start + rng.randint(15, 60)]]
        for row in rows:
            row["text"] = edits.get(row["id"], row["text"]) if later else row["text"]
            if (row["id"], row["text"]) not in seen:
                seen.add((row["id"], row["text"]))
                expected[row["author"]] = row["text"]
        rng.shuffle(rows)
        dialect = rng.choice([{}, {"delimiter": ";"}, {"quoting": csv.QUOTE_ALL}])
        feed(log, rows, (*without, *rng.choice([(), ("stars",)])), **dialect)
    counted = [(record.document.author, record.document.text) for record in log.records()]
    assert sorted(counted) == sorted(expected.items())


def timed(rows):
    return [row | {"time": f"{row['time']} 09:20:{1 + n:02}"} for n, row in enumerate(rows)]


def renumbered(rows):
    return [row | {"id": number} for number, row in enumerate(rows, 1)]


@pytest.mark.parametrize("without", [(), ("id",)])
def test_a_spreadsheet_that_drops_the_seconds_changes_nothing(log, without):
    rows = timed(month(3))
    feed(log, rows, without)
    log.ask(Erase("shop", log.records()[0].document.id))
    before = [record.document for record in log.records()]
    feed(log, [row | {"time": row["time"][:-3]} for row in rows], without)
    assert [record.document for record in log.records()] == before


def test_two_customers_may_write_the_same_within_a_minute(log):
    for second in (10, 50):
        feed(log, [{"text": "Good", "time": f"2026-03-02 09:20:{second}"}])
    assert log.figures().documents == 2


@pytest.mark.parametrize("dates", [(), ("time",)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_column_of_ids_may_come_go_or_lose_its_zeros(log, order, dates):
    padded = [row | {"id": f"{row['id']:04}"} for row in month(3)]
    for rows, without in [(month(3), ("id",)), (padded, ()), (month(3), ())][::order]:
        feed(log, rows, (*without, *dates))
        assert log.figures().documents == 30
    feed(log, month(4), dates)
    assert log.figures().documents == 60


@pytest.mark.parametrize("without", [(), ("time",)])
def test_row_numbers_that_move_lose_and_double_nothing(log, without):
    old, new = month(3), month(4, 10, first=100)
    for rows in (old, new + old, old[:20] + old[21:] + new[:1], new + old):
        feed(log, renumbered(rows), without)
    assert texts(log) == Counter(row["text"] for row in old + new)


@pytest.mark.parametrize(
    ("rows", "without"), [(month(3, 20) + month(4, 10, 21), ()), (month(4, 2), ("time",))]
)
def test_a_few_other_reviews_under_known_numbers_replace_none(log, rows, without):
    feed(log, month(3), without)
    feed(log, rows, without)
    assert set(texts(log)) == {row["text"] for row in month(3) + rows}


def test_a_later_remark_or_another_rating_is_an_edit(log):
    feed(log, month(3))
    later = {"time": "2026-04-20", "stars": 1}
    feed(log, [row | later | {"text": f"{row['text']}. EDIT: bad"} for row in month(3, 3)])
    assert (log.figures().documents, log.figures().negative) == (30, 3)
    feed(log, month(5, 3), ("id",))
    feed(log, [row | {"stars": 1} for row in month(5, 3)], ("id",))
    assert log.figures().documents == 33


def test_two_anonymous_exports_of_the_same_days_both_count(log):
    other = [row | {"text": f"Another shop's review {row['id']}"} for row in month(3)]
    for rows in (month(3), other, other, month(3)):
        feed(log, rows)
    assert log.figures().documents == 60


def test_the_same_words_some_hours_apart_are_two_reviews_under_a_preset_with_a_zone(log):
    """Read without its zone, as format 1 did, the second would have the time of the first."""
    preset = Preset(name="mall", zone="Asia/Shanghai", map={"text": "said"})
    for id, clock in (("first", "17:41"), ("second", "09:41")):
        file = io.BytesIO(f"id,said,time\n{id},Good,2026-03-01 {clock}\n".encode())
        rows = read_file(file, Options(source="shop", preset=preset), name="a.csv", identify=True)
        log.send(*(row.document for row in rows))
    assert log.figures().documents == 2
