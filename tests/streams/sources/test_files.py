import gzip
import io
import json
import tracemalloc
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.streams.sources.support import table, workbook
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.streams.sources import Options, ParsedRow, Refusal, read_file

HEADER = ["Date", "Review", "Rating"]
ENGLISH = [["2024-03-17", 'It’s a "café" kettle;\nfast, too', "5"], ["2024-03-18", "Leaks", "1"]]
SIMPLIFIED = [["2024-03-17", "水壶很好用，\n烧水很快", "5"], ["2024-03-18", "漏水，太差了", "1"]]
TRADITIONAL = [["2024-03-17", "水壺很好用，\n燒水很快", "5"], ["2024-03-18", "漏水，太差了", "1"]]


class Pipe(io.RawIOBase):
    """Gives a few bytes at a time, and cannot go back."""

    def __init__(self, content, size):
        self._content, self._size = io.BytesIO(content), size

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._content.readinto(memoryview(buffer)[: self._size])


def read(content, name="", identify=False, pipe=0, **options):
    content = content.encode() if isinstance(content, str) else content
    file = io.BufferedReader(Pipe(content, pipe)) if pipe else io.BytesIO(content)
    return list(read_file(file, Options(**options), name=name, identify=identify))


def documents(content, name="", **options):
    return [entry.document for entry in read(content, name, **options)]


def outline(content, name="", **options):
    rows = read(content, name, **options)
    return [(row.line, row.document.text if isinstance(row, ParsedRow) else None) for row in rows]


def ids(content, name="", **options):
    return [document.id for document in documents(content, name, identify=True, **options)]


def expected(rows):
    return [
        Document(text, time=datetime.fromisoformat(f"{day}T00:00Z"), stars=float(stars))
        for day, text, stars in rows
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", ["a.csv", ""])
@pytest.mark.parametrize(
    ("rows", "encoding"),
    [
        (ENGLISH, "utf-8"),
        (ENGLISH, "utf-8-sig"),
        (ENGLISH, "cp1252"),
        (SIMPLIFIED, "utf-16"),
        (SIMPLIFIED, "gb18030"),
        (TRADITIONAL, "big5"),
    ],
)
def test_tables_as_people_save_them(rows, encoding, name, delimiter):
    untidy = [["Reviews"], [], HEADER, rows[0], ["", "", ""], HEADER, rows[1], []]
    assert documents(table(untidy, delimiter=delimiter).encode(encoding), name) == expected(rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("pipe", [0, 2**16])
def test_every_format_gives_the_same_documents(pack, pipe):
    objects = [dict(zip(HEADER, row, strict=True)) for row in ENGLISH]
    cells = [[date.fromisoformat(day), text, int(stars)] for day, text, stars in ENGLISH]
    for content in [
        table([HEADER, *ENGLISH]).encode(),
        "\n".join(map(json.dumps, objects)).encode(),
        json.dumps(objects).encode(),
        json.dumps(objects, indent=2).encode("utf-16"),
        json.dumps({"count": 2, "reviews": objects}, indent=2).encode(),
        workbook([["Notes"]], [["Export"], [], HEADER, cells[0]], [HEADER, cells[1]]),
    ]:
        assert documents(pack(content), pipe=pipe) == expected(ENGLISH)


@pytest.mark.parametrize("name", ["a.txt", ""])
def test_plain_text_is_a_document_a_line(name):
    content = '[Update] Good, fast\r\n\r\n"Bad" review\n{sigh}'
    assert outline(content, name) == [
        (1, "[Update] Good, fast"),
        (3, '"Bad" review'),
        (4, "{sigh}"),
    ]


def test_the_encoding_may_show_late_and_can_be_overruled():
    content = ("text\n" + "good\n" * 50_000 + "这个水壶很好用\n").encode("gb18030")
    assert documents(content, "a.csv")[-1].text == "这个水壶很好用"
    assert documents("чайник".encode("koi8-r"), encoding="koi8-r") == [Document("чайник")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize("shift", range(3))
def test_a_block_may_end_inside_a_character(encoding, shift):
    texts = ["x" * shift + "上周买的", *["上周买的水壶很好用，烧水很快"] * 5000]
    assert [d.text for d in documents("\n".join(texts).encode(encoding), "a.txt")] == texts


def test_big5_is_read_as_windows_writes_it():
    text = "牛肉麵很好吃～服務也很親切‧下次還會再來"
    assert documents(text.encode("cp950")) == [Document(text)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "big5") for text in ("很好用", "不好吃", "失望", "還不錯", "服務不錯")),
        *((text, "gbk") for text in ("很好", "不错", "服务不错")),
        ("naïve at 20°C", "cp1252"),
    ],
)
def test_a_few_characters_among_much_english_are_read_rightly(text, encoding):
    content = ("The driver came on time and was polite\n" * 50 + text).encode(encoding)
    assert documents(content, "a.txt")[-1].text == text


def test_characters_that_read_as_well_in_two_encodings_are_not_guessed():
    with pytest.raises(InputError, match=r"GB18030 from Big5.*--encoding"):
        documents("Good\n推薦".encode("big5"), "a.txt")


@pytest.mark.parametrize("text", ["It’s fine", "A café", "Bad 😞"])
@pytest.mark.parametrize("damage", [b"\xe9", b"\x80", b"\xff"])
def test_a_damaged_byte_in_english_garbles_no_other_row(text, damage):
    content = text.encode() + b"\nIt is " + damage + b"bad\nGood"
    assert outline(content) == [(1, text), (2, None), (3, "Good")]


def test_so_may_a_piece_of_a_pipe():
    assert outline('{"text": "很好用"}\n', pipe=11) == [(1, "很好用")]


def test_bytes_that_do_not_decode_cost_only_their_row():
    content = '{"text": "很好用的水壶"}\n'.encode() + b'{"text": "\xff\xfe"}\n{"text": "b"}'
    assert outline(content) == [(1, "很好用的水壶"), (2, None), (3, "b")]


def test_bad_rows_stop_no_others():
    content = 'id,text\n1,"two\nlines"\n2,a, b\n3,\n4,"never, closed\n5,"Top" marks\n6,last\n'
    assert outline(content, "a.csv") == [
        *[(2, "two\nlines"), (4, None), (5, None), (6, None)],
        *[(7, '"Top" marks'), (8, "last")],
    ]


@pytest.mark.parametrize("save", [table, workbook])
def test_a_title_that_could_name_a_column_is_no_header(save):
    title = ["Reviews", "", ""]
    content = save([title, ["No.", "Comment", "Shop"], ["1", "Good", "a"]])
    assert outline(content, "a.csv") == [(3, "Good")]
    assert outline(save([title, ["Good", "", ""]]), "a.csv") == [(2, "Good")]
    with pytest.raises(InputError, match=r"'Notes'.*--map text="):
        read(save([title, ["No.", "Notes", "Shop"], ["1", "Good", "a"]]), "a.csv")


@pytest.mark.parametrize("header", ["Text,Date,Time", "评论,日期,时间"])
def test_a_date_and_a_time_in_two_columns(header):
    first, _ = documents(f"{header}\na,04/03/2024,9:41 PM\nb,25/03/2024,10:00\n", "a.csv")
    assert first.time == datetime(2024, 3, 4, 21, 41, tzinfo=UTC)


def test_a_date_in_the_other_order_names_the_files_own():
    _, refusal = read("text,date\na,13/2/2024\nb,2/14/2024\n", "a.csv")
    assert "day first" in refusal.reason


def test_what_stands_inside_a_broken_row_is_no_document():
    rows = [{"text": "a", "replies": [{"text": "x"}, {"text": "y"}]}, {"text": "b"}]
    content = json.dumps(rows, indent=2).replace('"a"', '"a "quoted" word"')
    (refusal,) = read(content, "a.json")
    assert "nothing after it was read" in refusal.reason


def test_a_title_is_enough_in_a_table():
    assert documents("title,text\nShares fall,\n", "a.csv") == [Document("", title="Shares fall")]


def test_spaces_after_the_commas():
    assert outline('id, text\n1, "a, b"\n', "a.csv") == [(2, "a, b")]


def test_the_choice_of_columns_is_told_and_can_be_mapped():
    notes, options = [], Options(mapping={"text": "notes"})
    file = io.BytesIO("评分,Notes,Body\n4,a,b\n".encode())
    (entry,) = read_file(file, options, name="a.csv", tell=notes.append)
    assert entry.document == Document("a", stars=4)
    assert notes == ["fields: text from 'Notes', stars from '评分'; left out: 'Body'"]


@pytest.mark.parametrize("content", [b"Good\n", b'{"text": "Good", "id": 1}'])
def test_nothing_is_told_where_nothing_was_chosen(content):
    notes = []
    assert len(list(read_file(io.BytesIO(content), Options(), tell=notes.append))) == 1
    assert notes == []


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        (b"When,Notes\n1,2\n", {}, "'When', 'Notes'.*--map text=COLUMN"),
        (b"text\na\n", {"mapping": {"time": "When"}}, "--map time=COLUMN"),
        (workbook([["When", "Notes"]]), {}, "--map text=COLUMN"),
        (b"PK\x03\x04broken", {}, "spreadsheet"),
        (b"%PDF-1.7", {}, "not a format"),
        ("text\na\n".encode("utf-16-le"), {}, "--encoding"),
        (gzip.compress(b"text\na\n")[:-5], {}, "ended before"),
        (gzip.compress(b"text\n" + b"a" * 2**26), {}, "unpacks to over the limit"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_names_the_cause(content, options, reason):
    with pytest.raises(InputError, match=f"^a.csv: .*{reason}"):
        read(content, "a.csv", **options)


@pytest.mark.parametrize("pipe", [0, 20])
@pytest.mark.parametrize(("last", "month"), [("25/03/2024", 3), ("03/25/2024", 4)])
def test_the_whole_file_settles_day_and_month(pipe, last, month):
    rows = read(f"date,text\n04/03/2024,a\nx,y,z\n{last},b\n04/03/2024,c\n", "a.csv", pipe=pipe)
    assert isinstance(rows.pop(1), Refusal)
    assert [row.document.time.month for row in rows] == [month, 3, month]


def test_where_no_row_settles_it_the_option_is_named():
    content = "date,text\n04/03/2024,a\n05/05/2024,b\n"
    refusal, entry = read(content, "a.csv")
    assert "--date-order" in refusal.reason
    assert entry.document.time == datetime(2024, 5, 5, tzinfo=UTC)
    assert documents(content, "a.csv", date_order="mdy")[0].time.month == 4


def test_overlapping_exports_share_ids_and_identical_rows_do_not():
    first = ids("date,text\n2024-03-01,好评\n2024-03-02,好评\n2024-03-02,好评\n", "a.csv")
    row = json.dumps({"text": "好评", "time": "2024-03-02T08:00:00+08:00"})
    second = ids("\n".join([row] * 3), zone=ZoneInfo("Asia/Taipei"))
    assert second[:2] == first[1:]
    assert len({*first, *second}) == 4


def test_identical_rows_are_numbered_however_far_apart(monkeypatch):
    content = "date,text\n" + "".join(f"2024-03-0{1 + n % 7},a{n % 3}\n" for n in range(100))
    in_memory = ids(content, "a.csv")
    monkeypatch.setattr("windvane.streams.sources.identities._ROWS_IN_MEMORY", 4)
    assert ids(content, "a.csv") == in_memory
    assert len(set(in_memory)) == 100


def test_undated_rows_are_known_by_their_content_and_their_number_among_the_same():
    content = "好评\n好评\n" * 20_000
    first = ids(content)
    assert ids(gzip.compress(content.encode())) == first
    assert ids("好评\n好评\n") == first[:2]


def test_undated_rows_have_the_same_ids_in_a_pipe():
    assert ids("good\nbad\ngood\n", pipe=5) == ids("good\nbad\ngood\n")


@pytest.mark.parametrize("form", ["[{}]", "{}"])
def test_memory_does_not_grow_with_the_file(form):
    row = json.dumps({"time": "2024-03-17", "text": "good " * 200})
    file = io.BytesIO(form.format((",\n" if "[" in form else "\n").join([row] * 8000)).encode())
    tracemalloc.start()
    count = sum(isinstance(row, ParsedRow) for row in read_file(file, Options(), identify=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 2_000_000) == (8000, True)


TEXTS = st.lists(st.text(max_size=30).filter(str.strip), min_size=1, max_size=5)


@given(TEXTS, st.sampled_from(",;\t"), st.integers(2, 40))
def test_any_texts_survive_a_table_in_any_pieces(texts, delimiter, pipe):
    content = table([["id", "text"], *enumerate(texts)], delimiter=delimiter)
    assert [d.text for d in documents(content, "a.csv", pipe=pipe, encoding="utf-8")] == texts


@given(TEXTS, st.sampled_from([None, 1]), st.integers(2, 40))
def test_any_texts_survive_an_array_in_any_pieces(texts, indent, pipe):
    content = json.dumps([{"text": text, "stars": None} for text in texts], indent=indent)
    assert [document.text for document in documents(content, pipe=pipe)] == texts


PIECES = [
    b"text",
    b"date",
    b"1/2/2024",
    b"\xff",
    "好".encode(),
    *(bytes([c]) for c in b'{}[]":,\\\n\r\0 '),
]


@given(st.lists(st.sampled_from(PIECES)).map(b"".join), st.sampled_from(["", "a.csv", "a.json"]))
def test_any_bytes_give_rows_in_order_or_a_message(content, name):
    try:
        lines = [row.line for row in read(content, name, identify=True)]
    except InputError as error:
        assert str(error).startswith(name)
    else:
        assert lines == sorted(set(lines))
