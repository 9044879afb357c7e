import json
import random
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from tests.kafka import unique
from tests.monitor.alerts.support import receiver
from tests.streams import services
from windvane.cli.main import app
from windvane.cli.output.alert_table import print_table
from windvane.models.errors import InputError
from windvane.monitor.alerts.alert import Figures
from windvane.monitor.alerts.sample import sample_alert

NAME = "<script>[red]kettle"


def run(*arguments, **environment):
    return CliRunner().invoke(app, list(map(str, arguments)), env=environment)


def write_reviews(path, dated=True):
    """Ten days dated ahead of the clock, in no order; their weekend is bad."""
    start = datetime.fromisocalendar(datetime.now(UTC).year + 2, 1, 2).replace(tzinfo=UTC)
    rng, rows = random.Random(0), []
    for n in range(1000):
        bad = rng.random() < (0.8 if 400 <= n < 600 else 0.15)
        text = "Terrible, awful <img src=x> junk." if bad else "Excellent, I love it."
        time = {"time": (start + timedelta(days=n / 100)).isoformat()} if dated else {}
        rows.append({"text": text, "item": "k", "url": "javascript:alert(1)", **time})
    if dated:
        rng.shuffle(rows)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_backtest_prints_each_firing_and_resolving_and_draws_them(tmp_path):
    topics, page = tmp_path / "topics.toml", tmp_path / "page.html"
    topics.write_text(
        f'[[topics]]\nname = "{NAME}"\nitems = ["k"]\n[[topics]]\nname = "none"\nitems = ["z"]'
    )
    result = run(
        "backtest", write_reviews(tmp_path / "r.jsonl"), "--topics", topics, "--html", page
    )
    assert result.exit_code == 0
    fired, resolved = (a for a in map(json.loads, result.stdout.splitlines()) if a["topic"] == NAME)
    assert (fired["kind"], fired["state"], fired["direction"]) == ("polarity", "firing", "down")
    assert (resolved["id"], resolved["resolution"]) == (fired["id"], "recovered")
    assert "too few documents to judge (under 30): 'none'" in result.stderr

    html = page.read_text(encoding="utf-8")
    assert not any(live in html for live in ("<script", "<img", "javascript:"))
    chart = ElementTree.fromstring(html[html.index("<svg") : html.index("</svg>") + 6])
    assert chart.find("{*}g/{*}title").text.startswith("Overall opinion fell")


def test_backtest_takes_undated_rows_in_their_order(tmp_path):
    result = run("backtest", write_reviews(tmp_path / "r.jsonl", dated=False))
    assert json.loads(result.stdout.splitlines()[0])["direction"] == "down"
    assert "rows with no time" in result.stderr


def test_the_table_shows_markup_as_text(capsys):
    alert = sample_alert("https://windvane.example")
    alert.phrases, alert.before = ["[red]\x1b[2Jleaks"], Figures(1)
    print_table([alert], UTC)
    printed = capsys.readouterr().out
    assert "[2Jleaks" in printed and "[red]" in printed and "phrases:" in printed


def test_the_table_says_why_an_alerts_figures_run_past_its_firing(capsys):
    alert = sample_alert("https://windvane.example")
    alert.escalations = [alert.time]
    print_table([alert], UTC)
    assert "escalated" in capsys.readouterr().out


def test_the_table_cuts_nothing_from_a_line_that_holds_chinese(capsys):
    alert = sample_alert("https://windvane.example")
    alert.phrases = ["直播 987 " * 60, "卡" * 150]
    print_table([alert], UTC)
    shown = capsys.readouterr().out
    assert (shown.count("987"), shown.count("卡"), shown.count("…")) == (60, 150, 0)


def test_alert_test_tells_which_receivers_took_it(kafka):
    topic = unique("alerts")
    kafka.create(topic)
    with receiver(lambda request: (200 if request.path == "/up" else 503, b"")) as server:
        result = run(
            *("alert", "test", "--kafka", kafka.hosts),
            WINDVANE_RECEIVER_UP=f"webhook+{server.url}/up#secret=k",
            WINDVANE_RECEIVER_DOWN=f"webhook+{server.url}/down#secret=k",
            WINDVANE_RECEIVER_BUS=f"kafka://{topic}",
            **kafka.environment,
        )
    assert result.exit_code == 1
    assert result.stdout == "up: sent\ndown: failed: it answered HTTP 503\nbus: sent\n"
    assert len(kafka.read(topic)) == 1


def test_alert_test_without_receivers_says_how_to_set_them():
    error = run("alert", "test").exception
    assert isinstance(error, InputError)
    assert "--receivers" in str(error)


@pytest.mark.parametrize("command", [["up"], ["serve", "--archive", "archive"]])
def test_a_topics_file_that_names_an_unknown_receiver_is_refused(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "topics.toml").write_text(
        '[[topics]]\nname = "a"\nitems = ["a"]\nnotify = ["brnd"]'
    )
    places = ["--data-dir", "data"] if command == ["up"] else ["--redis", "unix://nowhere"]
    options = [*places, "--topics", "topics.toml", "--port", 0]
    ended = services.run(*command, *options, WINDVANE_RECEIVER_BRAND="wecombot://k")
    assert ended.returncode == 2
    assert "'brnd', which is no receiver. There are: brand" in ended.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["topics.toml"]
