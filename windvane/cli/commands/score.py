"""`windvane score`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from windvane.cli.notes import say
from windvane.cli.options import inputs
from windvane.cli.options.common import (
    JsonLinesOption,
    LexiconOption,
    Method,
    MethodOption,
    ModelOption,
    ReaderOption,
    RequireHolderOption,
    TopicsOption,
)
from windvane.cli.options.reading import Reading, reads_files

app = typer.Typer()


@app.command()
@reads_files
def score(
    reading: Reading,
    file: Annotated[Path, typer.Argument(help=inputs.FILE_HELP)],
    topics: TopicsOption = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="How many cores to use.")] = 1,
    model: ModelOption = None,
    method: MethodOption = Method.DEFAULT,
    reader: ReaderOption = "auto",
    lexicon: LexiconOption = None,
    require_holder: RequireHolderOption = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Gives each sentence's scored words.")
    ] = False,
    as_json: JsonLinesOption = False,
) -> None:
    """Analyse each document of a file, in order. Needs no service."""
    import msgspec

    from windvane import scoring
    from windvane.cli.files import finish
    from windvane.models.topics.file import read_topics_file

    input = reading.file(file)
    watched = msgspec.json.encode(read_topics_file(topics).topics if topics else [])
    settings = scoring.Settings(
        model, method.value, lexicon, require_holder, reader, watched, explain
    )
    scored = scoring.score(input.documents(), settings, jobs)
    if sys.stdout.isatty() and not (as_json or explain):
        from rich.console import Console

        from windvane.cli.output.score_table import print_table

        print_table(scored, Console())
    else:
        for _, lines in scored:
            sys.stdout.buffer.write(lines)
            sys.stdout.buffer.flush()
    if input.rejected:
        say(f"{input.rejected:,} rejected")
    finish(input)
