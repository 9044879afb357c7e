"""An erased text is soon in no answer and in no file, whatever happens meanwhile."""

import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest
from typer.testing import CliRunner

from tests.streams.remains import files_with
from tests.streams.sample import reviews
from tests.support import eventually
from windvane.cli.main import app
from windvane.monitor.tables import alert_keys, connect

BY_ID, BY_AUTHOR, AUTHOR = "qzvkxjwpfmhgbtyd", "wxkqjzvbgpfdhmyc", "jqxzwvkfpbdgyhmt"
TOPICS = '[[topics]]\nname = "recall"\nconcepts = ["Zorvex"]\nalert_on_match = true\n'
ANSWERS = [
    "/api/alerts",
    "/api/corrections.jsonl",
    "/api/rejected",
    "/api/topics/all/documents?limit=1000",
    "/api/topics/all/documents.csv",
    "/api/topics/recall/evidence",
]


def command(service, *arguments):
    return CliRunner().invoke(app, [*arguments, "--url", service.url])


def answers_with(service, words):
    texts = {path: service.request("GET", path).raise_for_status().text for path in ANSWERS}
    return [path for path, text in texts.items() if any(word in text for word in words)]


def stores_with(folder, words):
    return {Path(file).parts[0] for file in files_with(folder, words)}


def documents():
    """A good day, then a bad one by one author for the digest to quote, and a recall now."""
    now = datetime.now(UTC)
    good = {"text": "Excellent, I love it.", "time": now - timedelta(days=2)}
    bad = {"text": f"Terrible, useless {BY_AUTHOR}.", "time": now - timedelta(days=1)}
    recall = {"id": "a/../b", "text": f"The awful Zorvex {BY_ID} is recalled.", "time": now}
    every = [recall, *({"id": f"good-{n}", **good} for n in range(40))]
    every += ({"id": f"bad-{n}", "author": AUTHOR, **bad} for n in range(40))
    return [each | {"source": "shop", "time": each["time"].isoformat()} for each in every]


def zone_in_its_afternoon():
    """The digest there is of yesterday, and will be for hours."""
    return f"Etc/GMT{(datetime.now(UTC).hour - 3) % 24 - 12:+d}"


@pytest.fixture
def deaf_receiver():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"json://127.0.0.1:{bound.getsockname()[1]}/hook"


def test_erasure_by_id_and_by_author_outlasts_a_kill_and_a_replay(site, tmp_path, deaf_receiver):
    folder, sent, words = tmp_path / "data", documents(), [BY_ID, BY_AUTHOR, AUTHOR]
    (tmp_path / "topics.toml").write_text(TOPICS)

    def start(*options):
        options = "--data-dir", folder, "--topics", tmp_path / "topics.toml", *options
        return site.start("up", *options, WINDVANE_RECEIVER_HOOK=deaf_receiver).ready()

    def queued():
        with connect(f"unix://{quote(str(folder))}/valkey.sock") as redis:
            return b"".join(redis.hvals(alert_keys.parcels("hook"))).decode()

    up = start()
    up.post([*sent, *(each | {"time": "soon"} for each in (sent[0], sent[-1]))])
    up.settled()
    [listed] = up.get("/api/topics/recall/documents")["documents"]
    verdict = f"/api/topics/recall/documents/{listed['ref']}/verdict"
    assert up.request("PUT", verdict, json={"polarity": "positive"}).is_success
    eventually(lambda: BY_ID in queued())
    up.kill()
    up = start("--digest", "daily", "--timezone", zone_in_its_afternoon())
    eventually(lambda: BY_AUTHOR in queued())
    assert answers_with(up, words) == ANSWERS
    assert all(stores_with(folder, [word]) == {"appendonlydir", "archive"} for word in words)

    assert command(up, "rescore").stdout == "All that is kept has been rescored\n"
    assert up.get("/api/topics/recall")["positive"] == 1
    missed = command(up, "erase", "a/../b")
    assert missed.exit_code == 1 and "--source" in missed.stderr
    assert command(up, "erase", "a/../b", "--source", "shop").stdout == "1 erased\n"
    assert answers_with(up, [BY_ID]) == []
    eventually(lambda: not files_with(folder, [BY_ID]))

    assert command(up, "erase", "--author", AUTHOR).stdout == "40 erased\n"
    up.kill()
    up = start()
    assert answers_with(up, words) == []
    assert "digest" in queued() and not any(word in queued() for word in words)
    eventually(lambda: not files_with(folder, words))

    up.post(sent)
    up.settled()
    assert up.get("/api/topics/all")["documents"] == 40
    assert answers_with(up, words) == []
    eventually(lambda: not files_with(folder, words))


def test_a_tombstone_erases_from_the_files_of_a_cluster(deployment, site):
    deployment.worker()
    serve = deployment.serve().ready()
    deployment.produce(reviews(20))
    deployment.produce([{"id": "gone", "text": f"A terrible {BY_ID}."}], key="gone")
    serve.settled()
    assert stores_with(site.folder, [BY_ID]) == {deployment.archive.name, "redis-0"}

    deployment.kafka.produce(deployment.reviews, [None], key="gone")
    serve.settled()
    assert serve.get("/api/topics/all")["documents"] == 20
    eventually(lambda: not files_with(site.folder, [BY_ID]))
