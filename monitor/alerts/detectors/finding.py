"""What a detector reports, before it is given names and quotations."""

import msgspec

from windvane.monitor.alerts.alert import Direction, Figures, Kind, Resolution


class Finding(msgspec.Struct, frozen=True):
    """A detector reports a finding when it fires, and again each time that it changes."""

    kind: Kind
    direction: Direction
    time: int
    since: int
    before: Figures | None = None
    after: Figures | None = None
    subject: int = 0
    """What it is about: the hash of an item or source, the reference of a document or, for
    `polarity` and `volume`, the number of a pinned theme."""
    escalations: tuple[int, ...] = ()
    resolved_at: int | None = None
    resolution: Resolution | None = None
    latest: Figures | None = None
    further_since: int | None = None
    """The onset of its last escalation, which `latest` no longer tells once it has resolved."""

    @property
    def key(self) -> tuple[Kind, Direction, int, int]:
        """What stays the same from firing to resolving."""
        return self.kind, self.direction, self.subject, self.time

    @property
    def last_fired(self) -> int:
        return max(self.escalations, default=self.time)

    def resolve(
        self, time: int, resolution: Resolution, latest: Figures | None = None
    ) -> "Finding":
        return msgspec.structs.replace(self, resolved_at=time, resolution=resolution, latest=latest)
