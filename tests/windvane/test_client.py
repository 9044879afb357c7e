"""`Client` and `windvane export`, against the web application on a real store."""

import io
from datetime import UTC, date
from pathlib import Path

import httpx
import pandas as pd
import polars as pl
import pytest
from pyarrow import ArrowInvalid, parquet
from typer.testing import CliRunner

import windvane
from tests import scripted
from tests.monitor.store.support import BLAME, PRAISE
from tests.monitor.web.dashboard.support import serving
from tests.monitor.web.support import HOSTILE_TOPIC, Counter
from tests.support import free_port
from tests.windvane.examples import run_examples
from windvane.cli.main import app
from windvane.monitor.insight import parquet as writing
from windvane.monitor.insight.export import Export
from windvane.monitor.web.access import Access

REVIEWS = pd.DataFrame(
    {
        "date": pd.to_datetime(["2026-03-01 09:00", "2026-03-02 09:00", "2026-03-03 09:00", None]),
        "review": [PRAISE, BLAME, None, None],
        "rating": pd.array([5, 1, 3, None], "Int64"),
        "build": [7, None, 8, None],
    }
)
OPTIONS = {"source": "shop", "fields": "build", "timezone": "Asia/Taipei"}


@pytest.fixture
def counter(store, analyser):
    with Counter(store, analyser).answering() as counter:
        yield counter


@pytest.fixture
def client(counter):
    with serving(counter) as url, windvane.Client(url) as client:
        yield client


def export(url, *arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments), "--url", url])


def test_the_examples_of_the_manual_run(client, monkeypatch):
    monkeypatch.setenv("WINDVANE_URL", client.url)
    assert run_examples(Path(__file__).parents[2] / "docs/python.md") == 5


def test_a_frame_counts_once_and_is_the_same_as_its_file(client, tmp_path):
    receipt = client.feed(REVIEWS, **OPTIONS)
    assert (receipt.state, receipt.new, receipt.blank) == ("done", 3, 1)
    REVIEWS.to_parquet(file := tmp_path / "a.parquet")
    for again in (REVIEWS.iloc[::-1], pl.from_pandas(REVIEWS), REVIEWS.to_dict("records"), file):
        receipt = client.feed(again, **OPTIONS)
        assert (receipt.new, receipt.known) == (0, 3)
    assert client.feed([]).rows == 0


def test_a_custom_field_is_the_same_as_a_number_and_as_its_text(client):
    row = {"id": 1, "text": PRAISE, "build": 7, "stars": 5}
    assert client.feed(row, **OPTIONS).new == 1
    for change in ({"build": "7"}, {"build": 7.0}, {"build": "7", "stars": None}):
        assert client.feed(row | change, **OPTIONS).known == 1
    assert client.feed(row | {"build": "7.0"}, **OPTIONS).edited == 1


def test_one_bad_row_sends_nothing(client):
    with pytest.raises(windvane.InputError, match="row 1: cannot read the time"):
        client.feed([{"text": PRAISE}, {"text": BLAME, "time": "soon"}])
    assert client.call("GET", "/api/imports") == []
    with pytest.warns(UserWarning, match="row 1"):
        receipt = client.feed([{"text": PRAISE}, {"text": BLAME, "time": "soon"}], errors="warn")
    assert (receipt.new, receipt.rejected) == (1, 1)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_answers_are_typed_frames_under_any_filter(client, library):
    client.feed(REVIEWS, **OPTIONS)
    client.watch(windvane.Topic(HOSTILE_TOPIC, ["Acme"]))
    with windvane.Client(client.url, frames=library) as asked:
        found = asked.documents(HOSTILE_TOPIC, stars=pd.Series([4, 5]), build=7.0)
        assert type(found).__module__.startswith(library)
        assert list(found["text"]) == [PRAISE]
        assert found["time"][0] == pd.Timestamp("2026-03-01 01:00Z")
        assert list(asked.by("build")["value"]) == ["7", "8"]
        days = asked.timeline(step="day", start=date(2026, 3, 2), end=pd.Timestamp("2026-03-04"))
        assert list(days["documents"]) == [1, 1]
        assert asked.figures(q="terrible")["negative"] == 1
        assert "theme" in asked.themes().columns
        assert "after.documents" in asked.alerts().columns
        assert "text" in asked.documents(q="absent").columns


def test_a_time_with_no_zone_means_the_same_when_fed_and_when_asked(client, monkeypatch):
    monkeypatch.setenv("WINDVANE_TIMEZONE", "Asia/Taipei")  # the service is in UTC
    client.feed({"text": PRAISE, "time": "2026-03-01 12:00"})
    noon = {"start": "2026-03-01T11:00", "end": "2026-03-01T13:00"}
    assert len(client.documents(**noon)) == client.figures(**noon)["documents"] == 1
    assert client.figures(**noon, timezone=UTC)["documents"] == 0
    written = export(client.url, "--from", noon["start"], "--to", noon["end"]).stdout_bytes
    assert len(pd.read_parquet(io.BytesIO(written))) == 1


def test_any_other_call_can_correct_an_exported_row_or_undo_an_import(client):
    receipt = client.feed(PRAISE)
    [ref] = client.documents()["ref"]
    client.call("PUT", f"/api/topics/all/documents/{ref}/verdict", {"polarity": "negative"})
    assert client.call("GET", "/api/topics/all?polarity=positive")["documents"] == 0
    assert client.call("DELETE", f"/api/imports/{receipt.id}")["undone"]["removed"] == 1


def test_an_export_keeps_a_private_file_private_and_a_link_a_link(client, tmp_path):
    (file := tmp_path / "a.csv").touch(0o600)
    (link := tmp_path / "latest.csv").symlink_to(file)
    client.feed(["Two\nlines", PRAISE])
    assert client.export(link) == len(pd.read_csv(file)) == 2
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o600)


def test_a_wrong_question_raises_with_the_services_reason(client):
    with pytest.raises(windvane.ServiceError, match="did you mean `source`"):
        client.documents(sorce="shop")
    with pytest.raises(windvane.ServiceError, match="no topic named"):
        client.figures("absent")
    with pytest.raises(windvane.InputError, match="'item' has a missing value, or none"):
        client.documents(item=[])


def test_the_token_and_the_address_are_named_when_they_are_wrong(counter):
    with serving(counter, access=Access({"WINDVANE_READ_TOKEN": "reader"})) as url:
        assert windvane.Client(url, token="reader").figures()["documents"] == 0
        with pytest.raises(windvane.ServiceError, match=r"401.*WINDVANE_TOKEN"):
            windvane.Client(url).figures()
    with pytest.raises(windvane.ServiceError, match=r"does not answer.*url="):
        windvane.Client(f"127.0.0.1:{free_port()}", patience=0).figures()


def test_export_writes_the_format_of_the_name_under_the_filters(client, tmp_path):
    client.feed(REVIEWS, **OPTIONS)
    narrowed = "-q", "Acme", "--where", "build=7", "--where", "build=8", "--to", "2026-03-05"
    for name, read in {"a.parquet": pd.read_parquet, "a.CSV": pd.read_csv}.items():
        assert "wrote 1 document to" in export(client.url, *narrowed, "-o", tmp_path / name).stderr
        assert read(tmp_path / name)["text"].tolist() == [PRAISE]
    assert len(pd.read_parquet(io.BytesIO(export(client.url).stdout_bytes))) == 3
    assert "end the name in" in str(export(client.url, "-o", tmp_path / "a.xlsx").exception)
    assert "NAME=VALUE" in str(export(client.url, "--where", "source").exception)


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
def test_an_export_that_fails_midway_never_looks_whole(client, tmp_path, monkeypatch, name):
    def failing(export, whole=Export.batches):
        yield from whole(export)
        raise ConnectionError("the archive went away")

    client.feed(REVIEWS, **OPTIONS)
    monkeypatch.setattr(Export, "batches", failing)
    monkeypatch.setattr(writing, "ROW_GROUP_BYTES", 1)
    (file := tmp_path / name).write_text("last week's")
    with pytest.raises(windvane.ServiceError, match="broke off"):
        client.export(file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "last week's")

    received, url = io.BytesIO(), f"{client.url}/api/topics/all/documents{file.suffix}"
    with pytest.raises(httpx.TransportError), httpx.stream("GET", url, trust_env=False) as answer:
        received.writelines(answer.iter_bytes())
    with pytest.raises(ArrowInvalid):
        parquet.ParquetFile(received)


def test_parquet_that_a_proxy_ends_early_is_refused(tmp_path):
    with scripted.serving(lambda _: (200, {}, b"PAR1 and some rows")) as url:
        assert "cut short" in str(export(url, "-o", tmp_path / "a.parquet").exception)
    assert not list(tmp_path.iterdir())
