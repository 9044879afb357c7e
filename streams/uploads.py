"""Files that are sent whole over HTTP: previewed, or read and queued in bounded memory."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from typing import BinaryIO

from msgspec.structs import replace
from redis import RedisError

from windvane.models.errors import InputError
from windvane.monitor.errors import BusyError
from windvane.monitor.events import Place
from windvane.monitor.limits import MOST_REJECTED
from windvane.monitor.receipts import FileOptions, Sending, Upload
from windvane.monitor.store import Store
from windvane.monitor.tables.imports import SettledRows
from windvane.monitor.web.intake import Preview, Submission
from windvane.streams.previews import previews
from windvane.streams.sources import (
    Choices,
    Options,
    ParsedRow,
    Refusal,
    find_zone,
    name_fields,
    read_file,
)
from windvane.streams.sources.identities import new_import_id, of_import, short_name
from windvane.streams.sources.presets.preset import all_presets, find_preset, save_preset
from windvane.streams.sources.presets.recognition import preset_from
from windvane.streams.sources.rows.columns import read_mapping

log = logging.getLogger(__name__)

Batch = list[ParsedRow | Refusal]
Submit = Callable[[Iterable[ParsedRow | Refusal], str], Submission]
"""Queues rows, and keeps the refused ones under the name of a log."""

_BATCH_ROWS, _BATCH_CHARACTERS = 2000, 1_000_000
_RETRY_SECONDS = 0.5


class UploadedFile:
    """One reading of a file."""

    def __init__(self, file: BinaryIO, asked: FileOptions, zone: tzinfo, store: Store) -> None:
        file.seek(0)
        self.digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]  # type: ignore[call-overload]
        self._size = file.tell()
        file.seek(0)
        self.file, self.id, self.choices = file, new_import_id(), Choices()
        self.log = Upload(self.digest, asked).log
        self._settled, self._earlier = SettledRows(store.redis), self._imports_before(asked, store)
        self.asked, self.options = asked, _options(asked, zone)

    def rows(self) -> Iterator[ParsedRow | Refusal]:
        name = self.asked.name
        rows = read_file(self.file, self.options, name=name, identify=True, choices=self.choices)
        return of_import(self.id, name, filter(self._is_left, rows) if self._earlier else rows)

    def batches(self) -> Iterator[Batch]:
        batch: Batch = []
        characters = 0
        for row in self.rows():
            batch.append(row)
            characters += len(row.document.text if isinstance(row, ParsedRow) else row.body)
            if len(batch) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch

    def share(self) -> float:
        return min(self.file.tell() / (self._size or 1), 1)

    def blank(self) -> int:
        return 0 if self._earlier else self.choices.blank

    def sending(self) -> Sending:
        source = self.asked.source
        return Sending(name=short_name(self.asked.name), source=source and short_name(source))

    def _is_left(self, row: ParsedRow | Refusal) -> bool:
        at = row.document.provenance if isinstance(row, ParsedRow) else None
        return not (at and any(self._settled.has(id, at.row) for id in self._earlier))

    def _imports_before(self, asked: FileOptions, store: Store) -> list[str]:
        """The imports that this one continues, whose counted rows it leaves out by number."""
        ids = []
        while asked.rest_of:
            earlier = store.imports.receipt(asked.rest_of)
            if not (earlier and earlier.upload and earlier.upload.digest == self.digest):
                raise InputError("that is not the file of that import")
            if earlier.state not in ("done", "interrupted"):
                raise InputError("that import is not over, or has been undone")
            then = earlier.upload.options
            if _row_numbering(then) != _row_numbering(asked):
                raise InputError("the rest of a file needs the same format, sheets and preset")
            ids.append(earlier.id)
            asked = then
        return ids


class Uploads:
    def __init__(self, store: Store, submit: Submit, zone: tzinfo) -> None:
        self._store, self._submit, self._zone = store, submit, zone

    def submit(self, file: BinaryIO, asked: FileOptions) -> Submission:
        upload = UploadedFile(file, asked, self._zone, self._store)
        submission, choices = self._submit(upload.rows(), upload.log), upload.choices
        counts = {"sent": submission.accepted, "rejected": len(submission.rejected)}
        self._report(upload, replace(upload.sending(), **counts, ended="whole"))
        omitted = {"ignored": choices.ignored, "unread_sheets": choices.unread_sheets}
        return replace(submission, **omitted, import_id=upload.id)

    def preview(self, file: BinaryIO, asked: FileOptions) -> Iterator[Preview]:
        upload = UploadedFile(file, asked, self._zone, self._store)
        records = self._store.archive.records
        return previews(records, upload.id, upload.batches(), upload.choices, upload.share)

    def save_preset(self, file: BinaryIO, asked: FileOptions, name: str) -> None:
        upload = UploadedFile(file, asked, self._zone, self._store)
        first = next(upload.batches(), [])
        if not (upload.choices.mapping and any(isinstance(row, ParsedRow) for row in first)):
            raise InputError("a preset is made from a table whose rows can be read")
        save_preset(preset_from(name, upload.choices, upload.options))

    def start(self, file: BinaryIO, asked: FileOptions, over: Callable[[], None]) -> str:
        upload = UploadedFile(file, asked, self._zone, self._store)
        batches = upload.batches()
        first = next(batches, [])  # a file that cannot be read at all is refused in the answer
        self._report(upload, upload.sending())

        def run() -> None:
            try:
                self._send(upload, first, batches)
            finally:
                over()

        threading.Thread(target=run, name="import", daemon=True).start()
        return upload.id

    def _send(self, upload: UploadedFile, batch: Batch, rest: Iterator[Batch]) -> None:
        sending = upload.sending()
        try:
            while batch and self._send_batch(upload, sending, batch):
                batch = next(rest, [])
            sending.ended = "whole"
        except InputError as error:
            sending.problem = str(error)[:1000]
        except Exception:
            log.exception("The import %s has failed", upload.id)
        sending.ended = sending.ended or "early"
        with suppress(RedisError):
            self._report(upload, sending)

    def _send_batch(self, upload: UploadedFile, sending: Sending, batch: Batch) -> bool:
        """Waits for room in the queue. False if the import has been undone meanwhile."""
        read: Batch = [row for row in batch if isinstance(row, ParsedRow)]
        kept = batch if sending.rejected < MOST_REJECTED else read
        while True:
            try:
                self._report(upload, sending)
                receipt = self._store.imports.receipt(upload.id)
                if receipt and receipt.state in ("undoing", "undone"):
                    return False
                if upload.asked.rest_of:
                    self._store.rejections.remove_at([place_of(upload.log, row) for row in read])
                accepted = self._submit(kept, upload.log).accepted
            except (BusyError, RedisError):
                time.sleep(_RETRY_SECONDS)
                continue
            sending.sent += accepted
            sending.rejected += len(batch) - accepted
            sending.share = upload.share()
            return True

    def _report(self, upload: UploadedFile, sending: Sending) -> None:
        sending.blank = upload.blank()
        self._store.imports.report(upload.id, sending, Upload(upload.digest, upload.asked))


def place_of(log: str, row: ParsedRow | Refusal) -> Place:
    """The sheet stands where a time would, so that the same request sent again adds nothing."""
    return Place(log, row.line, row.sheet)


def _row_numbering(asked: FileOptions) -> tuple[object, ...]:
    """The options that decide which row has which number."""
    return asked.format, asked.sheets, asked.preset


def _options(asked: FileOptions, zone: tzinfo) -> Options:
    presets = [] if asked.preset == "none" else all_presets()
    return Options(
        asked.kind,
        asked.source,
        read_mapping(asked.map),
        find_zone(asked.timezone) if asked.timezone else zone,
        asked.date_order,
        asked.encoding,
        asked.format,
        fields=name_fields(asked.fields),
        scale=asked.scale,
        sheets=asked.sheets,
        preset=find_preset(asked.preset, presets) if asked.preset and presets else None,
        presets=presets,
        insist_on_zone=bool(asked.timezone),
    )
