import io
from datetime import UTC, datetime, timedelta
from time import tzset
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from windvane.models.errors import InputError
from windvane.streams.sources import Options, find_zone, read_file
from windvane.streams.sources.rows.layout import to_document

TAIPEI = Options(zone=ZoneInfo("Asia/Taipei"))


def read_time(written, options, text="Good"):
    return to_document({"text": text, "time": written}, options).time


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-17T09:41:00+08:00",
        "2024-03-17T01:41:00Z",
        "2024-03-17 01:41:00 UTC",
        "2024-03-17 09:41:00 +0800",
        "2024-03-17 09:41",
        "2024-3-17 9:41",
        "2024/3/17 09:41",
        "2024/03/17 上午 09:41:00",
        "2024.03.17 09:41:00",
        "2024年3月17日 9时41分",
        "2024年3月17日 星期日 09:41",
        "Sun, 17 Mar 2024 01:41:00 GMT",
        "Sat, 16 Mar 2024 21:41:00 EDT",
        "Sun, 17 Mar 2024 09:41:00 +0800",
        "Sun Mar 17 01:41:00 +0000 2024",
        "Sun Mar 17 09:41:00 CST 2024",
        "Sun Mar 17 2024 09:41:00 GMT+0800 (China Standard Time)",
        "March 17, 2024 at 9:41 AM",
        "17 March 2024 09:41 GMT+8",
        "3/17/2024 9:41 AM",
        "17.03.24 09:41",
        "1710639660",
        "1710639660000",
        "1710639660000000000",
        "45368.40347222222",
        "20240317094100",
        "202403170941",
    ],
)
def test_one_moment_in_many_spellings(written):
    assert read_time(written, TAIPEI) == datetime(2024, 3, 17, 1, 41, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-17",
        "2024年3月17日",
        "24年3月17日",
        "March 17, 2024",
        "17-Mar-24",
        "Reviewed in the United States on March 17, 2024",
        "45368",
        "20240317",
    ],
)
@pytest.mark.parametrize("zone", ["Asia/Taipei", "America/Los_Angeles"])
def test_a_bare_date_stays_that_date(written, zone):
    time = read_time(written, Options(zone=ZoneInfo(zone)))
    assert time == datetime(2024, 3, 17, tzinfo=ZoneInfo(zone))


@pytest.mark.parametrize(
    "form",
    ["Wed {} 10:00", "Wednesday, {}", "10:00 {}", "10:00:07 AM, {}", "Reviewed in India on {}"],
)
def test_the_order_of_day_and_month_holds_whatever_stands_before_the_date(form):
    written = form.format("03/04/2024")
    assert read_time(written, Options(date_order="dmy")).month == 4
    assert read_time(written, Options(date_order="mdy")).month == 3
    with pytest.raises(InputError, match="--date-order"):
        read_time(written, TAIPEI)
    file = io.BytesIO(f"text\ttime\nA\t{written}\nB\t{form.format('17/04/2024')}\n".encode())
    assert [row.document.time.day for row in read_file(file, Options(), name="a.tsv")] == [3, 17]


@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        ("UTC +8", 8),
        ("(UTC+8)", 8),
        ("(GMT-03:30)", -3.5),
        ("(UTC)", 0),
        ("(PST)", -8),
        ("+0800 (CST)", 8),
        ("(edited)", 9),
        ("(APP)", 9),
    ],
)
def test_a_zone_in_brackets_or_with_a_space_is_read(zone, hours):
    time = read_time(f"2024-03-17 09:41 {zone}", Options(zone=ZoneInfo("Asia/Tokyo")))
    assert (time.hour, time.utcoffset()) == (9, timedelta(hours=hours))


@pytest.mark.parametrize(
    ("clock", "hour"),
    [
        ("晚上9:05", 21),
        ("12:05 AM", 0),
        ("12:05 pm", 12),
        ("下午3:05", 15),
        ("3:05 下午", 15),
        ("凌晨12:05", 0),
    ],
)
def test_twelve_hour_clocks(clock, hour):
    assert read_time(f"2024/3/17 {clock}", TAIPEI).hour == hour


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("yesterday", "cannot read"),
        ("March 17", "cannot read"),
        ("2024", "cannot read"),
        ("2024-02-30", "cannot read"),
        ("17 Mar 2024 09:41 XYZ", "cannot read"),
        ("17 Mar 2024 09:41 +9900", "cannot read"),
        ("0001-01-01T00:00:00+08:00", "before 1970"),
        ("9999-12-31T23:59:59-08:00", "future"),
        ("04/03/2024", "--date-order"),
    ],
)
def test_refusals_name_their_cause(written, reason):
    with pytest.raises(InputError, match=reason):
        read_time(written, TAIPEI)


def test_a_clock_that_runs_a_little_fast_is_no_fault():
    soon = datetime.now(UTC) + timedelta(hours=20)
    assert read_time(soon.isoformat(), TAIPEI) == soon


def test_an_unknown_zone_names_the_option():
    with pytest.raises(InputError, match="--timezone"):
        find_zone("Taipei")


@given(
    st.lists(st.sampled_from([*"-/.:+ TZ年月日", "2024", "0", "13", "99", "٣", "Mar", "PM", "GMT"]))
    .map("".join)
    .filter(lambda written: written.strip() not in ("", "0", "-", "--"))
)
def test_anything_is_a_time_with_a_zone_or_a_refusal(written):
    try:
        assert read_time(written, TAIPEI).utcoffset() is not None
    except InputError as error:
        assert "time" in str(error) or "--date-order" in str(error)


@pytest.mark.parametrize(
    ("name", "zone", "text", "hours"),
    [
        ("CST", "UTC", "Good", -6),
        ("CST", "UTC", "很好", 8),
        ("CST", "Asia/Shanghai", "Good", 8),
        ("BST", "UTC", "Good", 1),
        ("BST", "Europe/London", "Good", 1),
        ("IST", "UTC", "Good", 5.5),
        ("IST", "Europe/Dublin", "Good", 1),
    ],
)
@pytest.mark.parametrize("machine", ["UTC", "Asia/Shanghai", "Europe/London"])
def test_names_that_several_zones_share(name, zone, text, hours, machine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", machine)
        tzset()
        time = read_time(f"Mon, 17 Jun 2024 09:41:00 {name}", Options(zone=ZoneInfo(zone)), text)
    tzset()
    assert time.utcoffset() == timedelta(hours=hours)


@pytest.mark.parametrize(("clock", "hour"), [("晚上12:30", 0), ("晚上0:30", 0), ("晚上1点30分", 1)])
def test_an_evening_runs_on_into_the_next_day(clock, hour):
    time = read_time(f"2024年3月17日 {clock}", Options())
    assert time == datetime(2024, 3, 18, hour, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["03 04 2024", "03 04 24 10:00", "10:00 3 4 2024"])
def test_the_order_holds_for_a_date_written_with_spaces(written):
    assert read_time(written, Options(date_order="dmy")).month == 4
    assert read_time(written, Options(date_order="mdy")).month == 3
    with pytest.raises(InputError, match="--date-order"):
        read_time(written, TAIPEI)


@pytest.mark.parametrize("written", ["98/03/17", "98.03.17 09:41", "98-3-17", "98年3月17日"])
def test_a_short_year_may_come_first(written):
    assert f"{read_time(written, Options(date_order='ymd')):%F}" == "1998-03-17"


@pytest.mark.parametrize("written", ["03/17/24", "17/03/2024"])
def test_a_date_that_cannot_begin_with_its_year_is_not_read_in_another_order(written):
    with pytest.raises(InputError, match="year first"):
        read_time(written, Options(date_order="ymd"))
