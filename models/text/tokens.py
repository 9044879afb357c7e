"""The tokeniser and sentence splitter of every method. It works on a batch, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from windvane.models.text.fold import CodePoints, as_text, code_points, fold_table
from windvane.models.text.markup import without_markup
from windvane.models.text.sentences import SentenceFinder
from windvane.models.text.words import (
    Flags,
    Hashes,
    Indices,
    Kind,
    Kinds,
    bounds_of,
    find_words,
    flagged,
    hash_runs,
    kind_table,
    lengths_of,
    ranges,
)

_GAP = "\n "


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, end to end. Punctuation marks and emoji are tokens too.

    >>> tokens = tokenise(["Dr. Wu isn’t happy. <b>Why?</b>", "房間很乾淨"])
    >>> tokens.sentences()
    [[['dr', '.', 'wu', "isn't", 'happy', '.'], ['why', '?']], [['房间', '很', '干净']]]
    >>> int(tokens.starts[6]), int(tokens.ends[6])
    (23, 26)
    """

    starts: Indices
    """In code points of the token's own text, as it was sent."""
    ends: Indices
    kinds: Kinds
    hashes: Hashes
    """Of the folded token: see `Vocabulary`."""
    capitalised: Flags
    spellings: CodePoints
    """The folded tokens, end to end."""
    spelling_bounds: Indices
    sentence_bounds: Indices
    """Sentence s has the tokens from `sentence_bounds[s]` up to `sentence_bounds[s + 1]`."""
    text_bounds: Indices
    """Text t has the sentences from `text_bounds[t]` up to `text_bounds[t + 1]`, perhaps none."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def sentence_of(self) -> Indices:
        """The sentence of each token."""
        return owners(self.sentence_bounds)

    @cached_property
    def pairs(self) -> Hashes:
        """A hash of each token with the next in its sentence."""
        following = np.empty_like(self.hashes)
        following[:-1] = self.hashes[1:]
        following[self.sentence_bounds[1:] - 1] = 1
        return self.hashes * np.uint64(3) + following

    @cached_property
    def words(self) -> list[str]:
        """Each folded token as a string. The fast paths use `hashes` instead."""
        return self.spelled(np.arange(len(self)))

    def spelled(self, chosen: Indices) -> list[str]:
        """These of `words`. Splitting one string is far quicker than slicing out each."""
        firsts = self.spelling_bounds[chosen]
        lengths = self.spelling_bounds[chosen + 1] - firsts + 1
        points = self.spellings.take(ranges(firsts, lengths), mode="clip")
        points[np.cumsum(lengths) - 1] = ord(" ")
        return as_text(points).split()

    def sentences(self) -> list[list[list[str]]]:
        """The words of each sentence of each text."""
        bounds, texts = self.sentence_bounds.tolist(), self.text_bounds.tolist()
        sentences = list(map(self.words.__getitem__, map(slice, bounds, bounds[1:])))
        return list(map(sentences.__getitem__, map(slice, texts, texts[1:])))


def owners(bounds: Indices) -> Indices:
    """The run that each element belongs to.

    >>> owners(np.array([0, 2, 2, 3])).tolist()
    [0, 0, 2]
    """
    return np.arange(len(bounds) - 1).repeat(lengths_of(bounds))


def tokenise(texts: Sequence[str]) -> Tokens:
    """A text's tokens and sentences do not depend on the others in the batch."""
    raw = code_points(_GAP.join(["", *map(without_markup, texts), ""]))
    offsets = bounds_of([len(text) + len(_GAP) for text in texts]) + len(_GAP)
    wide = raw.astype(np.intp)
    folded, kinds = fold_table().take(wide), kind_table().take(wide)

    # An invisible character is dropped, and counts in the span of the token before it.
    seen = kinds != Kind.INVISIBLE.value
    origin = None if seen.all() else flagged(seen)
    if origin is not None:
        raw, folded, kinds = raw.take(origin), folded.take(origin), kinds.take(origin)
    starts, ends = find_words(folded, kinds)
    spellings = folded.compress(kinds != Kind.SPACE.value)
    lengths = ends - starts
    hashes = hash_runs(spellings, lengths)
    sent_starts, sent_ends = (starts, ends) if origin is None else (origin[starts], origin[ends])

    token_bounds = sent_starts.searchsorted(offsets)
    token_kinds = kinds.take(starts)
    finder = SentenceFinder(raw, folded, starts, ends, token_kinds)
    openings = finder.openings(hashes, token_bounds)
    shift = np.repeat(offsets[:-1], lengths_of(token_bounds))
    return Tokens(
        starts=sent_starts - shift,
        ends=sent_ends - shift,
        kinds=token_kinds,
        hashes=hashes,
        capitalised=(raw.take(starts) - np.uint32(ord("A"))) < 26,
        spellings=spellings,
        spelling_bounds=bounds_of(lengths),
        sentence_bounds=np.append(openings, len(starts)),
        text_bounds=openings.searchsorted(token_bounds),
    )
