"""The shipped transformers, one for each language."""

import threading
from pathlib import Path

import numpy as np

from windvane.models.arrays import LANGUAGES, own_or_shipped
from windvane.models.careful.pieces import Pieces, Splitter
from windvane.models.careful.stretches import Stretch
from windvane.models.careful.verdict import NEUTRAL_LOGIT, cases_of, word_scores
from windvane.models.runtime import open_session, open_tokeniser
from windvane.models.scoring.batch import Batch
from windvane.models.text.words import Floats, Kind

MODEL, TOKENISER, CHECKSUM = "model.onnx", "tokenizer.json", "checksum.txt"

_OPINION_BARS = {"en": [3.5, 3.5], "zh": [3.5, 4.0]}
"""Against and for, in a passage where only opinion counts. Set on held-out running news."""
_EXCERPT_BARS = {"en": [4.3, 3.3], "zh": [NEUTRAL_LOGIT] * 2}
"""In any other passage of a long text. Set on articles whose labels training never reads."""
_CHINESE_SHARE = 0.15


def careful_folder(model: Path, language: str) -> Path:
    return model / f"careful-{language}"


def folder_in_use(model: Path | None, language: str) -> Path:
    return own_or_shipped(model, lambda folder: careful_folder(folder, language))


class CarefulReader:
    """Safe to share between threads. A language's transformer is loaded when first needed."""

    reads_whole_articles = False

    def __init__(self, model: Path | None = None) -> None:
        self._folders = {language: folder_in_use(model, language) for language in LANGUAGES}
        self.files = [folder / CHECKSUM for folder in self._folders.values()]
        self._loaded: dict[str, Transformer] = {}
        self._lock = threading.Lock()

    def scores(self, batch: Batch, stretch: Stretch) -> Floats:
        language = _language_of(batch, stretch)
        with self._lock:
            if language not in self._loaded:
                self._loaded[language] = Transformer(self._folders[language])
        of_passages = _OPINION_BARS if stretch.opinion_only else _EXCERPT_BARS
        bars = of_passages[language] if stretch.excerpt else [NEUTRAL_LOGIT] * 2
        transformer = self._loaded[language]
        cases = transformer.cases(transformer.splitter.split(batch, stretch))
        return word_scores(cases, len(stretch.tokens), bars)


class Transformer:
    def __init__(self, folder: Path) -> None:
        self.splitter = Splitter(open_tokeniser(folder / TOKENISER))
        self._session = open_session(folder / MODEL)

    def cases(self, pieces: Pieces) -> Floats:
        """A run takes one stretch, so nothing else sets the scale of its 8-bit numbers."""
        ids, places, tokens = pieces
        scorable = tokens >= 0
        if not scorable.any():
            return np.zeros((2, 0))
        outputs = self._session.run(None, {"ids": ids[None], "places": places[None]})
        logits, strengths = (output[0, scorable].astype(np.float64) for output in outputs)
        return cases_of(logits, strengths, tokens[scorable])


def _language_of(batch: Batch, stretch: Stretch) -> str:
    """Its own, whatever its document's. The Chinese transformer knows some English too."""
    kinds = batch.tokens.kinds[stretch.tokens]
    chinese, english = (np.count_nonzero(kinds == kind.value) for kind in (Kind.HAN, Kind.LETTER))
    if not chinese and english < 3:
        return batch.language
    return "zh" if chinese > _CHINESE_SHARE * english else "en"
