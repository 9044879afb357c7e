"""Starting vectors for words, from pretrained encoders. All three are under Apache-2.0."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from windvane.models.arrays import Arrays, pack_words, read_arrays, unpack_words, write_arrays
from windvane.models.fast.exact import Matrix
from windvane.models.text.words import Kind, kind_table

SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORD_PIECES = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}

_COMPONENTS = 160


def pretrained_vectors(words: Sequence[str], language: str, cache: Path) -> Matrix:
    """Two views of each word, side by side. A word in the `cache` is not encoded again."""
    path = cache / f"vectors-{language}.npz"
    views: dict[str, tuple[Matrix, Matrix]] = {}
    if path.exists():
        kept = read_arrays(path)
        pairs = zip(kept["encoded"], kept["pieces"], strict=True)
        views = dict(zip(unpack_words(kept["words"]), pairs, strict=True))
    if new := [word for word in words if word not in views]:
        names = [_spelled_out(word) for word in new]
        pairs = zip(_encoded(names), _mean_of_pieces(names, WORD_PIECES[language]), strict=True)
        views.update(zip(new, pairs, strict=True))
    encoded, pieces = (np.stack([views[word][side] for word in words]) for side in (0, 1))
    if new:
        arrays: Arrays = {"words": pack_words(words), "encoded": encoded, "pieces": pieces}
        write_arrays(path, arrays, compress=False)
    return np.hstack([_reduced(encoded), _reduced(pieces)])


def _spelled_out(word: str) -> str:
    """An emoji is known to an encoder by its Unicode name."""
    is_emoji = kind_table()[ord(word[0])] == Kind.EMOJI
    return unicodedata.name(word[0], word).lower() if is_emoji else word


@torch.no_grad()
def _encoded(words: list[str]) -> Matrix:
    """What a sentence encoder makes of each word alone."""
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(SENTENCE_ENCODER).eval()
    tokeniser = AutoTokenizer.from_pretrained(SENTENCE_ENCODER)
    pieces = tokeniser(words, truncation=True, max_length=12)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, len(alike) // 256 + 1):
            ids = torch.tensor([pieces[word] for word in batch])
            vectors[batch] = encoder(input_ids=ids).last_hidden_state.mean(1).numpy()
    return vectors


def _mean_of_pieces(words: list[str], model: str) -> Matrix:
    """The mean of a BERT model's input vectors for the pieces of each word."""
    from transformers import AutoModel, AutoTokenizer

    table = AutoModel.from_pretrained(model).get_input_embeddings().weight.detach().numpy()
    tokeniser = AutoTokenizer.from_pretrained(model)
    pieces = tokeniser(words, add_special_tokens=False)["input_ids"]
    return np.stack([table[ids or [tokeniser.unk_token_id]].mean(0) for ids in pieces])


def _reduced(vectors: Matrix) -> Matrix:
    """The main components, partly whitened, with a mean square of 1."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    components = vectors @ axes[:, -_COMPONENTS:] / variances[-_COMPONENTS:] ** 0.25
    scaled: Matrix = components / components.std()
    return scaled
