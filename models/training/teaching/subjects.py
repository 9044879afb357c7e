"""The sentences of a text, and the names and things in it that a topic might be."""

import re
from collections.abc import Iterator, Sequence

from windvane.models.scoring.batch import slices
from windvane.models.text.tokens import tokenise

_NAME = re.compile(r"\b[A-Z][A-Za-z]+(?: [A-Z][a-z]+){0,2}\b")
_THING = re.compile(
    r"\b(?:[Tt]he|[Mm]y|[Tt]heir|[Oo]ur|[Tt]his|[Ii]ts|[Hh]is|[Hh]er) (?:[a-z]+ )??([a-z]{3,})"
    r"(?=[.,!?;]| (?:is|was|are|were|has|had|and|but|of|to|in|on|for|that|with|at|[a-z]+ed)\b)"
)
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt", "nz"}
_THING_TAGS = {"n", "vn", "nz"}


def sentences_of(texts: Sequence[str]) -> Iterator[list[str]]:
    """Of each text, as scoring cuts them."""
    for part in slices([len(text) for text in texts], 500_000):
        tokens = tokenise(texts[part])
        starts = tokens.starts[tokens.sentence_bounds[:-1]].tolist()
        ends = tokens.ends[tokens.sentence_bounds[1:] - 1].tolist()
        bounds = tokens.text_bounds.tolist()
        for text, first, stop in zip(texts[part], bounds, bounds[1:], strict=False):
            yield [text[starts[number] : ends[number]] for number in range(first, stop)]


def names_and_things(text: str, language: str, lower_case: set[str]) -> tuple[list[str], list[str]]:
    """An English name is also known by its last word. The `lower_case` words are no names.

    >>> names_and_things("But Ana Wu said that the new plan was late.", "en", {"but"})
    (['Ana Wu', 'Wu'], ['plan'])
    """
    if language == "zh":
        import rjieba

        tagged = [(word, tag) for word, tag in rjieba.tag(text) if len(word) > 1]
        return (
            [word for word, tag in tagged if tag in _NAME_TAGS],
            [word for word, tag in tagged if tag in _THING_TAGS],
        )
    names = []
    for words in map(str.split, _NAME.findall(text)):
        if words := words[1:] if words[0].lower() in lower_case else words:
            names += [" ".join(words), words[-1]]
    return list(dict.fromkeys(names)), _THING.findall(text)
