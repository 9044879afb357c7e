"""What the reader of format 1 made of a row, since the id that it derived depends on that."""

import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from windvane.models.document import Document
from windvane.streams.sources.records import Choices, Options
from windvane.streams.sources.rows.columns import named_zone, names_a_subject
from windvane.streams.sources.rows.times import zone_abbreviated

_ZONE_ASIDE = re.compile(r"\([A-Z]{3}|(?:UTC|GMT) [+-]")


def misreading(options: Options, choices: Choices) -> Callable[[Document], Document] | None:
    """None if it read this file's rows as they are read today.

    It knew fewer names of an item, no scale but five, and no zone in brackets or in a header.
    """
    time, scale = choices.mapping.get("time", ""), choices.scale or 5
    no_item = "item" not in options.mapping and names_a_subject(choices.mapping.get("item", ""))
    no_zone = (
        named_zone(time)
        or zone_abbreviated(time, options.zone)
        or any(map(_ZONE_ASIDE.search, choices.examples.get(time, ())))
    )

    def misread(row: Document) -> Document:
        changes: dict[str, Any] = {"item": None} if no_item else {}
        if no_zone and row.time:
            changes["time"] = row.time.replace(tzinfo=options.zone)
        if row.stars and row.stars > 1:
            changes["stars"] = round(row.stars * scale / 5, 6)
        return replace(row, **changes)

    return misread if no_item or no_zone or scale != 5 else None
