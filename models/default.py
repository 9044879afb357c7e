"""The default `Method`: the fast reader reads all, and a slower one reads some of it again."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from windvane.models.arrays import Arrays, fingerprint
from windvane.models.careful.rereading import FirstReading, Rereading, rereading_for
from windvane.models.fast.inputs import document_inputs, topic_inputs
from windvane.models.fast.model import model_files, read_model
from windvane.models.fast.overrides import Overrides
from windvane.models.fast.reader import FastReader
from windvane.models.fast.verdict import NEUTRAL_BAND
from windvane.models.scoring.batch import Batch
from windvane.models.scoring.focus import Focus
from windvane.models.scoring.method import Scores, WordScores
from windvane.models.text.tokens import owners
from windvane.models.text.word_lists import read_lexicon
from windvane.models.text.words import Floats, Indices, bounds_of, flagged

REVISION = 5
"""Part of the version. Raise it when a change of code alone changes what is said of a text."""


class DefaultMethod:
    neutral_band = NEUTRAL_BAND
    bands_a_passage = (0.2, 0.03)  # routine news finds fault far more often than it praises
    follows_pronouns = drops_self_praise = True

    def __init__(
        self,
        arrays: Mapping[str, Arrays],
        version: str,
        overrides: Overrides | None = None,
        rereading: Rereading | None = None,
    ) -> None:
        self.version = version
        self._fast, self._overrides, self._rereading = FastReader(arrays), overrides, rereading

    @classmethod
    def load(
        cls, model: Path | None, lexicon: Path | None, reader: str | Path, others: Sequence[Path]
    ) -> Self:
        """`others` are the other files that decide an analysis, and so its version."""
        paths, rereading = model_files(model), rereading_for(reader, model)
        arrays = {language: read_model(path) for language, path in paths.items()}
        overrides = Overrides(read_lexicon(lexicon)) if lexicon else None
        files = [*paths.values(), *others, *([lexicon] if lexicon else [])]
        files += rereading.reader.files if rereading else []
        settings = f"{REVISION} {rereading and rereading.reviews} {fingerprint(files)}"
        return cls(arrays, f"default-{zlib.crc32(settings.encode()):08x}", overrides, rereading)

    def score(self, batch: Batch) -> Scores:
        model, every = self._fast.model(batch.language), np.arange(len(batch.tokens))
        inputs = document_inputs(batch, model.vocabulary)
        scores, stars = self._fast.read(batch, every, inputs, with_stars=True)
        if self._rereading:
            first = FirstReading(scores, model.taught(inputs), model.vocabulary)
            self._rereading.of_documents(batch, first)
        words = _scored_words(batch, np.arange(len(batch.lengths)), scores)
        listed = self._overrides.find(batch) if self._overrides else None
        if listed:
            words, stars = listed.in_documents(words, stars)

        def toward(focus: Focus) -> WordScores:
            aimed = topic_inputs(batch, inputs, focus, model.vocabulary)
            scores, _ = self._fast.read(batch, batch.tokens_of(focus.sentences), aimed)
            if self._rereading:
                first = FirstReading(scores, model.taught(aimed), model.vocabulary)
                self._rereading.toward_topics(batch, focus, first)
            found = _scored_words(batch, focus.sentences, scores)
            return listed.toward(focus, found, aimed, model) if listed else found

        return Scores(words, stars, toward)


def _scored_words(batch: Batch, sentences: Indices, scores: Floats) -> WordScores:
    """From the score of each token of these sentences."""
    scored = flagged(scores != 0)
    scored = scored[scores[scored].round(3) != 0]
    bounds = bounds_of(batch.lengths[sentences])
    passages = owners(scored.searchsorted(bounds))
    tokens = scored + (batch.tokens.sentence_bounds[sentences] - bounds[:-1])[passages]
    first_characters = batch.tokens.spellings[batch.tokens.spelling_bounds[tokens]]
    self_negating = (first_characters == ord("不")) & (scores[scored] < 0)  # 不好, but not 不错
    return WordScores(
        passages,
        batch.tokens.starts[tokens],
        batch.tokens.ends[tokens],
        scores[scored].round(3),
        batch.grammar.negated[tokens] | self_negating,
    )
