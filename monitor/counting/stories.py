"""Joins a news story to the reprint group of another from which an editor has changed a word or so.

No key can forgive that, so the two texts are compared. The ledger says with which: it leads from
a few hashes of a story's opening, its *clues*, to the story's group.
"""

import hashlib
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import SequenceMatcher

from windvane.models.document import Document
from windvane.models.text.grammar import NEGATORS
from windvane.monitor.counting.reprints import story_words

_LEAD = 20
"""So many words must be the same, since the lead is where a template names its subject."""
_WORDS_A_CHANGE = 100
_LEAST_KEPT = 0.7
_CLUES, _CLUE_WORDS, _CLUES_WITHIN = 3, 5, 150
_NEGATING = {word.rpartition("'")[2] for word in NEGATORS}

Words = list[str]


def joined(
    documents: Sequence[Document],
    groups: Sequence[int],
    look_up: Callable[[Collection[bytes]], Mapping[bytes, object]] = lambda _: {},
    one_of_each: Callable[[Collection[int]], Mapping[int, Document]] = lambda _: {},
) -> tuple[list[int], dict[bytes, str]]:
    """The documents' groups, given those of their keys, and what the ledger is to note.

    `look_up` reads the ledger, and `one_of_each` gives a kept member of each of some groups.
    """
    stories = {n: w for n, each in enumerate(documents) if groups[n] and (w := story_words(each))}
    keys = {n: _ref(groups[n]) for n in stories}
    clues = {n: _clues(words, documents[n].item) for n, words in stories.items()}
    found = look_up({ref for n in stories for ref in (keys[n], *clues[n])})
    known = {ref: int(group) for ref, group in found.items() if isinstance(group, str)}
    wanted = {known[c] for n in stories if keys[n] not in known for c in clues[n] if c in known}
    members = {group: story_words(each) for group, each in one_of_each(wanted).items()}

    result, notes = list(groups), {}
    for n, words in stories.items():
        if keys[n] not in known:
            likely = sorted({known[clue] for clue in clues[n] if clue in known})
            alike = (group for group in likely if are_copies(words, members.get(group) or []))
            group = next(alike, groups[n])
            members.setdefault(group, words)
            for ref in (keys[n], *clues[n]):
                known[ref], notes[ref] = group, str(group)
        result[n] = known[keys[n]]
    return result, notes


def are_copies(first: Words, second: Words) -> bool:
    """One may go on for longer. Otherwise a word in a hundred may differ, if it is a plain one."""
    first, second = sorted([first, second])
    shorter, longer = sorted([len(first), len(second)])
    if shorter < _LEAST_KEPT * longer or first[:_LEAD] != second[:_LEAD]:
        return False
    changes = [
        (first[a:b], second[c:d])
        for tag, a, b, c, d in SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
        if tag != "equal" and not (a == len(first) or c == len(second))
    ]
    changed = sum(max(len(old), len(new)) for old, new in changes)
    are_plain = all(_is_plain(word) for old, new in changes for word in old + new)
    return are_plain and changed <= max(shorter // _WORDS_A_CHANGE, 2)


def _is_plain(word: str) -> bool:
    """No figure, symbol or negation."""
    return word.isalpha() and not word.isnumeric() and word not in _NEGATING


def _clues(words: Words, item: str | None) -> list[bytes]:
    """The lead with each of the phrases that hash lowest. An edit leaves some (MinHash)."""
    starts = range(_LEAD, min(len(words), _CLUES_WITHIN) - _CLUE_WORDS)
    phrases = {zlib.crc32("".join(words[at : at + _CLUE_WORDS]).encode()) for at in starts}
    return [_ref(item, *words[:_LEAD], phrase) for phrase in sorted(phrases)[:_CLUES]]


def _ref(*parts: object) -> bytes:
    named = "\0".join(map(str, parts)).encode()
    return hashlib.blake2b(named, digest_size=16, person=b"story").digest()
