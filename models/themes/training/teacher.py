"""The sentence encoders that word vectors are distilled from. Both are under Apache-2.0."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from windvane.models.fast.exact import Matrix

ENCODERS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_PIECES_A_BATCH = 1024


def encoded(texts: Sequence[str], language: str, cache: Path) -> Matrix:
    """A vector of length 1 for each text. Texts in the `cache` are not encoded again."""
    checksum = zlib.crc32("\n".join(texts).encode())
    path = cache / f"themes-{language}-{checksum:08x}.npy"
    if not path.exists():
        np.save(path, _encoded(texts, ENCODERS[language]))
    unit: Matrix = np.load(path).astype(np.float32)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    return unit


def _encoded(texts: Sequence[str], name: str) -> Matrix:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    encoder = AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval()
    pieces = AutoTokenizer.from_pretrained(name)(list(texts), truncation=True)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(texts), encoder.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) * length // _PIECES_A_BATCH + 1):
                ids = torch.tensor([pieces[text] for text in batch])
                vectors[batch] = encoder(input_ids=ids).last_hidden_state.float().mean(1).numpy()
    return vectors
