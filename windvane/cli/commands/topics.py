"""`windvane topics`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from windvane.cli.notes import say
from windvane.cli.options.common import UrlOption
from windvane.cli.options.inputs import EncodingOption
from windvane.defaults import DEFAULT_URL

if TYPE_CHECKING:
    from windvane.models.topics.topic import Topic

app = typer.Typer(
    name="topics",
    help="List, add and remove the topics of a running service.",
    no_args_is_help=True,
)

FileArgument = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]


@app.command("list")
def list_topics(url: UrlOption = DEFAULT_URL) -> None:
    """Each topic with its figures of all time; JSON Lines when piped."""
    from windvane.cli.output.terminal import print_listing
    from windvane.connection import Connection

    with Connection(url, "read") as connection:
        topics = connection.call("GET", "/api/topics")
    columns = ["Topic", "Documents>", "Positive>", "Negative>", "Matches"]
    print_listing(topics, columns, _cells)


@app.command()
def add(file: FileArgument, url: UrlOption = DEFAULT_URL) -> None:
    """Add or update the topics of a TOML file. Each is filled in from the documents still kept."""
    from windvane.models.topics.file import read_topics_file

    content = read_topics_file(file)
    _put(content.topics, url)
    if content.feeds:
        say("The file's feeds were not added: give it to `up`, `worker` or `serve` as --topics.")


@app.command("import")
def import_ntcir(
    file: FileArgument,
    url: UrlOption = DEFAULT_URL,
    as_toml: Annotated[
        bool, typer.Option("--print", help="Prints a topics file instead. Needs no service.")
    ] = False,
    encoding: EncodingOption = None,
) -> None:
    """Add the topics of an NTCIR topic file."""
    import msgspec

    from windvane.models.paper.ntcir import read_ntcir_topics
    from windvane.models.text.decoding import read_text

    topics = read_ntcir_topics(read_text(file, encoding))
    if as_toml:
        tables = (f"[[topics]]\n{msgspec.toml.encode(topic).decode()}" for topic in topics)
        print("\n".join(tables), end="")
    else:
        _put(topics, url)


@app.command()
def remove(names: list[str], url: UrlOption = DEFAULT_URL) -> None:
    """Remove topics and their figures. Their documents stay in `all` and in other topics."""
    from windvane.connection import Connection, topic_path

    with Connection(url, "admin") as connection:
        for name in names:
            connection.call("DELETE", topic_path(name))
            print(f"removed {name!r}")


def _put(topics: Sequence["Topic"], url: str) -> None:
    import msgspec

    from windvane.connection import Connection, topic_path

    with Connection(url, "admin") as connection:
        for topic in topics:
            connection.call("PUT", topic_path(topic.name), json=msgspec.to_builtins(topic))
            print(f"saved {topic.name!r}")


def _cells(topic: dict[str, Any]) -> list[str]:
    counts = (f"{topic['figures'][name]:,}" for name in ("documents", "positive", "negative"))
    origins = [f"{key[:-1]} {name}" for key in ("items", "sources") for name in topic[key]]
    asked = filter(None, [*topic["concepts"], topic.get("query"), *origins])
    return [topic["name"], *counts, ", ".join(asked) or "everything"]
