"""The manual's links lead somewhere, and its tutorial does what it says."""

import json
import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.monitor.alerts.support import receiver
from tests.streams.services import Site, run
from tests.support import eventually

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")])
TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def relative_links(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    links = [token.attrs.get("href") or token.attrs.get("src") for token in inline]
    return [link for link in links if link and "://" not in link]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(link, page)] == []


def test_the_readme_lists_every_page():
    listed = {link.partition("#")[0] for link in relative_links(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in DOCS.glob("*.md")} <= listed


def test_the_pages_that_the_code_names_exist():
    folders = ["benchmarks", "deploy", "models", "monitor", "streams", "windvane"]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    texts = [file.read_text("utf-8") for file in [*files, ROOT / "NOTICE"]]
    named = {link for text in texts for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert named and [link for link in named if not resolves(link, ROOT / "README.md")] == []


def test_the_tutorial_finds_the_leaking_lid_and_tells_of_it(tmp_path, monkeypatch):
    monkeypatch.chdir(DOCS / "examples")
    assert Path("topics.toml").read_text("utf-8") in TUTORIAL
    lines = re.findall(r"^(?:\$ )?windvane (.+)", TUTORIAL.replace("~", str(tmp_path)), re.M)
    commands = [shlex.split(line, comments=True) for line in lines]
    score, themes, backtest, changed, up, feed, alert_test, up_again = commands

    def rows(command):
        done = run(*command)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    assert len(rows(score)) == 589
    assert "lid" in min(rows(themes), key=lambda theme: theme["impact"])["theme"]
    assert "lid" in rows(changed)[0]["theme"]
    assert ("polarity", "2026-04-10") in [(a["kind"], a["time"][:10]) for a in rows(backtest)]

    with Site(tmp_path) as site:
        service = site.start(*up).ready()
        assert "reviews.csv: 589 new" in run(*feed, WINDVANE_URL=service.url).stderr
        assert service.get("/api/topics/Aria kettle", q="leak* country:GB")["negative"]
        eventually(lambda: "Opinion of Aria kettle fell" in str(service.get("/api/alerts")))
    assert up_again == up

    with receiver() as hook:
        done = run(*alert_test, WINDVANE_RECEIVER_TEAM=f"webhook+{hook.url}#secret=key")
    assert done.stdout == "team: sent\n"
