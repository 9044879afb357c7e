"""How well an analyser does on labelled examples."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score

from windvane.models.analyser import Analyser, document_languages
from windvane.models.analysis import Analysis
from windvane.models.text.words import Floats
from windvane.models.topics.matching import Matcher
from windvane.models.training.examples import LEVELS, Example


class Figure(NamedTuple):
    name: str
    rows: int
    value: float

    def __str__(self) -> str:
        return f"{self.name} {self.value:.3f} on {self.rows:,} held-out rows"


def analyses_of(analyser: Analyser, examples: Sequence[Example]) -> list[Analysis]:
    return analyser.analyse([example.document() for example in examples], Matcher([]))


def in_language(examples: Sequence[Example], language: str) -> list[Example]:
    found = document_languages([example.document() for example in examples])
    return [example for example, name in zip(examples, found, strict=True) if name == language]


def macro_f1(labels: Sequence[str], polarities: Sequence[str], scores: Sequence[float]) -> float:
    """Labels with no neutral among them are compared with the sign of the score."""
    if "neutral" not in labels:
        polarities = ["positive" if score > 0 else "negative" for score in scores]
    return float(f1_score(labels, polarities, labels=sorted(set(labels)), average="macro"))


def measure(analyser: Analyser, examples: Sequence[Example]) -> list[Figure]:
    """The error of the stars and the F1 of the labels, where there are any. Unscored is neutral."""
    pairs = list(zip(examples, analyses_of(analyser, examples), strict=True))
    figures = []
    if errors := [((a.sp_score or 3) - e.stars) ** 2 for e, a in pairs if e.stars is not None]:
        figures.append(Figure("mean square error", len(errors), fmean(errors)))
    if verdicts := [(e.label, *_verdict(a)) for e, a in pairs if e.label is not None]:
        figures.append(Figure("macro-F1", len(verdicts), macro_f1(*zip(*verdicts, strict=True))))
    return figures


def teacher_figure(examples: Sequence[Example], chances: Floats) -> Figure:
    """The error of whole stars, or the F1 of a corpus's classes, from the chances of `CLASSES`."""
    classes = np.array([example.class_number for example in examples])
    if examples[0].stars:
        errors = chances[:, : len(LEVELS)] @ np.arange(len(LEVELS)) - classes
        return Figure("mean square error", len(classes), float(np.mean(errors**2)))
    figure = f1_score(classes, chances.argmax(1), labels=np.unique(classes), average="macro")
    return Figure("macro-F1", len(classes), float(figure))


def _verdict(analysis: Analysis) -> tuple[str, float]:
    """Toward the target, which is the only topic, or else of the whole text."""
    for opinion in analysis.opinions:
        return opinion.polarity or "neutral", opinion.score or 0
    return analysis.polarity or "neutral", analysis.opinion_score or 0
