"""`windvane demo`."""

from typing import Annotated

import typer

from windvane.cli.options.common import UrlOption, option
from windvane.defaults import DEFAULT_URL
from windvane.models.errors import InputError

app = typer.Typer()

PATIENCE_SECONDS = 3600


@app.command()
def demo(
    redis: Annotated[str, option("redis", "The cluster's Redis, which is marked as a sample.")],
    kafka: Annotated[str | None, option("kafka", "Sends to these brokers, not to --url.")] = None,
    url: UrlOption = DEFAULT_URL,
) -> None:
    """Feed invented sample data to an empty cluster. For a first look, use `up --demo`."""
    from threading import Event

    from redis import RedisError

    from windvane.cli import routes
    from windvane.monitor.tables import Tables, connect
    from windvane.service import process
    from windvane.streams import demo as sample

    with process.service() as stack:
        send, _ = stack.enter_context(routes.route(None if kafka else url, kafka, PATIENCE_SECONDS))
        try:
            empty = sample.claim(Tables(connect(redis)))
        except RedisError as error:
            raise InputError(f"--redis: {error}") from None
        if not kafka:
            _check_is_sample(url)
        print("Sending invented sample data until you press Ctrl-C.", flush=True)
        sample.play(send, Event(), history=empty)


def _check_is_sample(url: str) -> None:
    from windvane.connection import Connection

    with Connection(url, "read") as connection:
        if not connection.call("GET", "/api/status")["sample"]:
            raise InputError("the service at --url does not use the store at --redis")
