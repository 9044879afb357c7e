"""Takes out of the journal what no step can be planned with, so that the rest goes on.

It becomes a rejected record, which can be sent again once the bug is mended.
"""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import ALL
from windvane.monitor import clock
from windvane.monitor.archivist.step import OTHER_FAULTS, Analyser, Step
from windvane.monitor.counting.record import ALL_TABLE
from windvane.monitor.events import Analysed, Arrival, Deletion, Place, Rejection
from windvane.monitor.store import Store
from windvane.monitor.tables import journal, progress, rejections
from windvane.monitor.tables.journal import Head, Messages, Page, Reply, Request
from windvane.monitor.tables.progress import Cursor
from windvane.monitor.tables.transaction import Transaction

log = logging.getLogger(__name__)

_MOST_IN_A_ROW = 1000
"""With more, the fault is hardly theirs, and they are safer in the journal."""


def set_aside(store: Store, analyser: Analyser, head: Head, turn: int, error: Exception) -> bool:
    """`error` came of planning `head` in that turn. False if no one message is at fault."""
    if isinstance(error, OTHER_FAULTS):
        return False
    transaction = Transaction(store.redis, when_full=True)
    cursor = progress.read_cursor(transaction)

    def fails(pages: Sequence[Page]) -> bool:
        try:
            step = Step(store, analyser, Transaction(store.redis), store.progress.cursor())
            step.settle(Head(list(pages)))
            step.write()
        except OTHER_FAULTS:
            raise
        except Exception:
            return True
        return False

    def is_at_fault(pages: Sequence[Page], without: Sequence[Page]) -> bool:
        """Twice, each time just after a step that works: a passing fault does not do that."""
        sound = [*without, _sound_page(analyser)]
        return all(not fails(sound) and fails(pages) for _ in range(2))

    if cursor.turn != turn or cursor.set_aside >= _MOST_IN_A_ROW or not fails(head.pages):
        return False
    reason = f"archiving failed with {type(error).__name__}, which is a bug in Windvane"
    if isinstance(request := head.pages[0], Request):
        if not is_at_fault(head.pages, []):
            return False
        journal.remove(transaction, head)
        journal.answer(transaction, request.reply_to, Reply(refusal=reason))
        place, cursor.erased = Place("request", turn, clock.now()), 0
        rejection = Rejection(place, reason, msgspec.json.encode(request))
    else:
        pages = [page for page in head.pages if isinstance(page, Messages)]
        counts = range(sum(len(page.messages) for page in pages))
        count = bisect_left(counts, True, key=lambda count: fails(_first(pages, count)))
        if not is_at_fault(_first(pages, count), _first(pages, count - 1)):
            return False
        rejection = _take_out(transaction, pages, count, reason)
    rejections.note(transaction, [rejection])
    cursor.set_aside += 1
    progress.save(transaction, cursor, None)
    transaction.commit()
    log.error("The message at %s could not be archived", rejection.place, exc_info=error)
    return True


def set_aside_unreadable(
    transaction: Transaction, cursor: Cursor, error: journal.UnreadableError
) -> None:
    """The messages of the first page that do not decode, or all of it if none can be told apart.

    What its worker added to the tables is forgotten, so the caller has to rebuild them.
    """
    if cursor.set_aside >= _MOST_IN_A_ROW:
        raise error
    reason = "it could not be read back from the journal: send it again, or replay Kafka"
    page, rest = error.salvage()
    taken = [
        Rejection(Place(f"journal-{cursor.turn}", number, clock.now()), reason, _body(content))
        for number, content in enumerate(rest)
    ]
    page.failed += [(row, reason) for each in taken if (row := each.provenance())]
    journal.replace_unreadable(transaction, page)
    rejections.note(transaction, taken)
    cursor.set_aside += len(taken)


def _body(content: bytes) -> bytes:
    """A message's document as JSON, so that it can be sent again. Anything else, as it is."""
    with suppress(*journal.UNDECODABLE, LookupError, TypeError):
        return msgspec.json.encode(msgspec.msgpack.decode(content)["arrival"]["document"])
    return content


def _sound_page(analyser: Analyser) -> Messages:
    """Unlike an empty page, it makes a step read the archive. It is never committed."""
    arrival = Arrival(Place("trial", 0, clock.now()), Document("Good."))
    [analysis] = analyser.analyse([arrival.completed()], Matcher([]))
    return Messages([Analysed(arrival, analysis, 1)], {ALL: ALL_TABLE}, [])


def _first(pages: Sequence[Messages], count: int) -> list[Messages]:
    """The pages as far as their `count`th message."""
    first = []
    for page in pages:
        if count > 0:
            first.append(replace(page, messages=page.messages[:count]))
        count -= len(page.messages)
    return first


def _take_out(
    transaction: Transaction, pages: Sequence[Messages], count: int, reason: str
) -> Rejection:
    """The `count`th message. What its worker added is taken back with the rest of its page."""
    *before, last = _first(pages, count)
    page, (*kept, message) = pages[len(before)], last.messages
    rejection = _rejection(message, reason)
    failed = [(row, reason)] if (row := rejection.provenance()) else []
    rest = kept + page.messages[len(last.messages) :]
    journal.rewrite(
        transaction, len(before), replace(page, messages=rest, failed=page.failed + failed)
    )
    return rejection


def _rejection(message: Analysed | Deletion, reason: str) -> Rejection:
    if isinstance(message, Deletion):
        return Rejection(message.place, reason, msgspec.json.encode(message))
    return message.arrival.rejected(reason)
