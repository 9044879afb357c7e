"""The life of a service's process: its port, its parts, its signals and a prompt end."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import uvicorn
import uvloop
from starlette.types import ASGIApp

from windvane.models.errors import InputError
from windvane.service import logs
from windvane.streams.kafka.cluster import KafkaUnavailableError

log = logging.getLogger(__name__)

T = TypeVar("T")
Part = Callable[[asyncio.Event], Coroutine[Any, Any, None]]
"""Runs until the event is set, then finishes what it has in hand."""

GRACE_SECONDS = 6


@contextmanager
def service() -> Iterator[ExitStack]:
    """Closes the stack, then ends the process at once, whatever a thread may still wait for."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop = uvloop.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(16))
    asyncio.set_event_loop(loop)
    status = 0
    try:
        logs.configure()
        with ExitStack() as stack:
            yield stack
    except KeyboardInterrupt:
        pass
    except (InputError, KafkaUnavailableError) as error:
        print(f"windvane: {error}", file=sys.stderr)
        status = 2
    except Exception:
        log.exception("Stopping on an unforeseen error. What was not counted will come again")
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run(*parts: Part) -> None:
    """Run the parts until a signal comes or one of them fails."""
    sys.setswitchinterval(0.002)  # how long the analysis may keep a request waiting at a time
    gc.freeze()
    gc.set_threshold(50_000)
    wait(_run(parts))


def wait(call: Coroutine[Any, Any, T]) -> T:
    """Run on the service's one loop, so that what is made here can be used by the parts."""
    return asyncio.get_event_loop().run_until_complete(call)


async def _run(parts: tuple[Part, ...]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    tasks = [asyncio.create_task(part(stop)) for part in parts]
    for task in tasks:
        task.add_done_callback(lambda _: stop.set())
    await stop.wait()
    finished, late = await asyncio.wait(tasks, timeout=GRACE_SECONDS)
    for task in finished:
        task.result()
    if late:
        log.warning("Stopping with work in hand. What was not counted will come again")


def in_thread(work: Callable[[threading.Event], object]) -> Part:
    """For a blocking loop that returns when its event is set."""

    async def part(stop: asyncio.Event) -> None:
        halt = threading.Event()
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: halt.set())
        await asyncio.to_thread(work, halt)
        await stopping

    return part


def listen(host: str, ports: Sequence[int]) -> socket.socket:
    """Take the first of the ports that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
    raise InputError(f"cannot listen on {host}:{port}: {cause}. Give another --port or --host")


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http(app: ASGIApp, listener: socket.socket, greeting: str) -> Part:
    async def part(stop: asyncio.Event) -> None:
        settings = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=3
        )
        print(greeting, flush=True)
        await _Server(settings, stop).serve([listener])

    return part


@contextmanager
def http_meanwhile(
    app: ASGIApp, listener: socket.socket, after_seconds: float = 0
) -> Iterator[None]:
    """Answers from a thread, before the parts run. The listener stays open."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    thread = threading.Timer(after_seconds, lambda: server.run([listener.dup()]))
    thread.daemon = True
    thread.start()
    try:
        yield
    finally:
        thread.cancel()
        server.should_exit = True
        thread.join(GRACE_SECONDS)


class _Server(uvicorn.Server):
    def __init__(self, settings: uvicorn.Config, stop: asyncio.Event) -> None:
        super().__init__(settings)
        self._stop = stop

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second. A tick renews the Date header."""
        while not (self._stop.is_set() or await self.on_tick(0)):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stop.wait(), 1)

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The signals are for all the parts."""
        return nullcontext()
