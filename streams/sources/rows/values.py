"""A row's values as the types that a document holds. A TypeError says which is wanted."""

import re
from datetime import date, datetime, tzinfo
from decimal import Decimal
from typing import Any

import msgspec

from windvane.models.document import DateOrder, Provenance
from windvane.models.errors import InputError
from windvane.streams.sources.records import quote
from windvane.streams.sources.rows.ratings import BLANKS
from windvane.streams.sources.rows.times import read_time

_SURROGATE = re.compile("[\ud800-\udfff]")
_NAME_KEYS = ("name", "username", "screen_name", "id")


def as_text(value: object) -> str:
    """Half an emoji, left by a program that cut the text, becomes U+FFFD. Offsets hold."""
    if not isinstance(value, str):
        raise TypeError("text")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", value)
    return value


def as_label(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.isascii() else as_text(value)
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    if type(value) in (int, Decimal):
        return str(value)
    raise TypeError("text or a number")


def as_name(value: object) -> str | None:
    """Many services give an author, a product or a source as an object with a name."""
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _NAME_KEYS)), "")
    return as_label(value)


def as_kind(value: object) -> str | None:
    kind = (as_label(value) or "").strip().lower()
    if kind not in ("", "review", "reviews", "news"):
        raise TypeError('"review" or "news"')
    return "news" if kind == "news" else None


def as_time(zone: tzinfo, order: DateOrder | None, value: object) -> datetime | None:
    if type(value) in (bool, dict, list):
        raise TypeError("a time")
    text = str(value).strip()
    if len(text) < 5 and (text == "0" or text.lower() in BLANKS):
        return None
    return read_time(text, zone, order)


def as_fields(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise TypeError('an object such as {"version": "5.2"}')
    return {
        as_text(str(name)): as_field(name, one) for name, one in value.items() if one is not None
    }


def as_field(name: str, value: object) -> str | int | float:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, (str, Decimal, date)):
        return as_text(str(value))
    raise InputError(f"the field {quote(name)} must be text or a number, not {quote(value)}")


def as_provenance(value: object) -> Provenance:
    try:
        return msgspec.json.decode(msgspec.json.encode(value), type=Provenance)
    except (ValueError, TypeError):
        raise TypeError('an "import_id" and up to 256 "aliases", of 200 characters') from None
