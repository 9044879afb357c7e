"""Both commands, against a real `windvane up`."""

import json
import tomllib

import pytest
from typer.testing import CliRunner

from tests.streams.services import Site
from tests.support import eventually
from windvane.cli.main import app

NTCIR = "<topic><title>反水庫</title><concepts>水庫、大壩 (Dam)</concepts></topic>"
ROLE_TOKENS = {"WINDVANE_ADMIN_TOKEN": "admin-token", "WINDVANE_FEED_TOKEN": "feed-token"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    with Site(folder) as site:
        yield site.start("up", "--data-dir", folder / "data").ready()


@pytest.fixture
def command(service):
    def invoke(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--url", service.url])

    return invoke


def listed(result):
    assert result.exit_code == 0, result.exception
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_topics_are_added_listed_and_removed(command, tmp_path):
    names = ["a/b?c#d%", "..", "国民卡"]
    file = tmp_path / "topics.toml"
    file.write_bytes("".join(f'[[topics]]\nname="{n}"\nconcepts=["x"]\n' for n in names).encode())
    assert command("topics", "add", file).exit_code == 0
    assert {topic["name"] for topic in listed(command("topics", "list"))} >= set(names)
    assert all(command("report", name).stdout.count("<h1>") == 1 for name in names)
    assert command("topics", "remove", *names).exit_code == 0
    assert not {topic["name"] for topic in listed(command("topics", "list"))} & set(names)
    assert str(command("topics", "remove", "gone").exception) == "there is no topic named 'gone'"
    assert str(command("report", "ALL").exception).endswith("'ALL'; did you mean 'all'?")


def test_ntcir_topics_are_imported_or_printed(command, service, tmp_path):
    file = tmp_path / "topics.sgml"
    file.write_bytes(NTCIR.encode("big5"))
    topic = {"name": "反水庫", "concepts": ["水庫", "大壩", "Dam"], "anti": True}
    assert tomllib.loads(command("topics", "import", file, "--print").stdout) == {"topics": [topic]}
    assert command("topics", "import", file).exit_code == 0
    assert service.get("/api/topics/反水庫")["definition"].items() >= topic.items()


def test_rejected_records_are_mended_resent_and_dismissed(command, service):
    service.post([{"notes": "Good"}, {"text": "Bad", "time": "soon"}])
    assert len(listed(command("rejected"))) == 2

    result = command("rejected", "resend", "--map", "text=notes")
    assert (result.exit_code, result.stdout) == (1, "1 resent, 1 still rejected\n")
    eventually(lambda: service.get("/api/topics/all")["documents"] == 1)

    (left,) = listed(command("rejected", "list"))
    assert "soon" in left["reason"]
    assert command("rejected", "dismiss", left["id"][:8]).stdout == "1 dismissed\n"
    assert listed(command("rejected", "list")) == []


def test_resending_uses_the_token_of_each_job(tmp_path):
    with Site(tmp_path) as site:
        service = site.start("up", "--data-dir", tmp_path / "data", **ROLE_TOKENS).ready()
        token = {"Authorization": "Bearer feed-token"}
        service.request("POST", "/api/documents", json={"notes": "Good"}, headers=token)
        arguments = ["rejected", "--url", service.url, "resend", "--map", "text=notes"]
        result = CliRunner().invoke(app, arguments, env=ROLE_TOKENS | {"WINDVANE_TOKEN": None})
    assert (result.exit_code, result.stdout) == (0, "1 resent, 0 still rejected\n")
