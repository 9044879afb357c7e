"""Rows into documents, with the choices that take more than one row to make."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any

from windvane.models.document import DateOrder, Document
from windvane.models.errors import InputError
from windvane.streams.sources.presets.preset import Preset
from windvane.streams.sources.presets.recognition import enclosed, recognise
from windvane.streams.sources.records import (
    NO_TEXT,
    Choices,
    Options,
    ParsedRow,
    Refusal,
    Row,
    Rows,
    Table,
    Tell,
    quote,
    refuse_value,
    unheard,
)
from windvane.streams.sources.rows.columns import choose_columns, find_columns, listed, no_column
from windvane.streams.sources.rows.envelopes import open_pages, unwrap
from windvane.streams.sources.rows.guessing import guess
from windvane.streams.sources.rows.layout import Layout, layout_of
from windvane.streams.sources.rows.paths import getter, leaves
from windvane.streams.sources.rows.ratings import BLANKS
from windvane.streams.sources.rows.tidying import NO_VALUE, is_blank, tidy
from windvane.streams.sources.rows.times import FIRST
from windvane.streams.sources.rows.validation import validate

SAMPLE_ROWS = 1000
MOST_COLUMNS_TOLD = 200
_MOST_LAYOUTS_NOTED = 200
_LABELS = ("title", "item", "author", "url", "target")

Parsed = Iterator[ParsedRow | Refusal]


class Reading:
    """One file or body. It keeps each choice in `choices`, and says it to `tell`.

    Only a file's columns are guessed from their content: a program that posts can name its keys.
    """

    def __init__(
        self,
        options: Options,
        choices: Choices | None = None,
        tell: Tell = unheard,
        *,
        is_file: bool = True,
    ) -> None:
        self.options = options
        self.choices = Choices() if choices is None else choices
        self.tell = tell
        self._is_file = is_file
        self._preset = options.preset
        self._verbatim = True
        self._labels: list[str] = []
        """The fields of the table in hand in which `NULL` stands for no value."""

    def documents(self, table: Table) -> Parsed:
        """The table's choices are made, or refused, at the call. `tidied` finishes the texts."""
        if table.shape == "lines":
            return self._read_lines(table.rows)
        rows, sample, options = self._open(table)
        columns = list(dict.fromkeys(chain(table.header, *sample)))
        self._note_columns(columns, [])
        if self._is_file:
            self.choices.examples = _examples(sample)
        if self._is_file and sample and table.shape != "entries":
            options = guess(sample, options, self.tell)
        chosen = choose_columns(columns, options)
        if table.shape == "cells" and "text" not in chosen:
            raise no_column("text", filter(None, columns))
        if table.shape == "cells" or (table.fixed_columns and sample):
            _check_named(columns, options)
        elif self._is_file and sample:
            for named in (options.mapping, options.fields):
                for column in _missing(named, columns).values():
                    self.tell(f"none of the first rows has {quote(column)}")
        is_ours = table.shape == "objects" and chosen.get("text") == "text"
        if is_ours and chosen.get("stars") == "stars":
            options = replace(options, scale=self.options.scale)
        if not self.choices.mapping:
            self._note_mapping(columns, options, table)
            seen = self.choices.columns
            self.choices.signature = [c for c in seen if all(c in values for values in sample)]
        self._preset = options.preset
        self._labels = [label for label in _LABELS if label in chosen and table.shape == "cells"]
        self._verbatim = not options.preset and (is_ours or not self._is_file)
        text = getter(chosen.get("text", "text"))
        beside_text = {key for values in sample if text(values) for key in values}
        return self._read(rows, options, table, beside_text)

    def tidied(self, rows: Iterable[ParsedRow | Refusal], *, keep_blank: bool) -> Parsed:
        """It comes after ids are derived, so that an id does not depend on how texts are tidied."""
        if not (self._is_file or self._preset):
            yield from rows
            return
        for row in rows:
            if type(row) is ParsedRow:
                document = row.document
                for label in self._labels:
                    if getattr(document, label) in NO_VALUE:
                        setattr(document, label, None)
                sent_empty = not document.text and self._verbatim
                tidy(document, self._preset, self._verbatim)
                if not (document.text or keep_blank or sent_empty) and is_blank(document):
                    self.choices.blank += 1
                    continue
            yield row
        if blank := self.choices.blank:
            self.tell(f"{blank:,} passed over, with no text, title or rating")

    def _open(self, table: Table) -> tuple[Rows, list[dict[str, Any]], Options]:
        """All rows, out of any envelope; the first of them; and the options, with any preset."""
        options, ready = self.options, min(table.ready, SAMPLE_ROWS)
        first, rows = list(islice(table.rows, ready)), table.rows
        preset = options.preset or recognise(
            _values(first) or [dict.fromkeys(table.header)], options
        )
        if not preset and table.shape == "objects" and not table.flat:
            rows, was_wrapped = unwrap(chain(first, rows), options, any_list=self._is_file)
            first = list(islice(rows, SAMPLE_ROWS if was_wrapped else len(first)))
            preset = recognise(_values(first), options) if was_wrapped else None
        if preset:
            options = replace(options, preset=preset)
            self.choices.preset = preset.name
            self.tell(f"read by the preset {preset.name}: {preset.title} (--preset overrules)")
            is_paged = any(enclosed(values, preset.rows) is not None for values in _values(first))
            may_nest = table.shape != "cells" and not table.flat
            if may_nest and (is_paged or preset.replies or preset.needs):
                numbers = count(1)
                first = list(open_pages(first, preset, numbers))
                rows = open_pages(rows, preset, numbers)
        return chain(first, rows), _values(first[:SAMPLE_ROWS]), options

    def _read_lines(self, rows: Rows) -> Parsed:
        options = self.options
        self.choices.kind = kind = options.kind
        for row in rows:
            if not isinstance(row, Row):
                yield row
                continue
            try:
                yield ParsedRow(
                    row.line, validate(Document(row.values["text"], kind=kind), options)
                )
            except InputError as error:
                yield refuse_value(row.line, error, row.values)

    def _read(self, rows: Rows, options: Options, table: Table, beside_text: set[str]) -> Parsed:
        columns: tuple[str, ...] | None = None
        noted: set[Layout] = set()
        settled, told = bool(options.date_order), False
        is_year_last = True
        is_cells = table.shape == "cells"
        while row := next(rows, None):
            if not isinstance(row, Row):
                yield row
                continue
            if columns != (columns := tuple(row.values)):
                layout = layout_of(columns, options)
                if len(noted) < _MOST_LAYOUTS_NOTED and layout not in noted:
                    noted.add(layout)
                    self._note_columns(columns, layout.ignored)
            try:
                document = layout.document(row.values, beside_text)
                if is_cells:
                    if not document.text or document.text.isspace():
                        _check_content(document, options)
                    if document.id and document.id.lower() in BLANKS:
                        document.id = None  # or each such row would replace the one before
                    if document.source in NO_VALUE:
                        document.source = options.source
            except InputError as error:
                document, reason = None, error
            if not settled and (is_year_last or not document) and layout.date_orders(row.values):
                order, rows = _settle_order(chain([row], rows), options)
                options, settled, columns = replace(options, date_order=order), True, None
                if order:
                    self.tell(f"dates are {FIRST[order]} first")
                self.choices.date_order = order
                continue
            if not document:
                yield refuse_value(row.line, reason, row.values)
                continue
            if not told:
                self._note_layout(layout, options, document, table)
                told, is_year_last = True, layout.may_be_year_last(row.values)
            yield ParsedRow(row.line, document)

    def _note_columns(self, columns: Iterable[str], ignored: Iterable[str]) -> None:
        for known, seen in ((self.choices.columns, columns), (self.choices.ignored, ignored)):
            for column in islice(seen, MOST_COLUMNS_TOLD):
                if column not in known and len(known) < MOST_COLUMNS_TOLD:
                    name = column[:200].encode(errors="replace").decode()
                    known += [name] * (name not in known)

    def _note_mapping(self, columns: list[str], options: Options, table: Table) -> None:
        """A later object may have keys that these lack, so a preset's paths are given whole."""
        layout, preset = layout_of(tuple(columns), options), options.preset
        whole = preset if preset and table.shape != "cells" else Preset()
        unread = {field: "" for field, column in options.mapping.items() if not column}
        paths = {field: path for field, path in whole.map.items() if field not in options.mapping}
        self.choices.mapping = layout.mapping | unread | paths
        self.choices.fields = layout.fields | whole.fields | dict(options.fields)

    def _note_layout(self, layout: Layout, options: Options, first: Document, table: Table) -> None:
        """Says nothing where each column is simply a field of that name."""
        choices = self.choices
        choices.kind, choices.zone, choices.scale = first.kind, str(layout.zone), layout.scale
        choices.date_order = options.date_order
        if table.shape == "entries":
            return
        read = layout.mapping | layout.fields
        used = [
            name if name == path else f"{name} from {quote(path)}" for name, path in read.items()
        ]
        rest = f"; left out: {listed(layout.ignored, 12)}" if layout.ignored else ""
        if rest or used != list(read):
            self.tell(f"fields: {', '.join(used)}{rest}")
        if layout.scale != 5 and not self.options.scale:
            self.tell(f"ratings are out of {layout.scale:g} (--scale overrules)")


def _values(rows: Iterable[Row | Refusal]) -> list[dict[str, Any]]:
    return [row.values for row in rows if isinstance(row, Row)]


def _examples(sample: list[dict[str, Any]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for values in sample[:20]:
        for path, value in islice(leaves(values), MOST_COLUMNS_TOLD):
            name, shown = (t.encode(errors="replace").decode() for t in (path, str(value)[:80]))
            if len(name) <= 200 and len(seen := found.setdefault(name, [])) < 3:
                seen += [shown] * (value not in (None, "") and shown not in seen)
    return dict(islice(found.items(), MOST_COLUMNS_TOLD))


def _check_content(document: Document, options: Options) -> None:
    """A known service lists posts with no text. A row with no time either is a broken one."""
    if is_blank(document) and not (options.preset and document.time):
        raise InputError(NO_TEXT)


def _check_named(columns: list[str], options: Options) -> None:
    if missing := _missing(options.mapping, columns):
        field = "text" if "text" in missing else next(iter(missing))
        raise no_column(field, filter(None, columns), missing[field])
    if missing := _missing(options.fields, columns):
        raise InputError(f"no column {listed(missing.values())} to keep (found: {listed(columns)})")


def _missing(named: Mapping[str, str], columns: list[str]) -> dict[str, str]:
    found = find_columns(named, columns)
    return {name: column for name, column in named.items() if column and name not in found}


def _settle_order(rows: Rows, options: Options) -> tuple[DateOrder | None, Rows]:
    """Reads ahead to a date that can be read one way only. The rows passed wait on disk."""
    waiting = tempfile.TemporaryFile()  # noqa: SIM115 - `replay` closes it

    def replay() -> Rows:
        with waiting:
            end = waiting.tell()
            waiting.seek(0)
            while waiting.tell() < end:
                yield pickle.load(waiting)
        yield from rows

    for row in rows:
        pickle.dump(row, waiting)
        if isinstance(row, Row):
            orders = layout_of(tuple(row.values), options).date_orders(row.values)
            if len(orders) == 1:
                return orders[0], replay()
    return None, replay()
