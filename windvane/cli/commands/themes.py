"""`windvane themes`."""

import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from windvane.cli.options import inputs
from windvane.cli.options.common import (
    JsonLinesOption,
    LexiconOption,
    Method,
    MethodOption,
    ModelOption,
    ReaderOption,
    TopicsOption,
)
from windvane.cli.options.reading import Reading, reads_files

app = typer.Typer()


class Tag(StrEnum):
    PROBLEM = "problem"
    REQUEST = "request"


@app.command()
@reads_files
def themes(
    reading: Reading,
    file: Annotated[Path, typer.Argument(help=inputs.FILE_HELP)],
    topics: TopicsOption = None,
    per_document: Annotated[
        bool, typer.Option("--per-document", help="A line for each document, with its themes.")
    ] = False,
    tag: Annotated[Tag | None, typer.Option(help="Counts only the reviews with this tag.")] = None,
    changed_since: Annotated[
        datetime | None, typer.Option(help="Lists what changed from before this time to after.")
    ] = None,
    as_json: JsonLinesOption = False,
    model: ModelOption = None,
    method: MethodOption = Method.DEFAULT,
    reader: ReaderOption = "auto",
    lexicon: LexiconOption = None,
) -> None:
    """Find what the documents of a file are about. Needs no service."""
    import msgspec

    from windvane import api
    from windvane.cli.files import finish
    from windvane.cli.output.theme_table import print_themes

    rows = api.themes(
        input := reading.file(file),
        topics=topics,
        per_document=per_document,
        tag=tag.value if tag else None,
        changed_since=changed_since,
        model=model,
        method=method.value,
        reader=reader,
        lexicon=lexicon,
    )
    if rows and sys.stdout.isatty() and not (as_json or per_document):
        print_themes(rows)
    else:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(rows))
    finish(input)
