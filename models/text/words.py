"""Finds the words of a whole batch at once, in an array of its code points."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from windvane.models.text.fold import CodePoints, as_text, code_points

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]
Kinds = NDArray[np.uint8]


class Kind(IntEnum):
    """Of a character, and of a token by its first character. Those up to EMOJI can be read."""

    LETTER = 0
    DIGIT = 1
    HAN = 2
    EMOJI = 3
    MARK = 4
    SPACE = 5
    INVISIBLE = 6


_KIND_OF_CATEGORY = {
    **dict.fromkeys(["Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc"], Kind.LETTER),
    **dict.fromkeys(["Zs", "Zl", "Zp", "Cc", "Cs", "Co", "Cn"], Kind.SPACE),
    **dict.fromkeys(["Cf", "Me"], Kind.INVISIBLE),
    "Nd": Kind.DIGIT,
}
_KIND_OF_RANGE = [
    (0x02BC, 0x02BD, Kind.MARK),  # an apostrophe that Unicode counts as a letter
    (0x2600, 0x27C0, Kind.EMOJI),
    (0x2B50, 0x2B56, Kind.EMOJI),
    (0x3400, 0xA000, Kind.HAN),
    (0xF900, 0xFB00, Kind.HAN),
    (0xFE00, 0xFE10, Kind.INVISIBLE),  # variation selectors
    (0x1F000, 0x1FB00, Kind.EMOJI),
    (0x1F3FB, 0x1F400, Kind.INVISIBLE),  # skin tones
    (0x20000, 0x32400, Kind.HAN),
    (0xE0000, 0xE0200, Kind.INVISIBLE),  # the tags of flags
]
_PIECE = re.compile(".{1,5000}[^ ]*")
"""What jieba cuts at once. Its words are strings, at forty times the memory of the text."""


@cache
def kind_table() -> Kinds:
    """The kind of every code point."""
    table = np.full(0x110000, Kind.MARK, np.uint8)
    categories = map(unicodedata.category, map(chr, range(0x10000)))
    table[:0x10000] = bytearray(map(_KIND_OF_CATEGORY.get, categories, repeat(Kind.MARK)))
    for first, stop, kind in _KIND_OF_RANGE:
        table[first:stop] = kind
    return table


def find_words(points: CodePoints, kinds: Kinds) -> tuple[Indices, Indices]:
    """Where each token starts and ends, in folded text with two spaces at either end.

    A token is a run of letters and digits ("isn't", "3.5"), "'s", a Chinese word as jieba cuts
    it, or one emoji or mark.
    """
    word = kinds <= Kind.DIGIT.value
    joined = np.zeros(len(points), bool)  # is this character of one token with the one before?
    joined[1:] = word[1:] & word[:-1]

    inner = flagged(word[:-2] & (kinds[1:-1] == Kind.MARK.value) & word[2:]) + 1
    if len(inner):
        apostrophe = points[inner] == ord("'")
        decimal = (points[inner] == ord(".")) | (points[inner] == ord(","))
        decimal &= (kinds[inner - 1] == Kind.DIGIT.value) & (kinds[inner + 1] == Kind.DIGIT.value)
        possessive = (points[inner + 1] == ord("s")) & ~word[inner + 2]
        joined[inner[decimal | apostrophe] + 1] = True
        joined[inner[decimal | (apostrophe & ~possessive)]] = True

    han = kinds == Kind.HAN.value
    if han.any():
        _join_chinese_words(points, han, joined)
    visible = kinds != Kind.SPACE.value
    return flagged(visible & ~joined), flagged(visible[:-1] & ~joined[1:]) + 1


def _join_chinese_words(points: CodePoints, han: Flags, joined: Flags) -> None:
    """jieba is given the batch's runs of Chinese, with a space after each."""
    import rjieba  # which loads its dictionary: English texts need not wait for that

    places = flagged(han[1:] | han[:-1]) + 1
    runs = np.where(han[places], points[places], np.uint32(ord(" ")))
    # Guessing unknown words (the HMM) would glue characters that the models know one by one.
    words = (rjieba.cut(piece, hmm=False) for piece in _PIECE.findall(as_text(runs)))
    lengths = np.fromiter(map(len, chain.from_iterable(words)), np.int64)
    joined[places] = True
    joined[places[np.cumsum(lengths) - lengths]] = False


def mix(hashes: Hashes) -> Hashes:
    """Spreads every bit of each hash over the others."""
    hashes = (hashes ^ (hashes >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ (hashes >> np.uint64(29))


_PLACE_FACTORS = mix(mix(np.arange(1, 65, dtype=np.uint64)))


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """Several `arange`s end to end.

    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    places: Indices = (starts + lengths - lengths.cumsum()).repeat(lengths)
    places += np.arange(len(places))
    return places


def flagged(flags: NDArray[np.generic]) -> Indices:
    """`np.flatnonzero`, which on a few flags takes five times as long."""
    return flags.nonzero()[0]


def bounds_at(opens: Flags) -> Indices:
    """The bounds of the runs that open at these flags.

    >>> bounds_at(np.array([True, False, True])).tolist()
    [0, 2, 3]
    """
    return flagged(np.concatenate([opens, [True]]))


def bounds_of(lengths: Sequence[int] | NDArray[np.integer]) -> Indices:
    """Where each of several consecutive runs starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = lengths
    return np.add.accumulate(bounds, out=bounds)


def lengths_of(bounds: Indices) -> Indices:
    """Undoes `bounds_of`. On a few runs `np.diff` takes five times as long."""
    return bounds[1:] - bounds[:-1]


def runs_of(values: Indices) -> Indices:
    """The bounds of the runs of equal values.

    >>> runs_of(np.array([7, 7, 2, 7])).tolist()
    [0, 2, 3, 4]
    """
    changes = np.ones(len(values) + 1, bool)
    changes[1:-1] = values[1:] != values[:-1]
    return flagged(changes)


def distinct(values: Indices) -> Indices:
    """`np.unique`, which takes several times as long, and imports `np.ma`.

    >>> distinct(np.array([7, 7, 2, 7])).tolist()
    [2, 7]
    """
    values = np.sort(values)
    return values[runs_of(values)[:-1]]


def among(values: CodePoints | Hashes, few: CodePoints | Hashes) -> Flags:
    """`np.isin`, which is slow to start."""
    return np.asarray((values == few[:, None]).any(axis=0))


def even_cuts(bounds: Indices, limit: int) -> Indices:
    """The starts of the runs, once each that is over the limit has been cut into equal pieces.

    >>> even_cuts(np.array([0, 3, 13]), 4).tolist()
    [0, 3, 6, 9]
    """
    lengths = lengths_of(bounds)
    pieces = -(-lengths // limit)
    if (pieces == 1).all():
        return bounds[:-1]
    runs = np.arange(len(pieces)).repeat(pieces)
    piece = ranges(np.zeros(len(pieces), np.int64), pieces)
    cuts: Indices = bounds[runs] + piece * lengths[runs] // pieces[runs]
    return cuts


def hash_runs(points: CodePoints, lengths: Indices) -> Hashes:
    """A hash of each of the consecutive runs that make up `points`. Shipped models rely on it."""
    bounds = bounds_of(lengths)
    steps = np.ones(len(points) + 1, np.int64)  # from one character's place in its run to the next
    np.subtract.at(steps, bounds[1:], lengths)
    steps[0] = 0
    terms = _PLACE_FACTORS.take(steps.cumsum(out=steps)[:-1] & 63)
    terms *= points
    sums = np.zeros(len(points) + 1, np.uint64)
    terms.cumsum(out=sums[1:])
    return mix(sums[bounds[1:]] - sums[bounds[:-1]])


def hash_words(words: Sequence[str]) -> Hashes:
    """The hashes that the tokeniser gives to these folded words."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    return hash_runs(code_points("".join(words)), lengths)
