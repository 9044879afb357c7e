"""Files that are previewed, imported and undone over HTTP."""

import gzip
import json
import os
import tempfile
import threading

import pytest

from tests.streams.sources.support import workbook
from tests.support import eventually
from windvane.monitor.errors import BusyError
from windvane.monitor.tables import journal
from windvane.monitor.web import uploading
from windvane.streams import uploads


def table(*rows):
    return "\n".join(["id,text,stars", *rows]).encode()


def preview(api, content, **options):
    answer = api.post("/api/imports/preview", params={"name": "a.csv", **options}, content=content)
    return json.loads(answer.raise_for_status().text.splitlines()[-1])


def start(api, content, **options):
    return api.post("/api/imports", params={"name": "a.csv", **options}, content=content)


def over(api, started):
    path = f"/api/imports/{started.raise_for_status().json()['id']}"
    return eventually(lambda: (r := api.get(path).json())["state"] not in BUSY and r)


@pytest.fixture(autouse=True)
def no_file_is_left(api, monkeypatch):
    def noted():
        files.append(file := tempfile.TemporaryFile())  # noqa: SIM115
        return file

    files = []
    monkeypatch.setattr(uploading, "TemporaryFile", noted)
    yield
    eventually(lambda: all(file.closed for file in files))


BUSY = "sending", "counting", "undoing"
COUNTS = "new", "set_apart", "edited", "known", "rejected", "blank"


def test_a_preview_counts_nothing_and_foretells_the_receipt(api, monkeypatch):
    monkeypatch.setattr(uploads, "_BATCH_ROWS", 2)
    over(api, start(api, table("a,Good,5", "b,Bad,1"), source="shop"))
    file = table("a,Good,5", "b,Mended,4", "c,Fine,3", "d,Odd,many", "e,[deleted],")
    foreseen = preview(api, file, source="shop")
    assert [foreseen[key] for key in COUNTS] == [1, 0, 1, 1, 1, 1]
    assert (foreseen["complete"], foreseen["refused"][0]["line"]) == (True, 5)
    assert (api.ask(topic="all")["documents"], api.get("/api/rejected").json()) == (2, [])
    receipt = over(api, start(api, file, source="shop"))
    assert [receipt[key] for key in COUNTS] == [foreseen[key] for key in COUNTS]
    assert [each["rows"] for each in api.get("/api/imports").json()] == [5, 2]


def test_a_file_that_cannot_be_read_is_refused_and_its_preview_has_its_columns(api):
    assert start(api, table("a,Good,5"), map="text=notes").status_code == 400
    shown = preview(api, table("a,Good,5"), map="text=notes")
    assert (shown["choices"]["examples"]["text"], "--map" in shown["problem"]) == (["Good"], True)
    assert api.get("/api/imports").json() == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"encoding": "x"},
        {"preset": "a.toml"},
        {"timezone": "/"},
        {"scale": "nan"},
        {"rest_of": "x"},
    ],
)
def test_wrong_options_are_refused_and_take_no_place(api, wrong):
    for _ in range(5):
        assert start(api, table("a,Good,5"), **wrong).status_code == 400


def test_a_file_that_is_damaged_further_on_says_so(api, monkeypatch):
    monkeypatch.setattr(uploads, "_BATCH_ROWS", 100)
    lines = (json.dumps({"text": "", "stars": 5, "url": os.urandom(400).hex()}) for _ in range(900))
    receipt = over(api, start(api, gzip.compress("\n".join(lines).encode())[:-50], name="a.gz"))
    assert (receipt["state"], receipt["new"] > 0) == ("interrupted", True)
    assert "a.gz" in receipt["problem"]


def test_only_the_same_file_can_be_read_for_its_rest(api):
    id = over(api, start(api, table("a,Good,5", "b,Odd,many")))["id"]
    assert "not the file" in start(api, table("b,Odd,many"), rest_of=id).text


def test_an_import_waits_for_room_and_an_undo_stops_it(api, counter):
    tried = threading.Event()

    def full(documents):
        tried.set()
        raise BusyError("the workers are behind", behind=True)

    counter.put = full
    id = start(api, table("a,Good,5")).json()["id"]
    assert tried.wait(60) and api.get(f"/api/imports/{id}").json()["state"] == "sending"
    assert api.delete(f"/api/imports/{id}").json()["state"] == "undone"
    assert api.delete("/api/imports/unknown").status_code == 404


def test_an_undo_that_takes_long_is_answered_and_goes_on(api, counter, monkeypatch):
    id = over(api, start(api, table("a,Good,5")))["id"]
    monkeypatch.setattr(journal, "_REPLY_SECONDS", 1)
    with monkeypatch.context() as patch:
        stalled = threading.Event()
        patch.setattr(counter.archivist, "step", stalled.set)
        assert stalled.wait(60)
        answer = api.delete(f"/api/imports/{id}")
    assert (answer.status_code, answer.json()["state"]) == (202, "undoing")
    assert over(api, answer)["undone"]["removed"] == 1


def test_a_file_past_the_limit_is_refused(api, monkeypatch):
    monkeypatch.setattr(uploading, "MAX_UPLOAD_BYTES", 10)
    for content in (bytes(11), iter([bytes(11)])):
        assert start(api, content).status_code == 413


def test_bad_rows_on_one_line_of_two_sheets_are_both_kept(api):
    book = workbook(*([["text", "stars"], [text, "many"], ["Good", 5]] for text in ("One", "Two")))
    for _ in range(2):
        assert over(api, start(api, book, name="a.xlsx"))["rejected"] == 2
        kept = [json.loads(each["text"])["text"] for each in api.get("/api/rejected").json()]
        assert sorted(kept) == ["One", "Two"]
