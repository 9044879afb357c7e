"""A model's words, and what is known of each before training starts."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import Stemmer

from windvane.models.fast.exact import Matrix
from windvane.models.fast.inputs import PREFIX_LETTERS, UNKNOWN, prefix_word
from windvane.models.scoring.batch import slices
from windvane.models.text.tokens import owners, tokenise
from windvane.models.text.words import Flags, Indices, Kind, kind_table
from windvane.models.training.corpora import Corpora
from windvane.models.training.lessons import Lesson, balancing_weights

_COMMON_WORDS = {"en": 30_000, "zh": 36_000}
_TEXTS_COUNTED = 20_000
_MAX_PARTS = 3
_PRIOR_COUNT = 30


class WordTable(NamedTuple):
    """Each array has a row for `BLANK`, and then one for each word."""

    words: list[str]
    known: Matrix
    """Pretrained vectors and lexicon scores."""
    parts: Indices
    """A word's learnt vector is a sum: its own, and its stem's or its characters'."""
    shares: Matrix
    listed: Flags
    """Whether a lexicon has the word."""


def choose_words(corpora: Corpora, language: str, listed: Iterable[str]) -> list[str]:
    """The commonest words; and listed words, Chinese characters and emoji, if one token each."""
    counts: Counter[str] = Counter()
    for name, examples in corpora.items():
        texts = [example.text for example in examples[:: len(examples) // _TEXTS_COUNTED + 1]]
        for part in slices([len(text) for text in texts], 500_000):
            words = tokenise(texts[part]).words
            counts.update(words if name.startswith("stars/") else words * 2)
    common = [word for word, count in counts.most_common(_COMMON_WORDS[language]) if count > 1]
    characters = sorted({c for word in counts if _is_chinese(word) for c in word})
    emoji = map(chr, np.flatnonzero(kind_table() == Kind.EMOJI).tolist())
    wanted = [*listed, *(symbol for symbol in emoji if unicodedata.name(symbol, ""))]
    wanted += characters if language == "zh" else []
    alone = [text[0][0] for text in tokenise(wanted).sentences() if sum(map(len, text)) == 1]
    return list(dict.fromkeys([*common, *alone]))


def word_table(
    words: Sequence[str], vectors: Matrix, lexicons: Sequence[dict[str, float]]
) -> WordTable:
    """Adds the words that stand for unknown ones. A prefix starts as the mean of its words."""
    scores = [[8 * lexicon.get(word, 0) for lexicon in lexicons] for word in words]
    listed = [[4 * (word in lexicon) for lexicon in lexicons] for word in words]
    known = np.hstack([vectors, scores, listed], dtype=np.float32)
    families = defaultdict(list)
    for number, word in enumerate(words):
        if word.isascii() and word.isalpha() and len(word) >= PREFIX_LETTERS:
            families[prefix_word(word)].append(number)
    means = [np.average(known[rows], 0, 1 / (np.array(rows) + 100)) for rows in families.values()]
    blank = np.zeros((1 + len(UNKNOWN), known.shape[1]))
    every = [*UNKNOWN, *words, *families]
    in_lexicon = [any(word in lexicon for lexicon in lexicons) for word in ["", *every]]
    known = np.vstack([blank, known, *means], dtype=np.float32)
    return WordTable(every, known, *_parts(every), np.array(in_lexicon))


def with_star_statistics(table: WordTable, lessons: Iterable[Lesson]) -> WordTable:
    """Adds how high and how extreme the ratings of each word's reviews are.

    Training is too short to meet a rare word often; a count meets it every time.
    """
    sums = np.zeros((3, len(table.known)))
    for lesson in lessons:
        if np.isnan(lesson.stars).any():
            continue
        readings, rows = owners(lesson.inputs.bounds), lesson.inputs.rows
        weights = balancing_weights(lesson.stars.round()) / np.sqrt(
            np.diff(lesson.inputs.bounds) / 40 + 1
        )
        weights = weights[readings] * (lesson.inputs.negated() == 0)
        height = lesson.stars[readings] - 3
        for total, values in zip(sums, (1, height, np.abs(height) - 1.2), strict=True):
            total += np.bincount(rows, weights * values, len(total))
    means = 10 * sums[1:] / (sums[0] + _PRIOR_COUNT)
    return table._replace(known=np.hstack([table.known, means.T], dtype=np.float32))


def _is_chinese(word: str) -> bool:
    return bool(kind_table()[ord(word[0])] == Kind.HAN)


def _parts(words: Sequence[str]) -> tuple[Indices, Matrix]:
    parts = np.zeros((len(words) + 1, 1 + _MAX_PARTS), np.int64)
    shares = np.zeros(parts.shape, np.float32)
    parts[:, 0], shares[:, 0] = np.arange(len(parts)), 1
    numbers: dict[str, int] = {}
    stemmer = Stemmer.Stemmer("english")
    for row, word in enumerate(words, 1):
        pieces = list(word[:_MAX_PARTS]) if _is_chinese(word) else [stemmer.stemWord(word)]
        for column, piece in enumerate(pieces, 1):
            parts[row, column] = numbers.setdefault(piece, len(parts) + len(numbers))
            shares[row, column] = len(pieces) ** -0.5
    return parts, shares
