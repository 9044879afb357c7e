"""Labelled texts, laid out for the fast network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from windvane.models.fast.inputs import Inputs, document_inputs, topic_inputs
from windvane.models.scoring.batch import Batch, slices
from windvane.models.scoring.focus import focus_on
from windvane.models.scoring.subjectivity import NaiveBayes
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Floats, Indices
from windvane.models.topics.matching import Match, Matcher
from windvane.models.topics.topic import ALL, Topic
from windvane.models.training.examples import (
    RATINGS,
    Example,
    polarity_chances,
    rating_chances,
)
from windvane.models.training.teaching.answers import Answered


class Lesson(NamedTuple):
    """Labels have an entry for each reading."""

    inputs: Inputs
    ratings: Floats
    """The chance of each, all 0 where there are none."""
    polarities: Floats
    """The same, of negative, neutral and positive."""
    scores: Floats
    """NaN where there is none."""

    @property
    def stars(self) -> Floats:
        """NaN where there are none."""
        return np.where(self.ratings.any(axis=1), self.ratings @ RATINGS, np.nan)

    @property
    def signs(self) -> Floats:
        """NaN where there is none."""
        return np.where(self.polarities.any(axis=1), self.polarities @ [-1, 0, 1], np.nan)

    def take(self, readings: Indices) -> "Lesson":
        return Lesson(self.inputs.take(readings), *(labels[readings] for labels in self[1:]))

    @staticmethod
    def joined(parts: Sequence["Lesson"]) -> "Lesson":
        inputs, *labels = zip(*parts, strict=True)
        return Lesson(Inputs.joined(inputs), *map(np.concatenate, labels))


def balancing_weights(labels: Floats | Indices) -> Floats:
    """A weight for each label, 1 on average, under which every class weighs the same."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights: Floats = len(labels) / len(sizes) / sizes[classes]
    return weights


class LessonMaker:
    def __init__(self, language: str, vocabulary: Vocabulary, bayes: NaiveBayes) -> None:
        self.language, self._vocabulary, self._bayes = language, vocabulary, bayes

    def lesson(self, examples: Sequence[Example], scores: Sequence[float] | None = None) -> Lesson:
        """The examples either all have a target, or none has."""
        return self._lesson(
            examples,
            rating_chances(examples),
            polarity_chances(examples),
            np.array(scores or np.nan),
        )

    def taught(self, answered: Answered) -> Lesson:
        chances = answered.ratings(), answered.polarities()
        return self._lesson(answered.examples, *chances, np.array(np.nan))

    def _lesson(
        self, examples: Sequence[Example], ratings: Floats, polarities: Floats, scores: Floats
    ) -> Lesson:
        """Without the examples that hold no token."""
        lesson = Lesson(
            self.inputs(examples), ratings, polarities, np.resize(scores, len(examples))
        )
        return lesson.take(np.flatnonzero(np.diff(lesson.inputs.bounds)))

    def inputs(self, examples: Sequence[Example]) -> Inputs:
        parts = slices([len(example.text) for example in examples], 500_000)
        return Inputs.joined([self._inputs(examples[part]) for part in parts])

    def _inputs(self, examples: Sequence[Example]) -> Inputs:
        documents = [example.document() for example in examples]
        batch = Batch(documents, self.language, self._bayes)
        inputs = document_inputs(batch, self._vocabulary)
        if examples[0].target is None:
            return inputs
        unmatched = Match(Topic(ALL), [], [], True, ALL)  # no target may have that name
        found = Matcher([]).match(documents)
        matches = [(number, next(iter(each), unmatched)) for number, each in enumerate(found)]
        return topic_inputs(batch, inputs, focus_on(batch, matches, True), self._vocabulary)
