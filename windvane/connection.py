"""The caller's side of the HTTP API: the token, patience, and errors as messages."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Self
from urllib.parse import quote

import httpx

from windvane.models.errors import InputError

FIRST_CONTACT_SECONDS = 5
"""A service that has never answered is more likely a wrong address than a restart."""
LONGEST_PAUSE_SECONDS = 5

Role = Literal["feed", "read", "admin"]

logger = logging.getLogger(__name__)


class ServiceError(InputError):
    """The service cannot be reached, or has refused. The message gives its reason."""


class NotFoundError(ServiceError):
    pass


def escaped(name: str) -> str:
    """For a path. Dots are escaped too, or the name `..` would be taken for a step up."""
    return quote(name, safe="").replace(".", "%2E")


def topic_path(name: str) -> str:
    return f"/api/topics/{escaped(name)}"


def zone_parameter(name: str | None) -> str | None:
    """The zone of a question is the asker's, as that of a file is its reader's.

    None for a machine whose zone has no name: the service then uses its own.
    """
    from windvane.streams.sources.rows.times import find_zone

    zone = str(find_zone(name))
    return None if zone == "local" else zone


class Connection:
    """Each request may be sent more than once, so each must be idempotent."""

    def __init__(
        self, url: str, role: Role, patience: float = 30, token: str | None = None
    ) -> None:
        """`patience` is how many seconds the service may stay busy or away."""
        self._patience = patience
        self._answered = False
        try:
            address = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise InputError(f"--url: {error}") from None
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError("--url takes an address such as http://127.0.0.1:8350")
        self._shown = address.copy_with(userinfo=b"")
        names = ["WINDVANE_TOKEN", f"WINDVANE_{role.upper()}_TOKEN", "WINDVANE_ADMIN_TOKEN"]
        token = (token or next(filter(None, map(os.environ.get, names)), "")).strip()
        self._http = httpx.Client(
            base_url=address,
            headers={b"Authorization": f"Bearer {token}".encode()} if token else {},
            timeout=httpx.Timeout(60, connect=5),
            trust_env=address.host not in ("127.0.0.1", "localhost", "::1"),  # no proxy for these
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The answer's JSON."""
        return self._read(self._request(method, path, **request))

    def stream(self, method: str, path: str, **request: Any) -> Iterator[bytes]:
        """An answer that may be slow to begin, and too large to hold."""
        timeout = httpx.Timeout(600, connect=5)
        response = self._request(method, path, stream=True, timeout=timeout, **request)
        if not response.is_success:
            self._read(response)
        try:
            yield from response.iter_bytes()
        except httpx.TransportError:
            raise ServiceError(f"the service at {self._shown} broke off: see its log") from None
        finally:
            response.close()

    def _request(
        self, method: str, path: str, stream: bool = False, **request: Any
    ) -> httpx.Response:
        """Waits out a busy or restarting service."""
        started, pause, told = time.monotonic(), 0.1, False
        while True:
            try:
                response = self._http.send(
                    self._http.build_request(method, path, **request), stream=stream
                )
                if not response.is_success:
                    response.read()
            except httpx.TransportError as error:
                trouble, asked = f"does not answer ({str(error) or type(error).__name__})", ""
            else:
                self._answered = True
                if response.status_code not in (429, 502, 503, 504):
                    return response
                trouble = f"is busy ({response.status_code})"
                with suppress(ValueError, LookupError, TypeError):
                    trouble = f"is busy ({response.status_code}: {response.json()['detail']})"
                asked = response.headers.get("Retry-After", "")
            waited = time.monotonic() - started
            if not self._answered and waited >= min(self._patience, FIRST_CONTACT_SECONDS):
                hint = "Start it with `windvane up`, or give its address with --url"
                raise ServiceError(f"the service at {self._shown} {trouble}. {hint}")
            if waited >= self._patience:
                raise ServiceError(f"after {waited:.0f} s the service at {self._shown} {trouble}")
            if not told and self._answered:
                logger.warning("the service %s: waiting", trouble)
                told = True
            time.sleep(min(int(asked) if asked.isdecimal() else pause, self._patience - waited))
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS if self._answered else 0.5)

    def _read(self, response: httpx.Response) -> Any:
        """Raises unless it is a success."""
        try:
            answer = response.json() if response.content else None
        except ValueError:
            what = f"{response.status_code} {response.reason_phrase}, not Windvane's JSON"
            raise ServiceError(f"{self._shown} answered {what}: check --url") from None
        if response.is_success:
            return answer
        detail = answer.get("detail") if isinstance(answer, dict) else None
        hint = "; set WINDVANE_TOKEN" if response.status_code in (401, 403) else ""
        what = detail or response.reason_phrase
        kind = NotFoundError if response.status_code == 404 else ServiceError
        if response.status_code in (400, 404) and what != response.reason_phrase:
            raise kind(what)
        raise kind(f"the service answered {response.status_code}: {what}{hint}")
