from datetime import UTC, datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from tests.streams.sources.support import Fed, table, workbook
from windvane.models.errors import InputError
from windvane.streams.sources import Options, read_file

TEXTS = ["The lid leaks, and the handle is loose.", "Boils fast and looks good.", "Too loud for me"]
CHINESE = ["盖子漏水，把手也松了。", "烧水很快，样子好看。", "声音太大了"]
REPLIES = [f"We are very sorry to hear of this, and have sent you spare part {n}." for n in "abc"]
DAYS = ["2024-03-17", "2024-03-18", "2024-03-19"]
EARLIER = ["2024-02-01", "2024-02-02", "2024-02-03"]
TIMES = [datetime(2024, 3, day, tzinfo=UTC) for day in (17, 18, 19)]


def columns(named, save=table):
    return save([list(named), *zip(*named.values(), strict=True)])


@pytest.mark.parametrize("save", [table, workbook])
@pytest.mark.parametrize("seed", range(5))
def test_an_unknown_table_is_mapped_by_its_content_in_any_order(save, seed):
    named = {
        "Nr": [1, 2, 3],
        "Kunde": ["Mo Li", "Ann Berg", "Jo Tan"],
        "Artikel": ["Acme electric kettle, steel, 1.7 l"] * 3,
        "Eingang": DAYS,
        "Note": [1, 5, 2],
        "Meinung": TEXTS,
        "Seite": [f"https://example.com/a/long/path/to/review/{n}" for n in "abc"],
    }
    fed = Fed(columns(dict(Random(seed).sample(list(named.items()), len(named))), save))
    assert (fed["text"], fed["time"], fed["stars"]) == (TEXTS, TIMES, [1, 5, 2])
    assert fed.choices.mapping == {"text": "Meinung", "time": "Eingang", "stars": "Note"}


def test_a_table_with_no_header_loses_no_row():
    assert Fed(table(zip(DAYS, TEXTS, strict=True)))["text"] == TEXTS
    assert Fed("\n".join(TEXTS[1:]))["text"] == TEXTS[1:]


def test_nested_json_of_an_unknown_shape():
    rows = [{"meta": {"on": d}, "entry": {"said": t}} for d, t in zip(DAYS, TEXTS, strict=True)]
    fed = Fed({"code": 0, "message": "ok", "result": {"list": rows}})
    assert (fed["text"], fed["time"]) == (TEXTS, TIMES)


@pytest.mark.parametrize("name", ["Submitted on", "评价日期", "Datum", "Last modified"])
@pytest.mark.parametrize("days", [DAYS, ["17/3/2024", "18/3/2024", "19/3/2024"]])
def test_a_date_column_is_found_under_any_name(name, days):
    assert Fed(columns({"Review": TEXTS, name: days}))["time"] == TIMES


@pytest.mark.parametrize(
    "other", ["Order date", "Reply date", "Date of birth", "下单时间", "Other"]
)
def test_the_date_of_writing_is_preferred_to_others(other):
    assert Fed(columns({other: EARLIER, "text": TEXTS, "Submitted on": DAYS}))["time"] == TIMES


def test_a_date_and_a_clock_under_unknown_names_are_joined():
    (time,) = Fed("Review,Datum,Uhrzeit\nGood,17.03.2024,09:41\n")["time"]
    assert time == datetime(2024, 3, 17, 9, 41, tzinfo=UTC)


def test_numbers_are_times_only_under_a_name_that_says_so():
    assert Fed("text,Phone,Version\nGood,1710639660,1.2.10\n")["time"] == [None]
    assert Fed("text,sent_at\nGood,1710639660\n")["time"][0].year == 2024


def test_a_date_column_that_cannot_be_read_is_named():
    assert "'Submitted on'" in Fed("text,Submitted on\nGood,3 days ago\n").notes[0]
    assert "'Eingang'" in Fed("text,Eingang\nGood,45368\n").notes[0]


@pytest.mark.parametrize("utc", ["date_gmt", "Date (UTC)", "createdUtc", "Sent UTC"])
def test_a_time_in_utc_is_preferred_to_a_local_one(utc):
    content = f"text,date,{utc}\nGood,2024-03-17 09:41,2024-03-17 01:41\n"
    (time,) = Fed(content, zone=ZoneInfo("America/Denver"))["time"]
    assert time == datetime(2024, 3, 17, 1, 41, tzinfo=UTC)


@pytest.mark.parametrize(
    ("column", "clock"),
    [
        ("Time(UTC+8)", "09:41"),
        ("评论时间（UTC＋8）", "09:41"),
        ("Sent GMT+0530", "07:11"),
        ("Date (GMT-01:00)", "00:41"),
        ("Date UTC +10", "11:41"),
        ("时间UTC", "01:41"),
        ("UTC时间", "01:41"),
        ("Date (CET)", "02:41"),
        ("发布时间HKT", "09:41"),
    ],
)
def test_times_are_in_the_zone_that_their_column_names(column, clock):
    (time,) = Fed(f"text,{column}\nGood,2024-03-17 {clock}\n", zone=ZoneInfo("Asia/Tokyo"))["time"]
    assert time == datetime(2024, 3, 17, 1, 41, tzinfo=UTC)


@pytest.mark.parametrize(("zone", "hour"), [("Asia/Tokyo", 17), ("America/Los_Angeles", 16)])
def test_a_column_in_the_readers_own_zone_keeps_its_summer_time(zone, hour):
    (time,) = Fed("text,Date (PST)\nGood,2024-07-01 09:00\n", zone=ZoneInfo(zone))["time"]
    assert time == datetime(2024, 7, 1, hour, tzinfo=UTC)


@pytest.mark.parametrize("form", ["%y/%m/%d", "%y.%m.%d %H:%M", "%d/%m/%y", "%m/%d/%y"])
def test_the_rows_show_at_which_end_a_short_year_stands(form):
    assert Fed(columns({"text": TEXTS, "date": [f"{t:{form}}" for t in TIMES]}))["time"] == TIMES


def test_a_file_that_leaves_the_years_end_in_doubt_is_refused():
    file = "text,date\nGood,24/03/17\nBad,24/03/18\n"
    with pytest.raises(InputError, match="--date-order ymd"):
        Fed(file)
    assert Fed(file, date_order="ymd")["time"] == TIMES[:2]
    assert [time.year for time in Fed(file, date_order="dmy")["time"]] == [2017, 2018]


@pytest.mark.parametrize("day", ["01", "15"])
def test_one_day_of_each_month_is_not_taken_for_a_year(day):
    dates = [f"{day}/{month:02}/{year}" for year in (22, 23, 24) for month in range(1, 13)]
    with pytest.raises(InputError, match="cannot tell the year from the day"):
        Fed(columns({"text": TEXTS * 12, "date": dates}))


def test_a_time_within_an_object_is_found():
    rows = [{"body": "Good", "created": {"$date": f"{day}T00:00:00Z"}} for day in DAYS]
    assert Fed(rows)["time"] == TIMES


@pytest.mark.parametrize("save", [table, workbook])
@pytest.mark.parametrize("missing", ["NULL", "\\N", "N/A", "-"])
def test_rows_whose_id_is_marked_as_missing_are_not_one_document(save, missing):
    ids = Fed(columns({"id": [missing, missing, "7"], "text": TEXTS}, save))["id"]
    assert ids == Fed(columns({"id": ["", "", "7"], "text": TEXTS}, save))["id"]
    assert len(set(ids)) == 3


@pytest.mark.parametrize(
    ("named", "question"),
    [
        ({"Liked": TEXTS, "Disliked": TEXTS[::-1]}, "'Liked', 'Disliked'.*--map text="),
        ({"text": TEXTS, "A": DAYS, "B": EARLIER}, "'A', 'B'.*--map time="),
    ],
)
def test_a_true_doubt_names_the_candidates(named, question):
    with pytest.raises(InputError, match=question):
        Fed(columns(named))


def test_columns_can_be_joined():
    fed = Fed("Liked,Disliked\nQuiet,Dear\n,Slow\n", mapping={"text": "liked + disliked"})
    assert fed["text"] == ["Quiet\nDear", "Slow"]


@pytest.mark.parametrize(
    "reply", ["Comment (owner reply)", "Response from the owner", "Response", "商家回复"]
)
def test_the_owners_reply_is_not_the_review(reply):
    assert Fed(columns({reply: REPLIES, "Guest said": TEXTS}))["text"] == TEXTS


def test_a_lone_rating_is_not_an_envelope_of_its_replies():
    assert Fed({"rating": 2, "replies": [{"text": REPLIES[0]}]})["text"] == [""]


@pytest.mark.parametrize(
    "lookalike",
    [{"评价": ["好评", "差评", "好评"]}, {"Comments": [0, 12, 3]}],
    ids=["label", "count"],
)
def test_a_label_or_a_count_is_not_the_text(lookalike):
    assert Fed(columns(lookalike | {"买家心得": CHINESE}))["text"] == CHINESE


def test_short_praise_is_the_text_where_nothing_else_is():
    named = {"评价": ["好评"] * 3, "商品标题": ["家用不锈钢电热水壶大容量自动断电"] * 3}
    assert Fed(columns(named))["text"] == ["好评"] * 3


@pytest.mark.parametrize(
    ("values", "kept"),
    [(["iPhone客户端", "微博网页版", "HUAWEI P30"], False), (["web", "email", "web"], False),
     (["京东", "Amazon", "Google Play"], True)],
)  # fmt: skip
def test_a_client_or_channel_is_not_the_source(values, kept):
    fed = Fed(columns({"内容": CHINESE, "来源": values}), source="mine")
    assert fed["source"] == (values if kept else ["mine"] * 3)


@pytest.mark.parametrize(
    ("header", "ratings", "stars"),
    [
        ("Rating", [4, 9, 10], [2, 4.5, 5]),
        ("Rating", ["4,0", "7,5", "8"], [2, 3.75, 4]),
        ("Rating (0-10)", [4, 0, 5], [2, 1, 2.5]),
        ("Rating", [40, 90, 100], [2, 4.5, 5]),
        ("Score", [4, 9, 10], [2, 4.5, 5]),
        ("Rating", [4, 0, 5], [4, None, 5]),
        ("Score", [4, 0, 120], [None] * 3),
        ("Quantity", [1, 1, 2], [None] * 3),
    ],
)
def test_the_ratings_show_their_scale(header, ratings, stars):
    assert Fed(columns({"Review": TEXTS, header: ratings}))["stars"] == stars


def test_one_stray_rating_is_a_bad_row_and_several_raise_the_question():
    def rated(*ratings):
        return columns({"Review": ["Good"] * len(ratings), "Rating": ratings})

    fed = Fed(rated(4, 7, 5))
    assert [document.stars for document in fed.documents] == [4, 5]
    assert "--scale" in fed.reasons[0]
    with pytest.raises(InputError, match="--scale 10"):
        Fed(rated(*[4] * 20, 6, 7, 8))
    assert Fed(rated(4, 5), scale=10)["stars"] == [2, 2.5]


def test_a_rating_with_no_text_is_a_document():
    fed = Fed("Review,Rating\n,4\n此用户未填写评价内容,5\n")
    assert (fed["text"], fed["stars"]) == (["", ""], [4, 5])
    rows = [{"rating": 4, "os": "a"}, {"rating": 5, "comment": "Good", "os": "b"}]
    assert Fed(rows)["stars"] == [4, 5]
    assert "'coment'" in Fed([*rows, {"rating": 5, "coment": "Good"}]).reasons[0]


def test_with_no_extension_only_dates_make_an_unknown_table_of_lines_with_commas():
    assert Fed(columns({"Eingang": DAYS, "Meinung": TEXTS}), "")["text"] == TEXTS
    assert Fed("很好,不错,喜欢\n" * 4, "")["text"] == ["很好,不错,喜欢"] * 4


@pytest.mark.parametrize(
    "placeholder",
    [
        "[deleted]",
        "[Removed]",
        "此用户没有填写评论!",
        "评价方未及时做出评价,系统默认好评!",
        "系统默认评论",
    ],
)
def test_a_placeholder_is_passed_over(placeholder):
    fed = Fed(table([["Review"], [placeholder], ["They [deleted] my 默认好评"]]))
    assert (fed["text"], fed.choices.blank) == (["They [deleted] my 默认好评"], 1)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("It&#39;s &quot;ok&quot;&hellip;<br />Tom &amp;amp; Jo", 'It\'s "ok"…\nTom & Jo'),
        ("[url=https://example.com]Good[/url] [i]fun[/i]", "Good fun"),
        ("It was th… [+2841 chars]", "It was th…"),
        ("R&D <b>, a&copy=1, [i] and [偷笑R]", "R&D <b>, a&copy=1, [i] and [偷笑R]"),
    ],
)
def test_markup_leaves_an_export_but_not_a_document_in_our_own_form(written, read):
    assert Fed(table([["Review"], [written]]))["text"] == [read]
    assert Fed([{"text": written}])["text"] == [written]


def test_an_id_is_derived_from_the_text_as_it_was_written():
    row = {"text": "Tom &amp; Jo", "time": "2024-03-17"}
    assert Fed(table([row, row.values()]))["id"] == Fed([row])["id"]


@pytest.mark.parametrize(
    ("column", "best"),
    [
        ("Rating (1-3)", 3),
        ("Rating (Out of 6)", 6),
        ("Rating (0 to 4)", 4),
        ("评分（6分制）", 6),
        ("Rating /20", 20),
        ("Rating (1-5)", 5),
        ("Q1-3 rating", 5),
        ("Rating 2024/3", 5),
    ],
)
def test_ratings_are_out_of_what_their_column_says(column, best):
    assert Fed(columns({"text": TEXTS, column: [3, 3, 3]}))["stars"] == [max(1, 15 / best)] * 3


@pytest.mark.parametrize(
    ("column", "given"),
    [("Rating (1-3 poor 4-5 good)", [2, 4, 5]), ("Score (0-6 low 7-10 high)", [4, 8, 10])],
)
def test_a_band_of_the_scale_is_not_the_scale(column, given):
    assert Fed(columns({"text": TEXTS, column: given}))["stars"] == [2, 4, 5]


@pytest.mark.parametrize(("field", "value"), [("stars", "Recommended"), ("time", "3 days ago")])
def test_a_column_with_no_value_that_can_be_read_is_refused_once(field, value):
    rows = {"text": TEXTS * 4, "Said": [value] * 12}
    with pytest.raises(InputError, match=f"'Said' holds no .*'{value}'.*--map {field}="):
        Fed(columns(rows), mapping={field: "Said"})
    rows["Said"][-1] = {"stars": "4", "time": DAYS[0]}[field]
    assert len(Fed(columns(rows), mapping={field: "Said"}).reasons) == 11


@pytest.mark.parametrize("missing", ["NULL", "\\N"])
def test_a_table_that_marks_its_missing_values_is_read_as_one_that_leaves_them_empty(missing):
    def read(mark):
        labels = {name: [mark, "Nan"] for name in ("title", "item", "author", "source", "url")}
        rows = {"id": [1, 2], "text": TEXTS[:2]} | labels
        return [replace(d, provenance=None) for d in Fed(columns(rows), source="shop").documents]

    assert read(missing) == read("")
    assert [(d.source, d.author) for d in read(missing)] == [("shop", None), ("Nan", "Nan")]


@pytest.mark.parametrize("name", ["Game", "游戏名称", "Hotel name", "movie_title"])
def test_the_sort_of_thing_names_the_item_unless_a_likelier_column_does(name):
    named = {name: ["Orbit"] * 3, "Review": TEXTS}
    assert Fed(columns(named))["item"] == ["Orbit"] * 3
    assert Fed(columns(named | {"SKU": ["B7"] * 3}))["item"] == ["B7"] * 3


def test_a_rating_of_the_restaurant_is_no_item():
    assert Fed(columns({"Restaurant": [4, 2, 5], "Review": TEXTS}))["item"] == [None] * 3


def test_a_row_names_the_id_that_it_had_with_no_item_and_no_scale():
    """A migrated row whose text has expired is known by that id alone."""
    cells = f"Good,{DAYS[0]},2,Orbit\n" * 2
    then, now = (
        Fed(f"text,date,Rating,Other\n{cells}"),
        Fed(f"text,date,Rating (1-3),Game\n{cells}"),
    )
    assert [provenance.former[-1] for provenance in now["provenance"]] == then["id"]


def test_a_file_on_disk_is_judged_by_as_many_rows_as_one_in_memory(tmp_path):
    content = columns({"text": [TEXTS[0] * 25] * 40, "rating": [4] * 20 + [8] * 20})
    (path := tmp_path / "a.csv").write_bytes(content.encode())
    assert [row.document.stars for row in read_file(path, Options())] == [2] * 20 + [4] * 20
