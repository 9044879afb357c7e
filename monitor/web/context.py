"""What the routes share: the service's parts, common parameters, and the JSON response."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from fastapi import Depends, HTTPException, Query, Request, Response

from windvane.models.analyser import Analyser
from windvane.models.errors import InputError
from windvane.monitor.clock import ALL_TIME, Span, to_millis
from windvane.monitor.limits import MAX_BODY_BYTES
from windvane.monitor.store import Store
from windvane.monitor.tables.catalogue import Watched
from windvane.monitor.web.intake import Intake

Decoded = TypeVar("Decoded")

_EARLIEST, _LATEST = datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
"""A time beyond these, given to mean "any", could not be written in every zone."""


@dataclass(frozen=True)
class Service:
    store: Store
    analyser: Analyser
    intake: Intake
    zone: tzinfo = UTC
    """Of times in a request that name none."""
    problem: Callable[[], str | None] = lambda: None
    """What is wrong with the process's other work, if anything."""
    archiving: Callable[[], str | None] = lambda: None
    """Why the journal is not moving, if this process knows."""
    receivers: Collection[str] = ()
    """The names of the alerts' receivers."""


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"a request may hold at most {MAX_BODY_BYTES >> 20} MB")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


Body = Annotated[bytes, Depends(read_body)]


def decoded(body: bytes, kind: type[Decoded]) -> Decoded:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"the body is not the JSON object that this call takes: {error}") from None


async def _name(name: str) -> str:
    return unquote(name)


Name = Annotated[str, Depends(_name)]
"""The path's `{name}`, which may hold any character: see `KeepEscapes`."""


def find_topic(service: TheService, name: Name) -> Watched:
    if (watched := service.store.topics.current().by_name.get(name)) is None:
        raise no_topic(service, name)
    return watched


def no_topic(service: Service, name: str) -> HTTPException:
    names = {each.casefold(): each for each in service.store.topics.current().by_name}
    near = get_close_matches(name[:200].casefold(), names, 1, 0.75)
    hint = f"; did you mean {names[near[0]]!r}?" if near else ""
    return HTTPException(404, f"there is no topic named {name!r}{hint}")


TheTopic = Annotated[Watched, Depends(find_topic)]


async def _zone(
    service: TheService,
    tz: Annotated[
        str | None, Query(description="IANA time zone of days, and of times that name none.")
    ] = None,
) -> tzinfo:
    try:
        return ZoneInfo(tz) if tz else service.zone
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError("`tz` is no time zone: give a name such as Asia/Taipei or UTC") from None


TheZone = Annotated[tzinfo, Depends(_zone)]


async def _span(
    zone: TheZone,
    start: Annotated[str | None, Query(alias="from", description="ISO 8601; included.")] = None,
    end: Annotated[str | None, Query(alias="to", description="ISO 8601; not included.")] = None,
) -> Span:
    return read_span(start, end, zone)


def read_span(start: str | None, end: str | None, zone: tzinfo) -> Span:
    span = Span(
        _millis(start, zone) if start else ALL_TIME.start,
        _millis(end, zone) if end else ALL_TIME.end,
    )
    if span.start > span.end:
        raise InputError("`from` is later than `to`")
    if span.start == span.end and end and len(end) <= len("2026-03-02"):
        raise InputError("`to` is not included: for one day, give the next day as `to`")
    return span


TheSpan = Annotated[Span, Depends(_span)]


def _millis(text: str, zone: tzinfo) -> int:
    day, separator, clock = text[:10], text[10:11], text[11:]
    try:  # a "+" that was not escaped in the address arrives as a space
        moment = datetime.fromisoformat(day + separator + clock.replace(" ", "+"))
    except ValueError:
        example = "2026-03-02 or 2026-03-02T09:30:00+08:00"
        raise InputError(f"cannot read the time {text[:40]!r}: write it as {example}") from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return to_millis(min(max(moment, _EARLIEST), _LATEST))
