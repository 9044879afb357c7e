"""`windvane up`."""

from pathlib import Path
from typing import Annotated

import typer

from windvane.cli.options import common as options
from windvane.cli.options import service
from windvane.cli.options.alerts import PublicUrlOption, ReceiversOption
from windvane.cli.options.common import option
from windvane.defaults import DEFAULT_PORT
from windvane.service import settings

app = typer.Typer()


@app.command()
def up(
    demo: Annotated[
        bool, option("demo", "Plays invented reviews and news, in a store that is thrown away.")
    ] = False,
    topics: options.TopicsOption = None,
    data_dir: Annotated[
        Path | None,
        option(
            "data-dir",
            "Where the data is kept. --demo leaves it alone.",
            show_default="your data folder/windvane",
        ),
    ] = None,
    archive: Annotated[
        str | None, option("archive", service.ARCHIVE_HELP, show_default="in the data folder")
    ] = None,
    host: service.HostOption = settings.LOOPBACK,
    port: service.PortOption = DEFAULT_PORT,
    timezone: options.TimezoneOption = None,
    receivers: ReceiversOption = None,
    public_url: PublicUrlOption = None,
    digest: service.DigestOption = None,
    model: options.ModelOption = None,
    method: options.MethodOption = options.Method.DEFAULT,
    reader: options.ReaderOption = "auto",
    lexicon: options.LexiconOption = None,
    require_holder: options.RequireHolderOption = False,
    memory_mb: service.MemoryOption = service.MEMORY_MB,
    keep_text: service.KeepTextOption = None,
    stall_seconds: service.StallOption = settings.STALL_SECONDS,
) -> None:
    """Run everything in one process: analysis, store, dashboard and alerts."""
    from windvane.service import front, process, wiring

    with process.service() as stack:
        site = wiring.Site(host, port, topics, timezone)
        alerts = front.Alerts(receivers, public_url, digest)
        alerts.check(site)
        server = front.embed(stack, data_dir, memory_mb, throw_away=demo)
        analyser = wiring.Analyser.load(model, method, lexicon, require_holder, reader)
        node = wiring.Node(site, server.url, analyser, stall_seconds, embedded=True)
        node.add_worker()
        address = archive if archive and not demo else server.archive
        archived = front.add_archive(stack, node, address, keep_text)
        front.add_embedded(archived, server, alerts, demo=demo)
        process.run(*node.parts)
