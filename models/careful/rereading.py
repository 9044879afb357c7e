"""Hands the texts that deserve it to a slower reader, whose scores replace the fast one's."""

from collections.abc import Iterable
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from windvane.models.careful.classifier import Classifier
from windvane.models.careful.reader import CarefulReader
from windvane.models.careful.stretches import Stretch, is_long, of_documents, toward_topics
from windvane.models.careful.typos import respelt
from windvane.models.errors import InputError
from windvane.models.scoring.batch import Batch
from windvane.models.scoring.focus import Focus
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Flags, Floats, Indices, bounds_of

MAX_STRETCHES = 200
"""Of one reading, which bounds its time. The fast reader's scores stand for the rest."""


class Reader(Protocol):
    """What the shipped transformers and a user's own model both provide."""

    files: list[Path]
    """Their content decides what the reader says."""
    reads_whole_articles: bool
    """If not, it reads only those passages of a long article that are on a topic."""

    def scores(self, batch: Batch, stretch: Stretch) -> Floats:
        """A score for each token of the stretch, from the stretch alone."""


class FirstReading(NamedTuple):
    """What the fast reader made of some tokens. The arrays have an entry for each."""

    scores: Floats
    taught: Flags
    """The user has trained the word's score, so no other reader overrules it."""
    vocabulary: Vocabulary


class Rereading:
    def __init__(self, reader: Reader, reviews: bool) -> None:
        """News is always read again; reviews, if asked."""
        self.reader, self.reviews = reader, reviews

    def of_documents(self, batch: Batch, first: FirstReading) -> None:
        """Changes the first reading's scores in place."""
        if not (chosen := self._chosen(batch)).any():
            return
        if not self.reader.reads_whole_articles:
            chosen &= ~(batch.is_news & is_long(batch, np.arange(len(batch)), False))
        stretches = of_documents(batch, np.flatnonzero(chosen))
        self._replace(batch, stretches, batch.token_bounds, first)

    def toward_topics(self, batch: Batch, focus: Focus, first: FirstReading) -> None:
        """The same, for the tokens of a focus."""
        if not self._chosen(batch).any():
            return
        documents = batch.document_of[focus.sentences]
        chosen = np.append(self._chosen(batch)[documents], False)[focus.bounds[:-1]]
        readings = np.flatnonzero(chosen & (np.diff(focus.bounds) > 0))
        if len(readings):
            bounds = bounds_of(batch.lengths[focus.sentences])[focus.bounds]
            self._replace(batch, toward_topics(batch, focus, readings), bounds, first)

    def _chosen(self, batch: Batch) -> Flags:
        return batch.is_news | self.reviews

    def _replace(
        self, batch: Batch, stretches: Iterable[Stretch], bounds: Indices, first: FirstReading
    ) -> None:
        """What lies between a reading's stretches is not on its topic, and scores 0."""
        for reading, its_stretches in groupby(stretches, lambda stretch: stretch.reading):
            own = slice(bounds[reading], bounds[reading + 1])
            scores, taught, stop = first.scores[own], first.taught[own], 0
            for stretch in islice(its_stretches, MAX_STRETCHES):
                start = stretch.offset
                scores[stop:start] = 0
                stop = start + len(stretch.tokens)
                new = self.reader.scores(batch, respelt(stretch, batch.tokens, first.vocabulary))
                scores[start:stop] = np.where(taught[start:stop], scores[start:stop], new)
            if next(its_stretches, None) is None:
                scores[stop:] = 0


def rereading_for(reader: str | Path, model: Path | None) -> Rereading | None:
    """By the value of `--reader`. A `Path` is always a folder."""
    if reader == "fast":
        return None
    if reader in ("auto", "careful"):
        return Rereading(CarefulReader(model), reviews=reader == "careful")
    if not Path(reader).is_dir():
        raise InputError(
            f"--reader takes auto, fast, careful or a folder, and there is no folder {reader}"
        )
    return Rereading(Classifier(Path(reader)), reviews=True)
