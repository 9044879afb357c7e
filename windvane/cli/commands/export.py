"""`windvane export`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from windvane.cli.notes import say
from windvane.cli.options.common import TimezoneOption, UrlOption
from windvane.cli.options.questions import (
    EndOption,
    OutputOption,
    StartOption,
    TopicArgument,
    destination,
)
from windvane.defaults import DEFAULT_URL
from windvane.models.errors import InputError

app = typer.Typer()


class Format(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


@app.command()
def export(
    topic: TopicArgument = "all",
    output: OutputOption = None,
    query: Annotated[
        str | None, typer.Option("--query", "-q", help="Such as 'refund AND stars:<=2'.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(help="A filter, such as source=shop. Repeat it.", metavar="NAME=VALUE"),
    ] = None,
    start: StartOption = None,
    end: EndOption = None,
    format: Annotated[
        Format | None, typer.Option(show_default="by the file's name; parquet when piped")
    ] = None,
    timezone: TimezoneOption = None,
    url: UrlOption = DEFAULT_URL,
) -> None:
    """Write every document that matches, with its verdict, as Parquet or CSV."""
    from windvane.connection import Connection, zone_parameter
    from windvane.exporting import exported, save_export

    asked = {"q": query, "from": start, "to": end, "tz": zone_parameter(timezone)}
    parameters = {name: [value] for name, value in asked.items() if value}
    for name, _, value in (written.partition("=") for written in where or []):
        if not (name and value):
            raise InputError("--where takes NAME=VALUE, as in --where source=shop")
        parameters.setdefault(name, []).append(value)
    with Connection(url, "read") as connection:
        if file := destination(output, f"windvane-documents.{format or Format.PARQUET}"):
            rows = save_export(connection, topic, file, format, parameters)
            say(f"wrote {rows:,} document{'s' * (rows != 1)} to {file}")
        else:
            chunks = exported(connection, topic, format or Format.PARQUET, parameters)
            sys.stdout.buffer.writelines(chunks)
