"""`windvane backtest`."""

import sys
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


@app.command()
@reads_files
def backtest(
    reading: Reading,
    file: Annotated[Path, typer.Argument(help=inputs.FILE_HELP)],
    topics: TopicsOption = None,
    html: Annotated[
        Path | None, typer.Option(help="Also draws the timelines in this file.", dir_okay=False)
    ] = None,
    as_json: JsonLinesOption = False,
    model: ModelOption = None,
    method: MethodOption = Method.DEFAULT,
    reader: ReaderOption = "auto",
    lexicon: LexiconOption = None,
) -> None:
    """Show the alerts that a file would have raised. Needs no service."""
    import msgspec
    from rich.console import Console

    from windvane import api
    from windvane.backtesting import AHEAD
    from windvane.cli.files import finish
    from windvane.cli.output.alert_table import print_table
    from windvane.monitor.alerts.backtest import events

    input = reading.file(file, ahead=AHEAD)
    with Console(stderr=True).status("Reading") as status:
        alerts = api.backtest(
            input,
            topics=topics,
            html=html,
            progress=status.update,
            model=model,
            method=method.value,
            reader=reader,
            lexicon=lexicon,
        )
    if sys.stdout.isatty() and not as_json:
        print_table(alerts, input.options.zone)
    else:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(events(alerts)))
    finish(input)
