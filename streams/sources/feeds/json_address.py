"""Any address that answers in JSON. It is read as a file is: by a preset, a mapping or a guess."""

import dataclasses
import re
from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.monitor.clock import QUARTER, to_millis
from windvane.monitor.counting.imports import is_derived
from windvane.streams.sources import Options, ParsedRow, Refusal, find_zone, name_fields
from windvane.streams.sources.feeds import paging
from windvane.streams.sources.feeds.client import Answer
from windvane.streams.sources.feeds.source import Page, Source, StatusError, envelope
from windvane.streams.sources.identities import digest
from windvane.streams.sources.presets.preset import Preset, all_presets, find_preset
from windvane.streams.sources.presets.recognition import recognise
from windvane.streams.sources.records import NO_TEXT, quote
from windvane.streams.sources.rows.columns import find_columns, plain
from windvane.streams.sources.rows.paths import follow

_MAY_BE_ID = re.compile("(?:review|comment|record|entry)?(?:ref|reference|key|uid|pk)|recordid")
_FEWEST_TO_SHOW_IDS = 3
_MOST_ORIGINS = 5000


class JsonAddress(Source):
    PAUSE_SECONDS = 1
    MOST_PAGES = 20

    def address(self, cursor: str | None) -> str:
        return paging.address(self.feed, cursor)

    def fetch(self, cursor: str | None) -> Page | None:
        """Many services refuse the number after their last page's."""
        try:
            return super().fetch(cursor)
        except StatusError as error:
            if cursor and self.feed.parameter and not self.feed.next and error.status in (400, 404):
                return Page()
            raise

    def read(self, answer: Answer, cursor: str | None) -> Page:
        content = envelope(answer)
        is_empty = self._lists_nothing(content) or answer.content.strip() == b"[]"
        rows = [] if is_empty else self._identified_rows(answer, self._options_for(content))
        documents = [row.document for row in rows if isinstance(row, ParsedRow)]
        if any(document.text for document in documents):
            self._keep_choices(documents)
            self._recognise_edits(documents)
        elif not (rows or is_empty):
            rows = [Refusal(n + 1, NO_TEXT, b"") for n in range(self.choices.blank)]
        times = [moment for each in documents if (moment := each.time or each.updated)]
        newest_first = len(times) > 1 and times[0] > times[-1]
        following = paging.next_cursor(self.feed, answer, content, cursor, bool(rows))
        if cursor is None:
            self.status.state.unfetched = None if following else paging.unasked(self.feed, content)
        return Page(rows, following, newest_first)

    def options(self) -> Options:
        feed, presets = self.bookmark.completing(self.feed), all_presets()
        preset = find_preset(feed.preset, presets) if feed.preset else None
        if feed.rows:
            preset = replace(preset or Preset(), rows=feed.rows)
        return Options(
            feed.kind,
            self.status.source,
            feed.map,
            find_zone(feed.timezone) if feed.timezone else self.zone,
            feed.date_order,
            format="json",
            fields=name_fields(feed.fields),
            scale=feed.scale,
            preset=preset,
            presets=presets,
            insist_on_zone=bool(feed.timezone),
        )

    def _identified_rows(self, answer: Answer, options: Options) -> list[ParsedRow | Refusal]:
        """With no id an edit counts anew, so a key such as `ref` serves if its values differ."""
        rows, choices = self.rows(answer, options), self.choices
        if id := options.mapping.get("id"):
            if rows and not choices.preset and not find_columns({"id": id}, choices.columns):
                raise InputError(f"the key {quote(id)} is not in its answer")
        elif not (self.bookmark.mapping or "id" in choices.mapping):
            for key in filter(lambda key: _MAY_BE_ID.fullmatch(plain(key)), choices.signature):
                by_key = dataclasses.replace(options, mapping={**options.mapping, "id": key})
                if _are_ids(keyed := self.rows(answer, by_key)):
                    return keyed
            self.choices = choices
        return rows

    def _keep_choices(self, documents: list[Document]) -> None:
        mark, choices = self.bookmark, self.choices
        mark.mapping = mark.mapping or choices.mapping
        mark.date_order = mark.date_order or choices.date_order
        if any(document.stars for document in documents):
            mark.scale = mark.scale or choices.scale

    def _recognise_edits(self, documents: list[Document]) -> None:
        """A row with no id keeps the one derived at first, while its author and moment stay."""
        by_origin, known = defaultdict(list), self.bookmark.origins
        for document in documents:
            if is_derived(document) and (origin := _origin(document)):
                by_origin[origin].append(document)
        for origin, (document, *namesakes) in by_origin.items():
            if namesakes:
                known[origin] = ""  # as of "Anonymous": it tells nothing
            document.id = known.setdefault(origin, document.id or "") or document.id
        self.bookmark.origins = dict(list(known.items())[-_MOST_ORIGINS:])

    def _options_for(self, content: dict[str, Any]) -> Options:
        """A service may refuse with the status 200, and its message must not pass for a review."""
        options = self.options()
        is_listing = not content or any(_lists(content)) or "text" in content
        if not (is_listing or self.feed.rows or recognise([content], options)):
            said = next((each for each in content.values() if isinstance(each, str)), list(content))
            raise InputError(f"the answer holds no list, but {quote(said)}")
        return options

    def _lists_nothing(self, content: dict[str, Any]) -> bool:
        if self.feed.rows:
            return bool(follow(content, self.feed.rows) == [])
        lists = _lists(content)
        has_rows = any(isinstance(each, dict) for listed in lists for each in listed)
        return [] in lists and not has_rows and not content.get("errors") and "text" not in content


def _origin(row: Document) -> str | None:
    """One name may write twice in a day, and any full quarter of an hour may stand for a date."""
    if not (row.author and row.time and to_millis(row.time) % QUARTER):
        return None
    return digest(repr((row.author, row.time.timestamp(), row.item, row.source)).encode())[:12]


def _are_ids(rows: list[ParsedRow | Refusal]) -> bool:
    ids = [row.document.id or "" for row in rows if isinstance(row, ParsedRow)]
    have_digits = all(re.search(r"\d", id) for id in ids)
    return have_digits and len(set(ids)) == len(ids) >= _FEWEST_TO_SHOW_IDS


def _lists(values: dict[str, Any]) -> list[list[Any]]:
    nested = [_lists(value) for value in values.values() if isinstance(value, dict)]
    own = [value for value in values.values() if isinstance(value, list)]
    return own + [listed for lists in nested for listed in lists]
