"""A worker's HTTP: its metrics, and whether it is getting anywhere."""

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from windvane.monitor.web.health import health_answer
from windvane.streams.health import Health


def create_probes(health: Health, registry: CollectorRegistry) -> Starlette:
    async def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def healthz(_: Request) -> Response:
        return health_answer(health.stalled())

    async def readyz(_: Request) -> Response:
        return health_answer(health.unready())

    return Starlette(
        routes=[Route(f"/{call.__name__}", call) for call in (metrics, healthz, readyz)]
    )
