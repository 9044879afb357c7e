"""`windvane serve`."""

from typing import Annotated

import typer

from windvane import options
from windvane import service_options as service
from windvane.alert_options import PublicUrlOption, ReceiversOption
from windvane.options import option

app = typer.Typer()


@app.command()
def serve(
    redis: service.RedisOption,
    kafka: Annotated[
        str | None, option("kafka", "Sends documents to these brokers, and reports their backlog.")
    ] = None,
    topics: options.TopicsOption = None,
    host: service.HostOption = service.LOOPBACK,
    port: service.PortOption = options.DEFAULT_PORT,
    timezone: options.TimezoneOption = None,
    receivers: ReceiversOption = None,
    public_url: PublicUrlOption = None,
    digest: service.DigestOption = None,
    model: options.ModelOption = None,
    method: options.MethodOption = options.Method.DEFAULT,
    lexicon: options.LexiconOption = None,
    require_holder: options.RequireHolderOption = False,
) -> None:
    """Serve the dashboard, the API and the alerts from the Redis that workers fill."""
    from windvane import front, process, wiring

    with process.service():
        site = wiring.Site(host, port, topics, timezone)
        analyser = wiring.Analyser.load(model, method, lexicon, require_holder)
        node = wiring.Node(site, redis, analyser)
        front.add_cluster(node, kafka, front.Alerts(receivers, public_url, digest))
        process.run(*node.parts)
