"""An alert, as the API, the receivers and `backtest` show it."""

import hashlib
from collections.abc import Container, Sequence
from datetime import datetime
from typing import Literal

import msgspec

Kind = Literal["polarity", "item", "match", "volume", "silence", "theme", "source"]
State = Literal["firing", "resolved"]
Direction = Literal["up", "down"]
Resolution = Literal["recovered", "faded", "new normal", "reset", "withdrawn", "expired"]
"""`faded`: a rise or a surge is over. `reset`: the model changed. `withdrawn`: late documents or
edits showed that there was no shift. `expired`: a mention is no longer news."""


def stable_id(*parts: object) -> str:
    """The same parts give the same id, in any process."""
    return hashlib.blake2b(msgspec.json.encode(parts), digest_size=10).hexdigest()


class Figures(msgspec.Struct, omit_defaults=True):
    """One side of a change. Reprints are left out."""

    documents: int
    negative_share: float | None = None
    positive_share: float | None = None
    hours: float | None = None
    """The span in which those documents came, for alerts on volume and silence."""
    stars: float | None = None
    """The mean of their authors' stars, where most have them and they rate the topic."""
    since: datetime | None = None
    """The time of the first of them, in an alert's `latest`."""
    among: int | None = None
    """For a new complaint: the number of complaints among which `documents` are on it."""


class Driver(msgspec.Struct):
    """An item or a source behind a change."""

    name: str
    documents: int
    share: float
    """Its part of the change, from 0 to 1."""


class Quote(msgspec.Struct, omit_defaults=True):
    """A copy of a passage, which stays when its document has passed retention."""

    text: str
    time: datetime
    url: str | None = None
    source: str | None = None
    item: str | None = None


class Delivery(msgspec.Struct):
    """What became of an alert's latest notice to one receiver."""

    receiver: str
    state: Literal["waiting", "sent", "failing", "failed"]
    """`failing` while it is being tried again, and `failed` once that has been given up."""
    error: str | None = None


class Alert(msgspec.Struct):
    """One shift, from firing to resolving. Times are those of the documents."""

    id: str
    topic: str
    kind: Kind
    state: State
    direction: Direction
    time: datetime
    """When it fired."""
    since: datetime
    """The estimated onset."""
    subject: str | None = None
    """The item that fell, or the source that is silent or cannot be read."""
    reason: str | None = None
    """Why it cannot."""
    theme: str | None = None
    """The name of a new complaint, or of the pinned theme that it is about."""
    theme_id: int | None = None
    """That pinned theme's. All the figures are then of its documents."""
    before: Figures | None = None
    after: Figures | None = None
    """The documents from `since` to `until`."""
    latest: Figures | None = None
    """The documents that escalated it or, once it has resolved, those that ended it."""
    escalations: list[datetime] = []
    further_since: datetime | None = None
    """The estimated onset of the last of them."""
    resolved_at: datetime | None = None
    resolution: Resolution | None = None
    summary: str = ""
    items: list[Driver] = []
    sources: list[Driver] = []
    source_names: dict[str, str] = {}
    """What its notices call those of its sources that are the address of a named feed."""
    phrases: list[str] = []
    """What its documents speak of. They are found in those alone, not among its topic's themes."""
    quotes: list[Quote] = []
    link: str | None = None
    """The dashboard, at the documents that `after` counts."""
    paged: bool = False
    """Whether it went to the receivers. History does not."""
    deliveries: list[Delivery] = []
    echo_of: str | None = None
    """The id of the alert that inhibited it, since it tells of the same documents."""
    acknowledged: bool = False
    muted_until: datetime | None = None
    """The end of its topic's mute."""
    ranged: bool = True
    """False if it escalated under format 1, whose `after` then kept only the latest documents."""

    @property
    def until(self) -> datetime:
        """The time of the last document that `after` counts."""
        return max(self.escalations, default=self.time)

    @property
    def paging(self) -> bool:
        """Whether Prometheus and Alertmanager should go on reminding people of it."""
        return self.paged and not self.acknowledged and not self.muted_until

    def note(self, delivery: Delivery) -> None:
        by_receiver = {each.receiver: each for each in (*self.deliveries, delivery)}
        self.deliveries = list(by_receiver.values())

    def unquote(self, quoted: Sequence[bytes], deleted: Container[bytes]) -> list[bytes]:
        """Drop the words of deleted documents. Takes and returns the ref of each quotation."""
        pairs = zip(self.quotes, quoted, strict=True)
        self.quotes = [quote for quote, ref in pairs if ref not in deleted]
        return [ref for ref in quoted if ref not in deleted]
