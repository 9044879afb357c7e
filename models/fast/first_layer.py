"""What a word adds to the tokens around it, worked out when the word is met and then kept."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from windvane.models.fast.exact import Activations, Matrix
from windvane.models.fast.inputs import BLANK
from windvane.models.text.words import Indices, distinct, flagged


class FirstLayer:
    """Safe to share between threads. It takes memory only for words that have been met."""

    def __init__(self, vectors: NDArray[np.int8], weights: Sequence[Matrix]) -> None:
        """There is a matrix of `weights` for each offset from a token."""
        self._vectors, self._weights = vectors, np.array(weights)
        self._lock = threading.Lock()
        self._tables = np.zeros((len(weights), len(vectors), weights[0].shape[1]), np.int16)
        self._places = np.full(len(vectors), -1)
        self._places[BLANK], self._used = BLANK, 1

    def tables(self, rows: Indices) -> tuple[Activations, Indices]:
        """A table for each offset, and the place in them of each row. `BLANK` keeps its own."""
        with self._lock:
            places = self._places.take(rows)
            unmet = flagged(places < 0)
            if len(unmet):
                self._meet(distinct(rows[unmet]))
                places[unmet] = self._places[rows[unmet]]
            return self._tables, places

    def _meet(self, rows: Indices) -> None:
        start, self._used = self._used, self._used + len(rows)
        vectors = self._vectors[rows].astype(np.float32)
        self._tables[:, start : self._used] = vectors @ self._weights
        self._places[rows] = np.arange(start, self._used)
