"""Sequences of word pieces, kept end to end, and drawn in batches of like length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from windvane.models.scoring.batch import slices
from windvane.models.text.words import Flags, Indices, bounds_of, lengths_of

_LENGTH_STEP = 4
"""Lengths are rounded up to it. Kernels are chosen or compiled for each shape that they meet."""
_BATCHES_SORTED = 50


class Sequences(NamedTuple):
    columns: NDArray[np.int32]
    """A row for each thing that is known of a piece, the first being its id."""
    bounds: Indices

    @staticmethod
    def joined(parts: Sequence["Sequences"]) -> "Sequences":
        lengths = np.concatenate([lengths_of(part.bounds) for part in parts])
        return Sequences(np.hstack([part.columns for part in parts]), bounds_of(lengths))

    def padded(self, chosen: Indices) -> tuple[Indices, Flags]:
        """Each column of these sequences as a matrix, and where a piece is present in it.

        >>> ids, present = Sequences(np.array([[7, 8, 9]]), np.array([0, 1, 3])).padded(np.r_[1, 0])
        >>> ids.tolist(), present.sum(1).tolist()
        ([[[8, 9, 0, 0], [7, 0, 0, 0]]], [2, 1])
        """
        starts, stops = self.bounds[chosen], self.bounds[chosen + 1]
        places = starts[:, None] + np.arange(_rounded(stops - starts).max())
        present = places < stops[:, None]
        return self.columns.take(places, axis=1, mode="clip").astype(np.int64) * present, present

    def by_length(self, chosen: Indices, pieces: int) -> Iterator[Indices]:
        """In batches of about so many pieces."""
        lengths = _rounded(self.bounds[chosen + 1] - self.bounds[chosen])
        order = lengths.argsort(kind="stable")
        return (chosen[order[part]] for part in slices(lengths[order].tolist(), pieces))

    def shuffled(self, order: Indices, pieces: int, chance: np.random.Generator) -> list[Indices]:
        """The same, but nearly in the order given."""
        windows = lengths_of(self.bounds)[order].sum() // (pieces * _BATCHES_SORTED) + 1
        batches = []
        for window in np.array_split(order, windows):
            alike = list(self.by_length(window, pieces))
            batches += [alike[number] for number in chance.permutation(len(alike))]
        return batches


def sights(passes: NDArray[np.float64], chance: np.random.Generator) -> Indices:
    """Each row as often as it is to be seen. Its second of two sights comes in the second half."""
    counts = (passes + chance.random(len(passes))).astype(np.int64)
    rows = np.arange(len(counts)).repeat(counts)
    times = np.arange(len(rows)) - bounds_of(counts)[rows] + chance.random(len(rows))
    return rows[(times / counts[rows]).argsort()]


def _rounded(lengths: Indices) -> Indices:
    return -(-lengths // _LENGTH_STEP) * _LENGTH_STEP
