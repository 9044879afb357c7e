"""How a polled source is doing, how far it has been read, and when it is due."""

import time
from typing import Literal

import msgspec
from msgspec.structs import replace

from windvane.models.document import DateOrder
from windvane.models.topics.feed import Feed

DEAD_AFTER_FAILURES = 3
LONGEST_BACK_OFF_SECONDS = 6 * 3600

Health = Literal["waiting", "ok", "teasers", "failing", "dead", "rejected", "paused"]


class FeedState(msgspec.Struct, omit_defaults=True):
    """Times are epoch seconds."""

    polled: float | None = None
    succeeded: float | None = None
    failures: int = 0
    """In a row."""
    not_before: float = 0
    """What the server asked for with Retry-After."""
    error: str | None = None
    """Why the last poll failed."""
    entries: int = 0
    """On the first page, as it was last read."""
    unreadable: int = 0
    """Of those."""
    rejected: int = 0
    """On all its pages."""
    rejection: str | None = None
    """Why one of those was."""
    teasers_only: bool = False
    unfetched: str | None = None
    """What was left behind, and why: articles, or pages that it has no way to ask for."""
    taken: int = 0
    """The documents and edits that it has given in all."""
    missed: float | None = None
    """When a walk last had to end before it came to what was known."""


class Bookmark(msgspec.Struct, omit_defaults=True):
    """How far a source has been read. Entries go by the digests of their documents."""

    etag: str | None = None
    last_modified: str | None = None
    seen: list[str] = []
    """The newest entries of the walks through its pages that were finished."""
    walked: list[str] = []
    """Those of the walk that is under way."""
    refused: list[str] = []
    """The entries that cannot be read."""
    cursor: str | None = None
    """Of that walk's next page."""
    pages: int = 0
    """That it has read."""
    stalls: dict[int, int] = {}
    """How often it has failed after so many pages."""
    owners: dict[str, str] = {}
    """For each id that several entries share, the entry that goes by it."""
    origins: dict[str, str] = {}
    """For the author and moment of each recent entry with no id, the id that it was first given."""
    fetched: list[str] = []
    """The teasers whose articles have been taken in."""
    awaited: dict[str, int] = {}
    """Those whose articles may yet be, each with its failed attempts."""
    mapping: dict[str, str] = {}
    """The keys that were chosen at first. Another choice might give the same rows other ids."""
    scale: float | None = None
    """As it was found at first. A later page with only low ratings would not show it."""
    date_order: DateOrder | None = None

    def completing(self, feed: Feed) -> Feed:
        scale, order = feed.scale or self.scale, feed.date_order or self.date_order
        return replace(feed, map=self.mapping | feed.map, scale=scale, date_order=order)


class FeedStatus(msgspec.Struct):
    feed: Feed
    state: FeedState
    source: str
    """Of its documents."""
    in_file: bool = False
    paused: bool = False
    asked: bool = False
    """Somebody wants it polled now."""

    @property
    def name(self) -> str:
        return self.feed.label

    @property
    def health(self) -> Health:
        state = self.state
        if self.paused:
            return "paused"
        if state.failures >= DEAD_AFTER_FAILURES:
            return "dead"
        if state.failures:
            return "failing"
        if state.polled is None:
            return "waiting"
        if state.unreadable > state.entries / 2:
            return "rejected"
        return "teasers" if state.teasers_only else "ok"

    @property
    def trouble(self) -> str | None:
        state = self.state
        return state.error or state.rejection or state.unfetched

    @property
    def due(self) -> float:
        """When to poll next. Each failure after the first doubles the pause."""
        if self.state.polled is None or self.asked:
            return self.state.not_before
        usual = self.feed.minutes * 60
        backed_off = usual * 2.0 ** min(self.state.failures - 1, 20)
        pause = max(usual, min(backed_off, LONGEST_BACK_OFF_SECONDS))
        return max(self.state.polled + pause, self.state.not_before)

    @property
    def is_due(self) -> bool:
        return not self.paused and self.due <= time.time()
