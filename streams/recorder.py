"""Analyses some events under the present topics, and writes them to the tables and the journal."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

import msgspec

from windvane.models.analyser import Analyser
from windvane.monitor.events import Analysed, Event, Rejection
from windvane.monitor.tables import Tables
from windvane.monitor.tables.transaction import ConflictError
from windvane.monitor.tables.writer import Writer
from windvane.streams.analysis import analyse_first


class Receipt(msgspec.Struct):
    events: int
    """So many of the first were taken: fewer than all, if they are on very many topics."""
    analysed: list[Analysed]
    rejections: list[Rejection]
    new: int
    """Documents whose identity had not been seen lately."""


class Recorder:
    def __init__(
        self,
        tables: Tables,
        analyser: Analyser,
        analysing: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """`analysing` is entered for each analysis, and not while Redis is asked."""
        self._tables, self._analyser, self._analysing = tables, analyser, analysing
        self._writer = Writer(tables)
        self._model_noted = False

    def record(self, events: Sequence[Event]) -> Receipt:
        """After an error, call again with the same events: nothing counts twice."""
        snapshot = None
        while True:
            current = self._writer.topics()
            if not self._model_noted:
                self._tables.topics.note_model(self._analyser.version)
                self._model_noted = True
            if current is not snapshot:
                with self._analysing():
                    results = analyse_first(self._analyser, current.matcher, events)
                snapshot = current
            try:
                new = self._writer.write(current, results)
            except ConflictError:
                continue
            analysed = [each for each in results if isinstance(each, Analysed)]
            rejections = [each for each in results if isinstance(each, Rejection)]
            return Receipt(len(results), analysed, rejections, new)
