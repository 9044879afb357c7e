"""`feed` says what became of its rows, on a real store."""

import json
import os
import signal
import subprocess

import pytest
from typer.testing import CliRunner

from tests.monitor.alerts.support import WordAnalyser
from tests.monitor.web.dashboard.support import serving
from tests.monitor.web.support import Counter
from tests.streams.launch import WINDVANE
from tests.streams.services import environment
from tests.support import eventually
from windvane.cli.main import app
from windvane.monitor import clock
from windvane.monitor.events import Arrival, Place, Rejection
from windvane.monitor.web.access import Access
from windvane.streams.taken_ids import TakenIds


@pytest.fixture
def counter(store):
    return Counter(store, WordAnalyser())


@pytest.fixture
def feed(counter, tmp_path):
    def feed(*rows, options=("--source", "shop")):
        (path := tmp_path / "a.csv").write_text("\n".join(["id,text", *rows]))
        command = ["feed", str(path), "--url", url, *options]
        return CliRunner().invoke(app, command, env={"WINDVANE_FEED_TOKEN": "feeder"})

    with serving(counter, access=Access({"WINDVANE_FEED_TOKEN": "feeder"})) as url:
        yield feed


def test_the_feed_token_hears_of_new_known_and_edited_rows(feed):
    assert "a.csv: 2 new (import " in feed("a,Good", "b,Bad").stderr
    result = feed("a,Good", "b,Mended", "c,Fine")
    assert "a.csv: 1 new, 1 edited, 1 already known (import " in result.stderr
    assert (result.exit_code, result.stdout) == (0, "3 accepted, 0 rejected\n")


def test_a_row_that_the_archivist_refuses_is_named_and_fails_the_command(feed, monkeypatch):
    monkeypatch.setattr(TakenIds, "find", lambda *_: set())  # as when another process queued it
    feed("a,Good", options=())
    result = feed("b,Fine", "a,Bad", options=())
    assert "a.csv:3: rejected: another document has this id" in result.stderr
    assert (result.exit_code, result.stdout) == (1, "1 accepted, 1 rejected\n")


def test_so_is_a_row_that_a_worker_rejects(feed, counter):
    def put(documents):
        body = json.dumps(
            {"provenance": {"import_id": documents[0].provenance.import_id, "line": 2}}
        )
        counter.record([Rejection(Place("test", 0, 0), "it broke the analysis", body.encode())])
        return []

    counter.put = put
    result = feed("a,Good")
    assert "a.csv:2: rejected: it broke the analysis" in result.stderr
    assert (result.exit_code, result.stdout) == (1, "0 accepted, 1 rejected\n")


def test_a_batch_that_is_delivered_twice_is_tallied_once(feed, counter):
    put = counter.put
    counter.put = lambda documents: put(documents) + put(documents)
    assert "a.csv: 2 new (import " in feed("a,Good", "b,Bad").stderr


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [("--no-wait", 0, "`windvane imports`"), ("--wait=0.2", 3, "safe in the queue")],
)
def test_rows_that_no_archivist_takes_are_said_to_wait(feed, counter, option, status, words):
    def journal_only(documents):
        counter.journal([Arrival(Place("test", 0, clock.now()), each) for each in documents])
        return []

    counter.put = journal_only
    result = feed("a,Good", options=[option])
    assert "1 not counted yet" in result.stderr and words in result.stderr
    assert result.exit_code == status
    counter.drain()
    (receipt,) = counter.store.imports.newest_first()
    assert (receipt.name, receipt.state, receipt.new) == ("a.csv", "done", 1)


def test_an_endless_pipe_is_listed_while_it_runs_and_summed_up_when_it_is_stopped(counter):
    with serving(counter) as url:
        command = [*WINDVANE, "feed", "-", "--url", url]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        # A suite that runs in the background has Ctrl-C ignored, and would hand that on.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(command, env=environment(), **pipes) as feeding:
            os.write(feeding.stdin.fileno(), b'{"text": "Good"}\n{"text": "Bad"}\n')
            listed = counter.store.imports.newest_first
            eventually(lambda: [(each.state, each.new) for each in listed()] == [("sending", 2)])
            feeding.send_signal(signal.SIGINT)
            assert feeding.stdout.read() == b"2 accepted, 0 rejected\n"
            assert b"stdin: 2 new" in feeding.stderr.read()
    assert listed()[0].state == "interrupted"


def test_imports_are_listed_and_undone_from_the_command_line(counter, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--url", url])

    with counter.answering(), serving(counter) as url:
        for name in ("a", "b"):
            (tmp_path / name).write_text(f"Good {name}\nGood {name} too\n")
            run("feed", tmp_path / name)
        listed = list(map(json.loads, run("imports").stdout.splitlines()))
        assert [(each["name"], each["new"]) for each in listed] == [("b", 2), ("a", 2)]
        for _ in range(2):
            assert run("imports", "undo", listed[0]["id"][:8]).stdout == "2 removed\n"
        assert "0 imports have" in str(run("imports", "undo", "nothing").exception)
