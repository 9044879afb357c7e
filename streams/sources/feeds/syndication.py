"""Documents from an RSS or Atom feed."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import feedparser

from windvane.models.errors import InputError
from windvane.models.text.decoding import detect_encoding
from windvane.models.topics.feed import without_secrets
from windvane.streams.sources.feeds.markup import html_to_text
from windvane.streams.sources.identities import digest
from windvane.streams.sources.records import Options, ParsedRow, Refusal, Row, Table
from windvane.streams.sources.rows.documents import Reading
from windvane.streams.sources.rows.tidying import absolute

_DECLARED = re.compile(r"""(?:encoding|charset)=["']?([\w-]+)""")
_MERE_DEFAULT = re.compile("utf-?8|(?:us-)?ascii|iso-8859-1|latin-?1|windows-1252", re.IGNORECASE)

Values = dict[str, Any]


def read_feed(
    content: bytes, content_type: str, address: str, options: Options, owners: dict[str, str]
) -> tuple[str | None, Iterator[ParsedRow | Refusal]]:
    """Its title, and each entry's document, with an id that it keeps from poll to poll.

    `owners` is kept between polls: for each id that entries share, the one that goes by it.
    """
    feed, entries = _parse(content, _encoding(content, content_type), address)
    for guid, sharing in _by_id(entries).items():
        marks = list(map(_mark, sharing))
        if len(set(marks)) > 1:
            owners.setdefault(guid, marks[0])  # something may be counted under the bare id
        for entry, mark in zip(sharing, marks, strict=True):
            entry["id"] = guid if owners.get(guid, mark) == mark else f"{guid}#{mark}"
    guids = {entry["guid"] for entry in entries}
    for gone in owners.keys() - guids:
        del owners[gone]
    for entry in entries:
        if publisher := entry.pop("publisher", None):
            entry["fields"] = {"publisher": publisher}  # the source is part of the identity
    reading = Reading(options)
    rows = reading.tidied(reading.documents(_table(entries)), keep_blank=False)
    return _plain(feed.get("title_detail", {}))[:200] or None, rows


def saved_feed(content: bytes, encoding: str | None, options: Options) -> Table:
    """A feed in a file. Its entries are news, from their publisher or else from the feed."""
    feed, entries = _parse(content, encoding or _encoding(content, ""), "")
    for guid, sharing in _by_id(entries).items():
        marks = list(map(_mark, sharing))
        for entry, mark in zip(sharing, marks, strict=True):
            entry["id"] = f"{guid}#{mark}" if len(set(marks)) > 1 else guid
            entry["source"] = entry.pop("publisher", None) or options.source or feed.get("title")
            entry["kind"] = "news"
    return _table(entries)


def _encoding(content: bytes, content_type: str) -> str:
    """Servers and templates declare Latin-1 or UTF-8 whatever they send."""
    detected = detect_encoding(content, in_doubt="gb18030")
    declared = _DECLARED.findall(content[:100].decode("latin-1") + " " + content_type)
    meant = [name for name in declared if not _MERE_DEFAULT.fullmatch(name)]
    return meant[0] if meant and not detected.startswith("utf") else detected.replace("_", "-")


def _parse(content: bytes, encoding: str, address: str) -> tuple[Values, list[Values]]:
    parsed = feedparser.parse(
        io.BytesIO(content),  # bare bytes would be tried as a file's name
        response_headers={"content-type": f"application/xml; charset={encoding}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.entries and (not parsed.get("version") or not parsed.feed):
        raise _no_feed(content, parsed.feed.get("links", []), address)
    base = address or parsed.feed.get("link", "")
    return parsed.feed, [_values(entry, base) for entry in parsed.entries]


def _no_feed(content: bytes, links: list[Values], address: str) -> InputError:
    for link in links:
        is_feed = link.get("type") in ("application/rss+xml", "application/atom+xml")
        if is_feed and (url := absolute(address, link.get("href"))):
            return InputError(f"it is a web page, whose feed is at {without_secrets(url)}")
    if content.lstrip().startswith((b"{", b"[")):
        return InputError("it is JSON, not RSS or Atom: add it as a JSON source")
    return InputError("it is not an RSS or Atom feed")


def _values(entry: Mapping[str, Any], base: str) -> Values:
    entry = dict(entry)  # as it stands, without feedparser's substitutes for missing keys
    bodies = [*entry.get("content", []), entry.get("summary_detail", {})]
    text = max(map(_plain, bodies), key=len)
    title = _plain(entry.get("title_detail", {}))
    time = entry.get("published") or entry.get("updated")
    guid = entry.get("id") or entry.get("link") or digest(ascii((title or text, time)).encode())
    if publisher := entry.get("source", {}).get("title"):
        title = title.removesuffix(f" - {publisher}")
        if text.startswith(f"{title} {publisher}"):
            text = ""  # an aggregator's list of headlines and their publishers
    return {key: value for key, value in entry.items() if key.startswith("im_")} | {
        "text": text if text or title else None,
        "guid": guid,
        "title": title,
        "time": time,
        "url": absolute(base, _link(entry)),
        "author": entry.get("author"),
        "updated": entry.get("updated"),
        "publisher": publisher,
        "plain_content": next((b["value"] for b in bodies if b.get("type") == "text/plain"), None),
        "mark": (entry.get("link"), title, entry.get("published") or text),
    }


def _link(entry: Values) -> str | None:
    """Where an entry has no link of its own, feedparser gives its id, which may be a number."""
    link: str | None = entry.get("link")
    if entry.get("guidislink") and "/" not in (link or ""):
        return next((other.get("href") for other in entry.get("links", [])), None)
    return link


def _by_id(entries: list[Values]) -> dict[str, list[Values]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry["guid"]].append(entry)
    return groups


def _mark(entry: Values) -> str:
    """Tells apart entries that share an id, and stays when a dated one's text is corrected."""
    return digest(ascii(entry.pop("mark")).encode())[:12]


def _table(entries: list[Values]) -> Table:
    return Table((Row(number, entry) for number, entry in enumerate(entries, 1)), "entries")


def _plain(part: Mapping[str, str]) -> str:
    value = part.get("value", "")
    return html_to_text(value) if "html" in part.get("type", "") else value.strip()
