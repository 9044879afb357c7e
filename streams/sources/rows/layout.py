"""From one row to its document."""

import re
from collections.abc import Callable, Container
from functools import lru_cache, partial
from typing import Any

from windvane.models.document import DateOrder, Document
from windvane.models.errors import InputError
from windvane.streams.sources.presets.preset import Preset
from windvane.streams.sources.records import NO_TEXT, Options, quote
from windvane.streams.sources.rows import paths, times, values
from windvane.streams.sources.rows.columns import (
    choose_columns,
    find_columns,
    named_zone,
    no_column,
)
from windvane.streams.sources.rows.custom_fields import name_fields
from windvane.streams.sources.rows.ratings import read_stars
from windvane.streams.sources.rows.validation import validate

_HAN = re.compile("[\u4e00-\u9fff]")
_NO_PRESET = Preset()
_READERS: dict[str, Callable[[object], object]] = {
    "text": values.as_text,
    "kind": values.as_kind,
    "item": values.as_name,
    "source": values.as_name,
    "author": values.as_name,
    "fields": values.as_fields,
    "provenance": values.as_provenance,
}


class Layout:
    """How rows with these columns are read."""

    def __init__(self, columns: tuple[str, ...], options: Options) -> None:
        preset = options.preset or _NO_PRESET
        self.mapping = choose_columns(columns, options)
        self.fields = find_columns({**name_fields(preset.fields), **options.fields}, columns)
        self.kind = preset.kind or options.kind
        self.scale = options.scale or preset.scale or 5
        own_zone = preset.zone and not options.insist_on_zone
        self.zone = times.find_zone(preset.zone) if own_zone else options.zone
        wanted = (*self.mapping.values(), *self.fields.values())
        used = {column for path in wanted for column in paths.columns_in(path, columns)}
        self.ignored = [column for column in columns if column.strip() and column not in used]

        self._options = options
        labelled = find_columns({column: column for column in preset.labels}, columns)
        self._labels = {column: preset.labels[name] for name, column in labelled.items()}
        self._order = options.date_order or preset.date_order
        self._steps = [
            (field, column, paths.getter(column), self._reader(field, column))
            for field, column in self.mapping.items()
        ]
        self._times = [step for step in self._steps if step[0] in ("time", "updated")]
        self._time_fields = [step[0] for step in self._times]
        self._fields = [(name, path, paths.getter(path)) for name, path in self.fields.items()]

    def document(self, row: dict[str, Any], beside_text: Container[str] = ()) -> Document:
        """The document that a row holds, or an InputError that says why it holds none.

        `beside_text` are keys that other rows have as well as a text, so they hold none.
        """
        found: dict[str, Any] = {"kind": self.kind}
        if self._labels:
            row = row | {c: f"{label}{row[c]}" for c, label in self._labels.items() if row.get(c)}
        for field, column, get, read in self._steps:
            if (value := row[column] if column in row else get(row)) is None:
                continue
            try:
                if (value := read(value)) is not None:
                    found[field] = value
            except TypeError as wanted:
                if field == "text" and value != value:
                    continue  # NaN, as pandas writes an empty cell
                is_mapped = field in self._options.mapping and not self._options.preset
                if field in ("text", column) or is_mapped:
                    raise InputError(f'"{field}" must be {wanted}, not {quote(value)}') from None
                # Otherwise the column was only a guess, such as `published` with the value true.
        if "text" not in found:
            self._check_textless(row, found, beside_text)
            found["text"] = ""
        document = Document(**found)
        for name, column, get in self._fields:
            if (value := row[column] if column in row else get(row)) is not None:
                document.fields[name] = values.as_field(name, value)
        for field in self._time_fields:
            if field in found and found[field].tzinfo is times.CHICAGO and _is_chinese(document):
                setattr(document, field, found[field].replace(tzinfo=times.CHINA))
        return validate(document, self._options)

    def date_orders(self, row: dict[str, Any]) -> list[DateOrder]:
        """How the row's dates can be read. Empty where the order makes no difference."""
        orders: list[DateOrder] = []
        for _, column, get, _ in () if self._order else self._times:
            if len(orders) != 1:
                orders = times.possible_orders(row.get(column) or get(row)) or orders
        return orders

    def may_be_year_last(self, row: dict[str, Any]) -> bool:
        """False where the row's dates begin with four digits, as those of the next rows will."""
        return not all(str(get(row))[:4].isdecimal() for _, _, get, _ in self._times)

    def _check_textless(
        self, row: dict[str, Any], found: dict[str, Any], beside_text: Container[str]
    ) -> None:
        """A rating needs no text, but a text under a misspelt key must not be lost beside one."""
        has_column = self.mapping.get("text") in row
        if self._options.preset and found.keys() & {"id", "time", "title", "stars"}:
            return
        may_be_text = any(
            isinstance(row[key], str) and key not in beside_text for key in self.ignored
        )
        if "stars" in found and (has_column or not may_be_text):
            return
        if found.get("title") and has_column:
            return
        if has_column:
            raise InputError(NO_TEXT)
        raise no_column("text", row, self._options.mapping.get("text"))

    def _reader(self, field: str, column: str) -> Callable[[object], object]:
        if field in ("time", "updated"):
            zone = named_zone(column) or times.zone_abbreviated(column, self.zone) or self.zone
            return partial(values.as_time, zone, self._order)
        if field == "stars":
            return read_stars if self.scale == 5 else partial(read_stars, scale=self.scale)
        return _READERS.get(field, values.as_label)


layout_of = lru_cache(maxsize=256)(Layout)


def to_document(row: dict[str, Any], options: Options) -> Document:
    return layout_of(tuple(row), options).document(row)


def _is_chinese(document: Document) -> bool:
    """Beside Chinese text, CST is China's time and not Chicago's."""
    return bool(_HAN.search(f"{document.title}{document.text}"))
