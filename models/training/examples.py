"""Labelled texts, to train and to measure on."""

import random
from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from windvane.models.analysis import Polarity
from windvane.models.document import Document, Kind
from windvane.models.text.words import Floats

LEVELS = ("negative", "bad news", "neutral", "good news", "positive")
"""A teacher's classes of opinion. They stand for the five ratings too."""
INTENTS = ("other", "problem", "request")
CLASSES = LEVELS + INTENTS
RATINGS = np.arange(1, 6)


class Example(msgspec.Struct, frozen=True):
    """A text, with whichever labels it has."""

    text: str
    title: str | None = None
    target: str | None = None
    """What `label` is toward; without it, the label is of the whole text."""
    stars: float | None = None
    """From 1 to 5, whatever the scale of the file."""
    label: Polarity | None = None
    kind: Kind = "review"
    finer: str | None = None
    """One of `CLASSES`, where that says more than `label`."""

    @property
    def is_labelled(self) -> bool:
        return bool(self.stars or self.label or self.finer)

    @property
    def class_number(self) -> int:
        return int(self.stars - 0.5) if self.stars else CLASSES.index(self.finer or self.label)

    def document(self) -> Document:
        """What a model may see: no label."""
        return Document(text=self.text, title=self.title, target=self.target, kind=self.kind)


def rating_chances(examples: Sequence[Example]) -> Floats:
    """Of each of five ratings, all 0 without stars. Their mean is the stars.

    >>> rating_chances([Example("", stars=3.5), Example("")]).tolist()
    [[0.0, 0.0, 0.5, 0.5, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0]]
    """
    stars = np.array([example.stars or 0 for example in examples], np.float64)
    return (1 - np.abs(stars[:, None] - RATINGS)).clip(0)


def polarity_chances(examples: Sequence[Example]) -> Floats:
    """Of negative, neutral and positive, all 0 without a label."""
    labels = np.array([example.label or "" for example in examples])
    chances: Floats = (labels[:, None] == np.array(LEVELS[::2])).astype(np.float64)
    return chances


def per_rating(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """At most `count` examples of each rating and label, drawn at random."""
    shuffled = random.Random(seed).sample(examples, len(examples))
    taken: dict[tuple[float | None, Polarity | None], int] = defaultdict(int)
    sample = []
    for example in shuffled:
        taken[example.stars, example.label] += 1
        if taken[example.stars, example.label] <= count:
            sample.append(example)
    return sample
