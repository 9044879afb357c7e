"""Which column holds which field of a document, going by its name."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import timedelta, timezone
from functools import lru_cache

from windvane.models.errors import InputError
from windvane.models.field_names import NAMES, RANKED, SUBJECTS
from windvane.streams.sources.records import NoTextError, Options, quote
from windvane.streams.sources.rows import paths

_ZONE = re.compile(
    r"(?:\b|_|(?<=[a-z\u4e00-\u9fff]))(?:UTC|Utc|GMT|utc|gmt)(?![A-Za-z\d])"
    r"(?: ?([-+−－＋])(1[0-4]|0?\d)(?::?([0-5]\d))?(?!\d))?"
)
REPLY = re.compile(
    r"repl(?:y|ies|ied)|回[复覆]|(?:商家|卖家|賣家|店家|掌柜)解[释釋]"
    r"|(?:owner|developer|dev|seller|merchant|business|company|management|host|store|our)"
    r"(?:'s)?[\W_]*(?:respon|answer|comment)|response[\W_]*from",
    re.IGNORECASE,
)
"""Names a column of what the owner answered."""


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def plain(name: str) -> str:
    """A column's name without case, spacing, punctuation or a remark in brackets.

    >>> plain(" Review_Date "), plain("评分（1-5）")
    ('reviewdate', '评分')
    """
    return _plain(name[:200])


def names_a_subject(column: str) -> bool:
    return plain(column) in SUBJECTS.split()


def named_zone(column: str) -> timezone | None:
    """The zone of a column's times, where its name gives UTC or an offset from it.

    >>> [str(named_zone(name)) for name in ("date_gmt", "Time (UTC+8)", "Date")]
    ['UTC', 'UTC+08:00', 'None']
    """
    if not (found := _ZONE.search(column)):
        return None
    sign, hours, minutes = found.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    return timezone(offset if sign in "+＋" else -offset)


def read_mapping(written: Iterable[str]) -> dict[str, str]:
    """
    >>> read_mapping(["Text = Notes", "stars="])
    {'text': 'Notes', 'stars': ''}
    """
    pairs = [pair.partition("=") for pair in written]
    if not all(sign for _, sign, _ in pairs):
        raise InputError("--map takes FIELD=COLUMN, as in --map text=Notes")
    return {field.strip().lower(): column.strip() for field, _, column in pairs}


def choose_columns(columns: Iterable[str], options: Options) -> dict[str, str]:
    """The column of each field: as it is mapped, else as the preset has it, else by its name.

    >>> choose_columns(["Date", "Rating", "Notes"], Options(mapping={"text": "notes"}))
    {'text': 'Notes', 'time': 'Date', 'stars': 'Rating'}
    """
    columns = list(columns)
    preset = options.preset.map if options.preset else {}
    chosen = {field: "" for field, wanted in preset.items() if not wanted}
    chosen |= find_columns(preset, columns)
    chosen |= dict(options.mapping) | find_columns(options.mapping, columns)
    taken = {part for wanted in chosen.values() for part in paths.columns_in(wanted, columns)}
    for (field, _), _, column in sorted((_rank(c), c != plain(c), c) for c in columns):
        if field and column not in taken:
            chosen.setdefault(field, column)
    return {field: chosen[field] for field in NAMES if chosen.get(field)}


def find_columns(wanted: Mapping[str, str], columns: Iterable[str]) -> dict[str, str]:
    """Those of `wanted` that are among the columns, as they are spelt there."""
    if not wanted:
        return {}
    exact = dict.fromkeys(columns)
    alike = {plain(column): column for column in reversed(exact)}

    def find(path: str) -> str | None:
        if path in exact or ("." in path and path.split(".")[0] in exact):
            return path
        return alike.get(plain(path))

    found = {
        name: path if path in exact else paths.narrow(path, find)
        for name, path in wanted.items()
        if path
    }
    return {name: path for name, path in found.items() if path}


def no_column(field: str, columns: Iterable[str], wanted: str | None = None) -> InputError:
    error = NoTextError if field == "text" else InputError
    cause = f": there is no column {quote(wanted)}" if wanted else ""
    return error(
        f'no "{field}" field{cause} (found: {listed(columns) or "none"}); '
        f"name its column, as in --map {field}=COLUMN"
    )


def listed(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    return ", ".join(map(quote, names[:most])) + " …" * (len(names) > most)


def _rank(column: str) -> tuple[str, int]:
    """A time whose zone is named outranks the local ones beside it."""
    if len(column) > 200:
        return "", 0
    name, zones = _ZONE.subn("", column)
    field, rank = RANKED.get(plain(name), ("", 0))
    if not field or REPLY.search(column) or (field in ("fields", "provenance") and column != field):
        return "", 0
    return field, rank - 100 * (zones > 0 and field in ("time", "updated"))
