"""The API's scoring of documents that are not to be stored."""

import threading
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, cast

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from windvane.models.analysis import Analysis
from windvane.models.errors import InputError
from windvane.models.topics import load
from windvane.monitor.insight.quoting import add_negators
from windvane.monitor.web.context import TheService, read_body
from windvane.monitor.web.ingest import Documents
from windvane.monitor.web.schemas import StructRoute


class _ShortRoute(StructRoute):
    """With no parameters to check it goes past FastAPI's dependencies: a fifth of one review."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        checking = super().get_route_handler()

        async def handle(request: Request) -> Response:
            if request.scope["query_string"]:
                return await checking(request)
            service, body = request.app.state.service, await read_body(request)
            answer: Response = await run_in_threadpool(self.endpoint, service=service, body=body)
            return answer

        return handle


router = APIRouter(prefix="/api", tags=["documents"], route_class=_ShortRoute)

_MOST_LOAD = 10 * load.MOST_LOAD
_TOO_MUCH = "these documents are on too many topics for one request: send fewer at a time"
_scoring = threading.BoundedSemaphore(2)


@router.post("/score")
def score(
    service: TheService,
    body: Documents,
    explain: bool = False,
    negators: Annotated[bool, Query(description="Lists each negator beside its word.")] = False,
) -> list[Analysis]:
    """A list of analyses, one for each document. Stores nothing."""
    documents, refused = service.intake.read(body)
    if refused:
        raise InputError("; ".join(f"line {each.line}: {each.reason}" for each in refused[:10]))
    matcher = service.store.topics.current().matcher
    parts, total = [], 0
    for part in load.parts(documents, matcher):
        total += part.load
        if part.refusal or total > _MOST_LOAD:
            raise InputError(part.refusal or _TOO_MUCH)
        parts.append(part)
    answers = []
    with _scoring:
        for part in parts:
            analyses = service.analyser.analyse(part.documents, part.matcher, explain=explain)
            for document, analysis in zip(part.documents, analyses, strict=True):
                if negators:
                    add_negators(document, analysis)
                answers.append(msgspec.Raw(msgspec.json.encode(analysis)))  # a tenth of the memory
    return cast(list[Analysis], answers)
