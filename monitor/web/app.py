"""Assembles the web application."""

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, tzinfo
from functools import cache, partial
from importlib.metadata import version

import redis
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from starlette.types import ASGIApp, Receive, Scope, Send

from windvane.models.analyser import Analyser
from windvane.models.errors import InputError
from windvane.monitor.alerts.metrics import AlertCollector
from windvane.monitor.errors import BusyError
from windvane.monitor.feed_metrics import FeedCollector
from windvane.monitor.metrics import MessageCollector, topic_metrics
from windvane.monitor.store import Store
from windvane.monitor.web import (
    alerts,
    backup,
    documents,
    feeds,
    imports,
    ingest,
    insight,
    pages,
    parameters,
    rejected,
    score,
    status,
    themes,
    topics,
)
from windvane.monitor.web.access import Access, Guard
from windvane.monitor.web.context import Json, Service
from windvane.monitor.web.health import health_answer
from windvane.monitor.web.intake import Intake
from windvane.monitor.web.schemas import describe

_ROUTED = (
    *(ingest, score, status, rejected, imports, feeds),
    *(topics, insight, themes, documents, alerts, backup, pages),
)


def create_app(
    store: Store,
    analyser: Analyser,
    intake: Intake,
    *,
    access: Access | None = None,
    zone: tzinfo = UTC,
    registry: CollectorRegistry | None = None,
    problem: Callable[[], str | None] = lambda: None,
    archiving: Callable[[], str | None] = lambda: None,
    receivers: Collection[str] = (),
) -> FastAPI:
    """`/metrics` serves all that `registry` holds, and the store's metrics."""
    app = FastAPI(
        title="Windvane",
        version=version("windvane"),
        description="Opinion in review and news streams. Every range of time is `[from, to)`.",
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = Service(store, analyser, intake, zone, problem, archiving, receivers)
    metrics = registry or CollectorRegistry()
    for collector in (MessageCollector, AlertCollector, FeedCollector):
        metrics.register(collector(store))

    routers = [module.router for module in _ROUTED]
    for router in routers:
        app.include_router(router, dependencies=[Depends(parameters.check)])
    app.mount("/static", pages.Assets())
    app.openapi = cache(partial(describe, app, routers))  # type: ignore[method-assign]

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    def get_metrics() -> Response:
        text = generate_latest(metrics) + topic_metrics(store)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/healthz", tags=["operations"], response_class=PlainTextResponse)
    async def healthz() -> Response:
        """Fails when a restart would help."""
        return health_answer(problem())

    @app.get("/readyz", tags=["operations"], response_class=PlainTextResponse)
    def readyz() -> Response:
        """Fails also while Redis or the archive does not answer."""
        if not (cause := archiving()):
            store.ping()
        return health_answer(cause or problem())

    for error in (InputError, RequestValidationError, BusyError, redis.RedisError):
        app.add_exception_handler(error, _refusal)
    app.add_middleware(KeepEscapes)
    app.add_middleware(Guard, access=access or Access())
    return app


class KeepEscapes:
    """Routes the API by the path as it was sent, so that a topic's name may hold a slash."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("raw_path", b"").startswith(b"/api/"):
            scope = {**scope, "path": scope["raw_path"].decode(errors="replace")}
        await self._app(scope, receive, send)


def _named(place: Sequence[str | int]) -> str | int:
    """The parameter's name, also where the fault is in one value of a repeated parameter."""
    return next(part for part in reversed(place) if isinstance(part, str))


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, InputError):
        return Json({"detail": str(error)}, 400)
    if isinstance(error, RequestValidationError):
        faults = (f"`{_named(fault['loc'])}`: {fault['msg']}" for fault in error.errors())
        return Json({"detail": "; ".join(faults)}, 400)
    if isinstance(error, BusyError):
        return Json({"detail": str(error)}, 429 if error.behind else 503, {"Retry-After": "1"})
    state = "full" if isinstance(error, redis.OutOfMemoryError) else "not answering"
    return Json({"detail": f"the store is {state}"}, 503, {"Retry-After": "1"})
