"""`windvane restore`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from windvane.cli.options import service
from windvane.cli.options.common import option
from windvane.models.errors import InputError

app = typer.Typer()


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A back-up.", exists=True, dir_okay=False)],
    data_dir: Annotated[
        Path | None,
        option("data-dir", "A folder for `up`.", show_default="your data folder/windvane"),
    ] = None,
    redis: Annotated[str | None, option("redis", "A cluster's Redis, with --archive.")] = None,
    archive: Annotated[
        str | None, option("archive", service.ARCHIVE_HELP, show_default="in the data folder")
    ] = None,
    memory_mb: service.MemoryOption = service.MEMORY_MB,
) -> None:
    """Fill an empty data folder, or an empty Redis and archive, from a back-up."""
    from redis import RedisError

    from windvane.monitor import backup
    from windvane.monitor.archive import Archive
    from windvane.monitor.archive.engine import open_engine
    from windvane.monitor.errors import BusyError
    from windvane.monitor.tables import Tables, connect
    from windvane.streams.embedded import EmbeddedServer

    if redis and data_dir:
        raise InputError("give --data-dir or --redis (which may be WINDVANE_REDIS), not both")
    summary = backup.check(file)
    with ExitStack() as stack:
        if not redis:
            server = stack.enter_context(EmbeddedServer(data_dir, memory_mb))
            redis, archive = server.url, archive or server.archive
        elif not archive:
            raise InputError("--redis needs --archive, since a back-up holds both stores")
        try:
            tables = Tables(connect(redis))
            engine = stack.enter_context(closing(open_engine(archive)))
            backup.restore(file, tables, Archive(engine))
        except (BusyError, RedisError) as error:
            raise InputError(f"the restore did not finish, and can be run again: {error}") from None
    print(f"Restored the store as of {summary.time:%Y-%m-%d %H:%M:%S} UTC")
