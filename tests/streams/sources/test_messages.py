import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.streams.sources import Options, ParsedRow, Refusal, read_body, read_message
from windvane.streams.sources.records import MAX_NESTING

PLAIN = Options()


def read(options=PLAIN, **values):
    return read_message(json.dumps(values).encode(), options)


def outline(body, **options):
    rows = read_body(body.encode(errors="surrogateescape"), PLAIN, **options)
    return [(row.line, row.document.text if isinstance(row, ParsedRow) else None) for row in rows]


def test_every_field_is_read():
    sent = {
        "id": "r-17",
        "text": " Good ",
        "title": "Kettle",
        "time": "2024-03-02T09:30:00+08:00",
        "kind": "news",
        "item": "kettle-2",
        "source": "shop",
        "url": "https://example.com/17",
        "author": "Mei",
        "stars": 4,
        "target": "Acme",
        "updated": "2024-03-04T18:00:00+08:00",
    }
    assert read(**sent) == msgspec.convert(sent, Document)


@pytest.mark.parametrize("id", [17, 17.0, "17", "17.0"])
def test_a_numeric_id_is_its_text(id):
    assert read(text="a", id=id).id == "17"


def test_only_a_document_with_an_id_is_taken_for_a_row_of_a_file():
    row = {"text": "Good", "provenance": {"import_id": "by hand"}}
    assert read_message(json.dumps(row).encode(), Options()).provenance is None
    assert read_message(json.dumps(row | {"id": 1}).encode(), Options()).provenance


def test_a_long_numeric_id_keeps_every_digit():
    assert read(text="a", id=2**70 + 1).id == str(2**70 + 1)


def test_a_field_outranks_a_column_that_resembles_it():
    document = read(comment="b", text="a", date="2020-01-01", time="2024-01-01", published=True)
    assert (document.text, document.time.year) == ("a", 2024)


def test_a_guessed_column_of_another_type_is_left_unread():
    assert read(text="a", published=True, link={"href": "b"}) == Document("a")


def test_nested_fields_are_mapped():
    options = Options("news", "wire", {"text": "story.parts.0", "id": "meta.id", "stars": ""})
    document = read(options, story={"parts": ["Up"]}, meta={"id": 5}, stars=99, user={"name": "M"})
    assert document == Document("Up", id="5", kind="news", source="wire", author="M")


def test_plain_text_values():
    assert read_message("{好}".encode(), Options(format="text")).text == "{好}"


def test_half_an_emoji_and_nul_keep_their_places():
    assert read(text="a\ud83d\0b", author="\udc00") == Document("a\ufffd\0b", author="\ufffd")


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b"", "not valid JSON"),
        (b'{"text": "a', "not valid JSON"),
        (b'{"text": "\xff"}', "not UTF-8"),
        (b'"a"', "expected a JSON object"),
        (b'{"notes": "a"}', "--map text="),
        (b'{"text": null}', "missing"),
        (b'{"text": 5}', '"text" must be text'),
        (b'{"text": "a", "id": [1]}', '"id" must be'),
        (b'{"text": "a", "id": "1.23457E+18"}', "lost digits"),
        (b'{"text": "a", "kind": "tweet"}', '"review" or "news"'),
        (b'{"text": "a", "stars": 6}', "from 1 to 5"),
        (b'{"text": "a", "stars": true}', "from 1 to 5"),
        (b'{"text": "a", "time": true}', '"time" must be'),
        pytest.param(b'{"text": "a", "id": %s}' % (b"9" * 5000), "digits", id="digits"),
        pytest.param(b'{"text": "%s"}' % ("好" * 333_334).encode(), "1 MB", id="long"),
        pytest.param(b"[" * 100_000, "nested", id="deep"),
    ],
)
def test_refusals_name_their_cause(value, reason):
    with pytest.raises(InputError, match=reason):
        read_message(value, PLAIN)


def test_the_limit_of_nesting_is_exact():
    def nested(levels):
        return b'{"text": "a", "more": %s%s}' % (b"[" * (levels - 1), b"]" * (levels - 1))

    assert read_message(nested(MAX_NESTING), PLAIN).text == "a"
    with pytest.raises(InputError, match=str(MAX_NESTING)):
        read_message(nested(MAX_NESTING + 1), PLAIN)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", []),
        ("[]", []),
        ('\ufeff{"text": "a"}', [(1, "a")]),
        ('{\n  "text": "a"\n}', [(1, "a")]),
        ('[{"text": "a"}, 5, {"text": "b"}]', [(1, "a"), (2, None), (3, "b")]),
        ('[{"text": "a"}, {"text": oops}, {"text": "b"}]', [(1, "a"), (2, None)]),
        ('[{"text": "a"}', [(1, "a"), (2, None)]),
        ('{"text": "a"}\n\n{"text": "\udcff"}\r\n{"text": "b"}', [(1, "a"), (3, None), (4, "b")]),
        ('{"text": "a",\n{"text": "b"}', [(1, None), (2, "b")]),
        ('[1, 2]\n{"text": "b"}', [(1, None), (2, "b")]),
        ('{"text": "a\u2028b", "stars": NaN}', [(1, "a\u2028b")]),
        ('{"data": {"reviews": [{"text": "a"}, {"body": "b"}]}}', [(1, "a"), (2, "b")]),
        ('{"replies": [{"text": "a"}]}\n{"text": "b"}', [(1, None), (2, "b")]),
    ],
)
def test_bodies(body, expected):
    assert outline(body) == expected


ANY_TEXT = st.text(st.characters(exclude_categories=[]))
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ANY_TEXT, inner, max_size=2),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(Document.__struct_fields__), ANY_JSON, max_size=3))
def test_any_values_give_a_refusal_or_a_document_that_reads_back_the_same(values):
    row = next(read_body(json.dumps({"text": "a"} | values).encode() + b"\n{}", PLAIN))
    if isinstance(row, Refusal):
        assert row.reason.encode()
    else:
        assert read_message(msgspec.json.encode(row.document), PLAIN) == row.document


LABELS = st.sampled_from(["a", " a", " ", "", "1.0", "1.5E+18", 7, None])
TIMES = st.sampled_from(
    ["2024-03-17T09:41:00+08:00", "2024-03-17T09:41:00", "2999-01-01T00:00:00Z"]
)
NEARLY_CLEAN = dict.fromkeys(
    ["id", "title", "item", "source", "url", "author", "target"], LABELS
) | {
    "time": TIMES,
    "updated": TIMES,
    "kind": st.sampled_from(["review", "news"]),
    "stars": st.sampled_from([0, 0.5, 1, 4.5, 6]),
    "text": st.sampled_from(["", " ", "[deleted]", "a &amp; b"]),
    "fields": st.sampled_from([{}, {"App Version": " 5.2"}, {"n": 7, "id": 1}, {"on": True}]),
}


@given(
    st.lists(st.sampled_from(sorted(NEARLY_CLEAN)), max_size=3).flatmap(
        lambda fields: st.fixed_dictionaries({field: NEARLY_CLEAN[field] for field in fields})
    ),
    st.sampled_from([PLAIN, Options("news", "wire")]),
)
def test_a_row_reads_the_same_as_a_message_and_in_any_body(values, options):
    value = json.dumps({"text": "a"} | values).encode()
    row, _ = read_body(value + b"\n{}", options)
    assert [*read_body(value, options)] == [*read_body(b"[%b]" % value, options)] == [row]
    if isinstance(row, ParsedRow):
        assert read_message(value, options) == row.document
    else:
        with pytest.raises(InputError):
            read_message(value, options)
