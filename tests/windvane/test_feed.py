import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from tests.kafka import unique
from tests.scripted import serving
from tests.support import free_port
from windvane.cli import pacing
from windvane.cli.main import app
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.streams.sources import ParsedRow

ACCEPTED = 202, {}, b'{"accepted": 2, "rejected": []}'


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("date,text,kind\n2024/3/17 9:41,Good,\n,Shares fall,news\n")
    return path


def feed(*arguments, **variables):
    command = ["feed", *map(str, arguments), "--timezone", "Asia/Taipei"]
    return CliRunner().invoke(app, command, env=variables)


def feed_to(replies, *arguments, **variables):
    requests, replies = [], iter(replies)

    def answer(request):
        if request.command == "PUT":
            return 200, {}, b"null"
        requests.append(request)
        return next(replies)

    with serving(answer) as url:
        return feed(*arguments, "--url", url, "--no-wait", **variables), requests


def without_import(line):
    document = json.loads(line)
    del document["provenance"]["import_id"]
    return document


def test_rows_leave_with_id_source_and_zone(export):
    result, (request,) = feed_to([ACCEPTED], export, "--source", "shop", WINDVANE_FEED_TOKEN="t")
    dated, undated = map(json.loads, request.body.splitlines())
    assert (dated["time"], dated["source"]) == ("2024-03-17T09:41:00+08:00", "shop")
    assert dated["id"] != undated["id"]
    assert request.headers["Authorization"] == "Bearer t"
    assert (result.exit_code, result.stdout) == (0, "2 accepted, 0 rejected\n")


def test_the_same_request_is_repeated_until_the_service_takes_it(export, caplog):
    trouble = [(429, {"Retry-After": "0"}, b""), None, (503, {}, b"")]
    result, requests = feed_to([*trouble, ACCEPTED], export)
    assert len({(request.body, request.headers["Idempotency-Key"]) for request in requests}) == 1
    assert (len(requests), result.stdout) == (4, "2 accepted, 0 rejected\n")
    assert "waiting" in caplog.text


def test_what_the_service_rejects_is_traced_to_its_row(export):
    reply = 202, {}, b'{"accepted": 1, "rejected": [{"line": 2, "reason": "too large"}]}'
    result, _ = feed_to([reply], export)
    assert f"{export}:3: rejected: too large" in result.stderr
    assert (result.exit_code, result.stdout) == (1, "1 accepted, 1 rejected\n")


def test_an_unreadable_file_stops_no_other(export):
    result, _ = feed_to([ACCEPTED], export.with_name("none.csv"), export)
    assert "none.csv: No such file" in result.stderr
    assert (result.exit_code, result.stdout) == (2, "2 accepted, 0 rejected\n")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, b'{"detail": "no token"}'), "no token; set WINDVANE_TOKEN"),
        ((200, {}, b"<html>"), "check --url"),
        ((503, {}, b""), "is busy"),
    ],
)
def test_a_service_that_will_not_take_them_ends_the_command(export, reply, message):
    result, _ = feed_to([reply], export, export, "--wait", 0)
    assert isinstance(result.exception, InputError)
    assert message in str(result.exception)


def test_no_service_at_all(export):
    result = feed(export, "--url", f"127.0.0.1:{free_port()}", "--wait", 0)
    assert ("windvane up" in str(result.exception), result.stdout) == (True, "")


def test_kafka_gets_the_same_documents_by_kind(export, kafka):
    prefix = unique("feed") + "-"
    for name in ("reviews", "news"):
        kafka.create(prefix + name, 1)
    settings = kafka.environment | {"WINDVANE_KAFKA_PREFIX": prefix}
    result = feed(export, "--kafka", kafka.hosts, "--source", "shop", **settings)
    assert result.stdout == "2 accepted, 0 rejected\n"
    assert "2 sent, with no word back" in result.stderr
    messages = [*kafka.read(prefix + "reviews"), *kafka.read(prefix + "news")]
    _, (request,) = feed_to([ACCEPTED], export, "--source", "shop")
    sent = [without_import(message.value()) for message in messages]
    assert sent == list(map(without_import, request.body.splitlines()))
    assert all(message.key().decode() == json.loads(message.value())["id"] for message in messages)


def test_a_replay_keeps_the_rows_own_clock(monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(pacing, "time", clock := Clock())
    start = datetime(2024, 3, 17, tzinfo=UTC)
    times = [start, start + timedelta(hours=2), None, start, start + timedelta(hours=3)]
    entries = (ParsedRow(1, Document("a", time=time)) for time in times)
    assert [clock.now for _ in pacing.pace(entries, speed=3600)] == [0, 2, 2, 2, 3]


def test_a_replay_of_a_newest_first_export_says_that_it_keeps_no_pace(tmp_path):
    (path := tmp_path / "a.csv").write_text("date,text\n2024-03-18,Good\n2024-03-17,Bad\n")
    result, _ = feed_to([ACCEPTED] * 2, path, "--speed", 1)
    assert "oldest first" in result.stderr
