"""`windvane worker`."""

from typing import Annotated

import typer

from monitor import limits
from windvane import options
from windvane import service_options as service
from windvane.options import option

app = typer.Typer()


@app.command()
def worker(
    kafka: Annotated[str, option("kafka", "The brokers, as host:port,host:port.")],
    redis: service.RedisOption,
    topics: options.TopicsOption = None,
    inputs: service.InputsOption = None,
    host: service.HostOption = service.LOOPBACK,
    port: Annotated[
        int | None,
        option(
            "port",
            "Of /metrics, /healthz and /readyz.",
            min=0,
            max=65535,
            show_default=f"{service.WORKER_PORT}, or the next that is free",
        ),
    ] = None,
    timezone: options.TimezoneOption = None,
    model: options.ModelOption = None,
    method: options.MethodOption = options.Method.DEFAULT,
    lexicon: options.LexiconOption = None,
    require_holder: options.RequireHolderOption = False,
    keep_text: service.KeepTextOption = limits.KEEP_TEXT_DAYS,
    text_mb: service.TextMbOption = limits.TEXT_MB,
    keep_identities: service.KeepIdentitiesOption = limits.KEEP_IDENTITIES_DAYS,
    stall_seconds: service.StallOption = service.STALL_SECONDS,
) -> None:
    """Count the documents on Kafka into Redis. Run as many as there are partitions."""
    from windvane import process, wiring

    with process.service():
        site = wiring.Site(host, port, topics, timezone)
        source = wiring.kafka_source(kafka, inputs, site)
        analyser = wiring.Analyser.load(model, method, lexicon, require_holder)
        node = wiring.Node(site, redis, analyser, stall_seconds)
        retention = wiring.Retention(keep_text, text_mb, keep_identities)
        node.add_worker(retention, source)
        process.run(*node.parts)
