"""Examples with a teacher's chances of each class, as the readers learn them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from windvane.models.text.words import Floats
from windvane.models.training.examples import CLASSES, INTENTS, LEVELS, Example
from windvane.models.training.teaching.material import RUNNING

STEPS_A_LOGIT = 10
"""An answer is kept as a byte: how many such steps the logarithm of its chance lies below 0."""

_TEMPERATURE = 1.15
_LABEL_SHARE = 0.35
"""Of a row's own label, where it has one, beside the teacher's answer."""
_AS_OPINION = np.array([[1, 0, 0], [0.1, 0.9, 0], [0, 1, 0], [0, 0.9, 0.1], [0, 0, 1]])
_AS_NEWS = np.array([[1, 0, 0], [0.8, 0.2, 0], [0, 1, 0], [0, 0.2, 0.8], [0, 0, 1]])
"""From each level to negative, neutral and positive."""


class Answered(NamedTuple):
    """Each method gives a row of chances for each example, all 0 if it was not asked for."""

    examples: list[Example]
    answers: dict[str, NDArray[np.uint8]]
    """By the corpus in whose manner they were given."""

    def ratings(self) -> Floats:
        return self._chances([name for name in self.answers if name.startswith("stars/")], LEVELS)

    def polarities(self) -> Floats:
        """Good and bad news count, as they do in a headline."""
        names = [name for name in self.answers if not name.startswith(("stars/", "intents/"))]
        return np.asarray(self._chances(names, LEVELS) @ _AS_NEWS)

    def opinions(self) -> Floats:
        """Only opinion counts, as in the passages of an article."""
        names = [name for name in self.answers if name == RUNNING]
        return np.asarray(self._chances(names, LEVELS) @ _AS_OPINION)

    def intents(self) -> Floats:
        return self._chances(
            [name for name in self.answers if name.startswith("intents/")], INTENTS
        )

    def _chances(self, manners: list[str], classes: tuple[str, ...]) -> Floats:
        chances = np.zeros((len(self.examples), len(CLASSES)))
        for name in manners:
            logits = self.answers[name] / -(STEPS_A_LOGIT * _TEMPERATURE)
            chances += special.softmax(logits, axis=1) / len(manners)
        if manners and self.examples[0].is_labelled:
            labels = np.eye(len(CLASSES))[[example.class_number for example in self.examples]]
            chances += _LABEL_SHARE * (labels - chances)
        return chances[:, list(map(CLASSES.index, classes))]
