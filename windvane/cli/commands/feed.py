"""`windvane feed`."""

from pathlib import Path
from typing import Annotated

import typer

from windvane.cli.notes import say
from windvane.cli.options import inputs
from windvane.cli.options.common import UrlOption, option, was_given, was_typed
from windvane.cli.options.reading import Reading, reads_files
from windvane.defaults import DEFAULT_URL

app = typer.Typer()


@app.command()
@reads_files
def feed(
    reading: Reading,
    files: Annotated[list[Path], typer.Argument(help=inputs.FILE_HELP)],
    url: UrlOption = DEFAULT_URL,
    kafka: Annotated[
        str | None, option("kafka", "Sends to these brokers, and only asks --url.")
    ] = None,
    kind: inputs.KindOption = inputs.Kind.REVIEW,
    source: inputs.SourceOption = None,
    speed: Annotated[
        float | None,
        typer.Option(min=0.001, help="Replays on the rows' own clock: 3600 is an hour a second."),
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, help="Seconds to wait for a busy or restarting service.")
    ] = 3600,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Ends once the rows are queued, not counted.")
    ] = False,
) -> None:
    """Send files to a running service, and say what became of their rows."""
    from windvane.cli import feeding, routes
    from windvane.cli.files import FileInput

    context, save_as = reading.context, reading.save_preset
    if was_typed(context, "url") and not was_typed(context, "kafka"):
        kafka = None
    options = reading.options(kind=kind.value, source=(source or "").strip() or None)
    asked = url if not kafka or was_given(context, "url") else None
    with routes.route(asked, kafka, wait) as (send, follower):
        feeder = feeding.Feeder(send, follower, speed)
        try:
            for path in files:
                feeder.feed(input := FileInput(path, options, save_as))
                save_as = input.save_as
            if wait and not no_wait:
                feeder.wait(wait)
        finally:
            feeder.summarise()
    if not asked and feeder.accepted:
        say("To wait until the rows are counted, give --url beside --kafka")
    raise typer.Exit(feeder.exit_status)
