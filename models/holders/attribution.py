"""Which holder governs which stretch of a sentence."""

from collections.abc import Iterable, Sequence

import msgspec

from windvane.models.analysis import Holder

Span = tuple[int, int]


class Attribution(msgspec.Struct, gc=False):
    """A holder's part in one sentence. In "A says that B insists…", B's stretch is inside A's."""

    holder: Holder
    stretches: list[Span]
    """The holder's words, and the operator, which may carry opinion itself ("condemned")."""
    name: str | None = None
    """The name to count under; none for a pronoun that cannot be resolved safely."""
    role: str = ""
    """What introduced the name: 中研院研究员, "Acme spokeswoman"."""
    carried: bool = False
    """The holder stands in another sentence, whose quotation goes on in this one."""
    co_holders: tuple[str, ...] = ()
    """The names of those who speak jointly with the first."""


def named_holders(attributions: Iterable[Attribution]) -> list[Holder]:
    """The holders that stand in the sentence itself."""
    return [attribution.holder for attribution in attributions if not attribution.carried]


def speaker_at(attributions: Iterable[Attribution], offset: int) -> Attribution | None:
    """The innermost holder of the word at this offset; none if the word is the author's own.

    >>> ana = Attribution(Holder("Ana", 0, 3, "says"), [(4, 40)])
    >>> bo = Attribution(Holder("Bo", 14, 16, "insists"), [(17, 40)])
    >>> speaker_at([ana, bo], 9).holder.text, speaker_at([ana, bo], 30).holder.text
    ('Ana', 'Bo')
    """
    innermost, shortest = None, 0
    for attribution in attributions:
        for start, end in attribution.stretches:
            if start <= offset < end and (innermost is None or end - start <= shortest):
                innermost, shortest = attribution, end - start
    return innermost


def main_speaker(attributions: Sequence[Attribution], offsets: Iterable[int]) -> Attribution | None:
    """The holder of the first of these words that has one. Give the strongest word first."""
    return next(filter(None, (speaker_at(attributions, offset) for offset in offsets)), None)
