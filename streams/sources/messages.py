"""Documents from a Kafka message or an HTTP body."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.streams.sources.files.json_rows import json_table, parse_object
from windvane.streams.sources.records import Choices, Options, ParsedRow, Refusal
from windvane.streams.sources.rows.documents import Reading
from windvane.streams.sources.rows.layout import to_document
from windvane.streams.sources.rows.tidying import tidy
from windvane.streams.sources.rows.validation import validate

_BLOCK = 2**16
_MOST_BYTES_AT_ONCE = 2**22


class _Exact(Document, forbid_unknown_fields=True, gc=False):
    """A message with just a document's keys and types, which needs no choice of columns."""


_EXACT, _EXACT_ARRAY = msgspec.json.Decoder(_Exact), msgspec.json.Decoder(list[_Exact])
_INEXACT = (ValueError, RecursionError, InputError)
"""Read as any row is, it is mended or refused with its cause."""


def read_message(value: bytes, options: Options) -> Document:
    """The document in one message, or an InputError that says why there is none.

    >>> read_message(b'{"id": 7, "Review": "Good"}', Options(source="shop"))  # doctest: +ELLIPSIS
    Document(text='Good', id='7', ..., source='shop', ...)
    """
    is_text = options.format == "text"
    if not is_text and _is_plain(options):
        try:
            return _finished(_EXACT.decode(value), options)
        except _INEXACT:
            pass
    try:
        text = value.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 at byte {error.start}") from None
    document = to_document({"text": text} if is_text else parse_object(text), options)
    if options.preset:
        tidy(document, options.preset)
    return document


def read_body(
    body: bytes, options: Options, choices: Choices | None = None
) -> Iterator[ParsedRow | Refusal]:
    """Each document of an object, an array or JSON Lines, in UTF-8.

    Once all are read, `choices.ignored` has the keys that were left out.
    """
    if len(body) <= _MOST_BYTES_AT_ONCE and _is_plain(options):
        with suppress(*_INEXACT):
            documents = [_finished(exact, options) for exact in _exact_body(body)]
            return (ParsedRow(line, document) for line, document in enumerate(documents, 1))
    text = body.decode("utf-8-sig", "surrogateescape")
    blocks = (text[at : at + _BLOCK] for at in range(0, len(text), _BLOCK))
    reading = Reading(options, choices, is_file=False)
    return reading.tidied(reading.documents(json_table(text[:_BLOCK], blocks)), keep_blank=False)


def _is_plain(options: Options) -> bool:
    return not (options.mapping or options.fields or options.preset or options.scale)


def _exact_body(body: bytes) -> list[_Exact]:
    if body.startswith(b"["):
        return _EXACT_ARRAY.decode(body)
    return list(map(_EXACT.decode, body.rstrip().split(b"\n")))


def _finished(exact: _Exact, options: Options) -> Document:
    document = Document(*msgspec.structs.astuple(exact))
    if options.kind == "news":
        document.kind = "news"
    return validate(document, options)
