"""A request that is a file: how to read it, and its place on disk while it is read."""

import threading
from collections.abc import AsyncIterator
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal, cast

from fastapi import Depends, HTTPException, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from windvane.models.document import DateOrder, Kind
from windvane.monitor.errors import BusyError
from windvane.monitor.limits import MAX_UPLOAD_BYTES
from windvane.monitor.receipts import FileOptions
from windvane.monitor.web.schemas import Takes

_MOST_AT_ONCE = 4
_places = threading.BoundedSemaphore(_MOST_AT_ONCE)

Listed = list[str] | None


async def _file_options(
    name: Annotated[str, Query(description="The file's name, with its extension.")],
    kind: Kind = "review",
    source: str | None = None,
    map: Annotated[Listed, Query(description="FIELD=COLUMN. Repeatable.")] = None,
    field: Annotated[Listed, Query(description="A column to keep as a custom field.")] = None,
    timezone: Annotated[str | None, Query(description="Of times that name none.")] = None,
    date_order: DateOrder | None = None,
    scale: Annotated[float | None, Query(description="The best rating.")] = None,
    encoding: str | None = None,
    format: Literal["csv", "json", "text"] | None = None,
    preset: Annotated[str | None, Query(description="A preset's name, or `none`.")] = None,
    sheet: Annotated[Listed, Query(description="A workbook's sheet. Repeatable.")] = None,
    rest_of: Annotated[
        str | None, Query(description="An import of this file, whose counted rows are left out.")
    ] = None,
) -> FileOptions:
    return FileOptions(
        name=name,
        kind=kind,
        source=(source or "").strip() or None,
        map=map or [],
        fields=field or [],
        timezone=timezone,
        date_order=date_order,
        scale=scale,
        encoding=encoding,
        format=format,
        preset=preset,
        sheets=sheet or [],
        rest_of=rest_of,
    )


TheFileOptions = Annotated[FileOptions, Depends(_file_options)]


class Spooled:
    """A file with no name on disk, so that nothing of it outlasts its reading, or a crash."""

    def __init__(self) -> None:
        self.file = cast(BinaryIO, TemporaryFile())  # noqa: SIM115
        self.handed_on = False
        """A background import has taken it over, and will close it."""
        if not _places.acquire(blocking=False):
            self.file.close()
            raise BusyError("other files are being read: send it again shortly", behind=True)

    def close(self) -> None:
        _places.release()
        self.file.close()


async def _spool(request: Request) -> AsyncIterator[Spooled]:
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise _too_large()
    spooled = Spooled()
    try:
        await _receive(request, spooled.file)
        yield spooled
    finally:
        if not spooled.handed_on:
            spooled.close()


async def _receive(request: Request, file: BinaryIO) -> None:
    try:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > MAX_UPLOAD_BYTES:
                raise _too_large()
            await run_in_threadpool(file.write, chunk)
        file.flush()
    except ClientDisconnect:
        raise HTTPException(400, "the file was cut short") from None
    except OSError as error:
        raise BusyError(f"the file cannot be kept while it is read: {error.strerror}") from None


def _too_large() -> HTTPException:
    limit = MAX_UPLOAD_BYTES >> 30
    return HTTPException(413, f"a file may hold at most {limit} GB: send it with `windvane feed`")


TheFile = Annotated[Spooled, Depends(_spool), Takes(str, ("application/octet-stream",))]
