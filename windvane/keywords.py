"""The commands' options as a Python program writes them, in its calls and in its errors."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args, get_origin

import msgspec

from windvane.models.document import DateOrder, Document, Kind
from windvane.models.errors import InputError
from windvane.models.topics.checks import check_topics
from windvane.models.topics.file import read_topics_file
from windvane.models.topics.topic import Topic
from windvane.reading import reading_options
from windvane.streams.sources import Options
from windvane.streams.sources.records import Format

StrPath = str | os.PathLike[str]
Topics = StrPath | Topic | Mapping[str, Any] | Iterable[Topic | Mapping[str, Any]] | None
"""A topics file, or its tables."""


class ReadingKeywords(TypedDict, total=False):
    map: Mapping[str, str | None]
    fields: Sequence[str] | Mapping[str, str]
    kind: Kind
    source: str
    timezone: str | tzinfo
    date_order: DateOrder
    scale: float
    preset: str
    encoding: str
    format: Format
    sheets: Sequence[str]
    errors: Literal["raise", "warn"]


class Keywords(ReadingKeywords, total=False):
    topics: Topics
    model: StrPath | None
    method: Literal["default", "paper"]
    reader: StrPath
    lexicon: StrPath | None
    require_holder: bool


def check_keywords(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    """`known` has the type of each."""
    for key, value in given.items():
        if key not in known:
            hint = "".join(f"; did you mean {near}=?" for near in get_close_matches(key, known, 1))
            if key in Document.__struct_fields__:
                hint = f'; name its column with map={{"{key}": "COLUMN"}}'
            raise TypeError(f"unexpected keyword argument {key!r}{hint}")
        if value is not None:
            check_choice(key, value, known[key])


def check_choice(name: str, value: object, kind: object) -> None:
    """Where `kind` is a `Literal`, the value must be one of its own."""
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise InputError(f"{name} must be {' or '.join(map(repr, get_args(kind)))}, not {value!r}")


def options_of(given: ReadingKeywords, **others: Any) -> Options:
    """The reader's, from those of the keywords that are about reading."""
    keys = ReadingKeywords.__annotations__.keys() - {"errors", "map", "timezone"}
    options: dict[str, Any] = {k: v for k, v in given.items() if k in keys and v is not None}
    for key in ("fields", "sheets"):
        if isinstance(options.get(key), str):
            options[key] = [options[key]]
    if not isinstance(columns := given.get("map") or {}, Mapping):
        raise InputError('map takes a dict, as in map={"text": "Notes"}')
    return reading_options(
        mapping=[f"{field}={'' if name is None else name}" for field, name in columns.items()],
        timezone=zone_given(given.get("timezone")),
        insist_on_zone=bool(given.get("timezone")),
        **options | others,
    )


def zone_given(timezone: str | tzinfo | None) -> str | None:
    return str(timezone) if timezone else os.getenv("WINDVANE_TIMEZONE")


def load_topics(topics: Topics) -> list[Topic]:
    if isinstance(topics, str | os.PathLike):
        return read_topics_file(Path(topics)).topics
    listed = [topics] if isinstance(topics, Topic | Mapping) else list(topics or [])
    if word := next((each for each in listed if isinstance(each, str)), None):
        raise InputError(f"a topic is a dict, such as { ({'name': word, 'concepts': [word]}) }")
    return check_topics([msgspec.to_builtins(t) if isinstance(t, Topic) else t for t in listed])


def in_python(message: str) -> str:
    """
    >>> in_python("give --date-order dmy, --map text=COLUMN or --map time= (--scale overrules)")
    'give date_order="dmy", map={"text": "COLUMN"} or map={"time": None} (scale= overrules)'
    """
    message = re.sub(r"--map (?:'(\w+)=([^']*)'|(\w+)=(\w+))", r'map={"\1\3": "\2\4"}', message)
    message = re.sub(r"--map (\w+)=", r'map={"\1": None}', message)
    message = re.sub(r"--date-order (dmy|mdy|ymd)", r'date_order="\1"', message)
    message = message.replace("--sheet", "--sheets").replace("--field", "--fields")
    return re.sub(r"(?<![^ (])--([a-z][a-z-]+)", lambda m: m[1].replace("-", "_") + "=", message)


@contextmanager
def speaking_python() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (in_python(str(error)),)
        raise
