import io
import json
import os
import signal
import subprocess

import msgspec
import pytest
from rich.console import Console

from tests.streams import sample
from tests.streams.services import WINDVANE, environment, run
from windvane.cli.output.score_table import print_table
from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic


def test_analyses_come_in_order_and_bad_rows_are_reported(tmp_path):
    reviews, topics = tmp_path / "reviews.csv", tmp_path / "topics.toml"
    rows = "ID;Notes;Date\n1;The battery is great;2024/3/17\n2;Awful;soon\n3;电池太差了，很失望;\n"
    reviews.write_bytes(rows.encode("gb18030"))
    topics.write_text(sample.TOPICS, encoding="utf-8")
    result = run("score", reviews, "--topics", topics, "--map", "text=notes")
    analyses = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(a["id"], a["lang"], a["opinions"][0]["topic"]) for a in analyses] == [
        ("1", "en", "battery"),
        ("3", "zh", "battery"),
    ]
    assert f"{reviews}:3: rejected: cannot read the time 'soon'" in result.stderr
    assert "text from 'Notes'" in result.stderr
    assert "no zone are in UTC" in result.stderr
    assert result.returncode == 1


def test_two_jobs_give_what_one_gives(tmp_path):
    reviews = sample.write(tmp_path / "reviews.jsonl", sample.reviews(4000))
    one, two = run("score", reviews), run("score", reviews, "--jobs", 2)
    assert (two.returncode, len(two.stdout.splitlines())) == (0, 4000)
    assert two.stdout == one.stdout


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_slow_pipe_is_answered_line_by_line(jobs):
    command = [*WINDVANE, "score", "-", "--jobs", jobs]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment(), bufsize=0) as score:
        for number in "12":
            score.stdin.write(json.dumps({"id": number, "text": "Good"}).encode() + b"\n")
            assert json.loads(score.stdout.readline())["id"] == number
    assert score.returncode == 0


@pytest.mark.parametrize(
    ("send", "number", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_jobs_end_quietly_with_their_parent(send, number, status):
    # A shell's background job, as these tests may be, starts with Ctrl-C ignored.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [*WINDVANE[:-1], heed + WINDVANE[-1], "score", "-", "--jobs", "2"]
    pipe = subprocess.PIPE
    streams = {"stdin": pipe, "stdout": pipe, "stderr": pipe, "bufsize": 0}
    with subprocess.Popen(command, env=environment(), process_group=0, **streams) as score:
        score.stdin.write(b'{"text": "Good"}\n')
        score.stdout.readline()
        send(score.pid, number)
        assert score.wait(60) == status
        _, errors = score.communicate(timeout=60)  # the pipes close when the last job has ended
    assert b"Traceback" not in errors


def test_a_missing_file_is_a_message(tmp_path):
    result = run("score", tmp_path / "none.csv")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"windvane: {tmp_path / 'none.csv'}: No such file or directory\n"


def test_the_table_shows_text_as_text(analyser):
    documents = [Document("[bold]Acme[/] is \x1b[2J great, I love it"), Document("12345")]
    analyses = analyser.analyse(documents, Matcher([Topic("[red]x", ["Acme"])]))
    screen = io.StringIO()
    print_table([(documents, msgspec.json.Encoder().encode_lines(analyses))], Console(file=screen))
    _, first, topic, second = screen.getvalue().splitlines()
    assert "[bold]Acme[/] is [2J great" in first
    assert "[red]x" in topic
    assert second.split() == ["unscored", "12345"]


def test_the_table_shows_the_stars_that_were_given(analyser):
    documents = [Document("12345", stars=2), Document("678")]
    lines = msgspec.json.Encoder().encode_lines(analyser.analyse(documents, Matcher([])))
    print_table([(documents, lines)], Console(file=(screen := io.StringIO())))
    heading, *rows = map(str.split, screen.getvalue().splitlines())
    assert heading[-2:] == ["Stars", "Text"]
    assert rows == [["unscored", "2.0", "12345"], ["unscored", "678"]]
