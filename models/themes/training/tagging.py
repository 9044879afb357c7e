"""Fits the tags on labelled reviews and a teacher's answers, and on reviews labelled by cues."""

import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from windvane.models.analyser import Analyser
from windvane.models.arrays import Arrays, unpack_words
from windvane.models.document import Document
from windvane.models.text.fold import fold
from windvane.models.text.tokens import owners, tokenise
from windvane.models.text.words import Floats, hash_words
from windvane.models.themes.arithmetic import unit
from windvane.models.themes.tags import FEATURE_BITS, TAGS, columns, overall, scales, word_columns
from windvane.models.themes.training.cues import CUES
from windvane.models.topics.matching import Matcher
from windvane.models.training.corpora import read_rows
from windvane.models.training.teaching.answers import Answered

_LONGEST = {"en": 400, "zh": 120}
_CUED_A_FILE = {"en": 1000, "zh": 15_000}
_CUED_WEIGHT = {"en": 0.15, "zh": 1.0}
_SENTENCE = re.compile(r"\w[^.!?\n]{6,}[.!?]?")
_SPLIT_A_FILE = 15_000
_UNCUED_SENTENCES = 0.05
_SENTENCE_WEIGHT = 0.4
_LOOSE_SETS = {"maalej": 0.25}
"""The weights of sets whose labels often disagree with their texts."""
_TAUGHT_WEIGHTS = {
    "spliced/intents/clap": 0.3,
    "spliced/stars/apps": 0.1,
    "sentences/stars/apps": 0.1,
}
"""The teacher learnt from reviews of apps, and is trusted only on those."""
_TAUGHT_CHANCE = 0.6
_VECTOR_WEIGHT = 0.8
_STRENGTH = 1.5
_LEAST_CHANCE = {"en": (0.45, 0.37), "zh": (0.04, 0.035)}
"""For each tag. Cues are right but miss much, so a model that had only cues is too shy."""
_LEVELS = 1000


class Lessons(NamedTuple):
    texts: list[str]
    stars: Floats
    labels: np.ndarray
    """A column for each of `TAGS`."""
    weights: Floats


def read_lessons(data: Path, language: str, taught: Mapping[str, Answered], seed: int) -> Lessons:
    rows: list[tuple[str, list[bool], float]] = []
    for path in sorted((data / "intents" / language).glob("*.train.*")):
        weight = _LOOSE_SETS.get(path.name.partition(".")[0], 1)
        rows += [(r["text"], [r["intent"] == tag for tag in TAGS], weight) for r in read_rows(path)]
    for name in sorted(taught.keys() & _TAUGHT_WEIGHTS):
        holds = (taught[name].intents()[:, 1:] > _TAUGHT_CHANCE).tolist()
        pairs = zip(taught[name].examples, holds, strict=True)
        rows += [(example.text, tags, _TAUGHT_WEIGHTS[name]) for example, tags in pairs]
    chance = random.Random(seed)
    reviews = [*(data / "stars" / language).glob("*.train.*")]
    for path in sorted([*reviews, *(data / "polarity" / language).glob("shopping.train.*")]):
        short = [row["text"] for row in read_rows(path) if len(row["text"]) <= _LONGEST[language]]
        for text in chance.sample(short, min(len(short), _CUED_A_FILE[language])):
            rows.append((text, _cued(text, language), _CUED_WEIGHT[language]))
        if language == "en":  # its labelled reviews are long, and one sentence must be enough
            for text in _SENTENCE.findall("\n".join(short[:_SPLIT_A_FILE])):
                if any(cued := _cued(text, language)) or chance.random() < _UNCUED_SENTENCES:
                    rows.append((text, cued, _SENTENCE_WEIGHT))
    texts, labels, weights = map(list, zip(*rows, strict=True))
    analyses = Analyser.load().analyse([Document(text) for text in texts], Matcher([]))
    stars = [analysis.sp_score or 3 for analysis in analyses]
    return Lessons(texts, np.array(stars), np.array(labels), np.array(weights))


def _cued(text: str, language: str) -> list[bool]:
    return [bool(CUES[language][tag].search(fold(text))) for tag in TAGS]


def fit_tags(lessons: Lessons, vectors: Arrays, language: str) -> Arrays:
    """Counts are scaled by Naive Bayes (Wang and Manning 2012). The word `vectors` carry what is
    learnt to like words: their weights are folded into the table."""
    tokens = tokenise(lessons.texts)
    bounds = tokens.sentence_bounds[tokens.text_bounds]
    lengths = np.diff(bounds)
    cells = (np.tile(owners(bounds), 2), np.concatenate(columns(tokens)))
    counts = sparse.csr_array(
        (scales(lengths)[cells[0]], cells), (len(bounds) - 1, 1 << FEATURE_BITS)
    )
    used = np.flatnonzero(counts.sign().sum(axis=0) > 1)
    known = word_columns(hash_words(unpack_words(vectors["words"])))
    directions = _VECTOR_WEIGHT * unit(vectors["directions"][1:].astype(np.float32))
    meanings, counts = counts[:, known] @ directions, counts[:, used]

    table, others = np.zeros((1 << FEATURE_BITS, len(TAGS))), []
    for column, least in enumerate(_LEAST_CHANCE[language]):
        labels = lessons.labels[:, column]
        sides = [(lessons.weights * side) @ counts.sign() + 1 for side in (labels, ~labels)]
        telling = np.abs(np.log(sides[0] / sides[0].sum() * sides[1].sum() / sides[1])) + 0.2
        inputs = sparse.hstack(
            [counts @ sparse.diags_array(telling), meanings, overall(lengths, lessons.stars)], "csr"
        )
        inputs.indices, inputs.indptr = sparse.safely_cast_index_arrays(inputs)
        model = LogisticRegression(C=_STRENGTH, solver="liblinear", fit_intercept=False)
        [weights] = model.fit(inputs, labels, lessons.weights).coef_
        own, shared, rest = np.split(weights, np.cumsum([len(used), meanings.shape[1]]))
        table[used, column] = own * telling
        np.add.at(table[:, column], known, directions @ shared)
        rest[-1] -= np.log(least / (1 - least))
        others.append(rest)
    step = np.abs(table).max(axis=0) / _LEVELS
    return {
        "table": np.rint(table / step).astype(np.int16),
        "step": step,
        "overall": np.array(others).T,
    }
