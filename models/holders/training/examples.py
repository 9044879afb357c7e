"""Makes up attributions from real holders and real review sentences.

The labelled articles are all about one election. Without these examples the tagger would find who
said a senator is wrong, but not who said a kettle is wonderful.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from windvane.models.holders.training.labels import Article

_SAYING = """
    says said claims claimed insists insisted argues argued warns warned complains complained
    thinks believes reckons reckoned writes wrote admits admitted states stated maintains contends
    alleges alleged concedes conceded remarked commented observes stresses stressed asserts
    asserted declares declared explains explained notes fears laments lamented
"""
_JUDGING = """
    praises praised criticizes criticized condemns condemned slams slammed denounces denounced
    opposes opposed applauds applauded hails hailed blasted lauded blames defends
"""
_POINTING = ["points out", "pointed out"]
OPERATORS = frozenset([*_SAYING.split(), *_JUDGING.split(), "points", "pointed"])
"""Their sentences are always tagged, however seldom the articles use them."""

_SHAPES = (
    "H S C.",
    "H S that C.",
    "H S that C.",
    'H S, "C."',
    '"C," H S.',
    '"C," S H.',
    "‘C,’ H S.",
    "C, H S.",
    "A H, C.",
    "C, A H.",
    'H: "C."',
    "H J O.",
    "H S that H S C.",
    "H S H S that C.",
    "H S that H J O.",
    "H S C, but H S C.",
    "H J O, while H J O.",
)
_PEOPLE = """critics, experts, analysts, customers, reviewers, residents, users, the company,
    the minister, a spokeswoman, one customer, the manager, my wife, my husband, a friend, police,
    the maker, the regulator, the union, doctors, he, she, they"""
_SENTENCE = re.compile(r"(?:^|(?<=[.!] ))[A-Z][^.!?\"“”:\n]{15,90}(?=[.!])")
_OBJECT = re.compile(r"\b(?:the|this) [a-z]{3,}(?: (?:for|as|of) [a-z ]+)?")


def made_up(
    articles: Sequence[Article], reviews: Sequence[str], count: int, seed: int
) -> list[Article]:
    """One sentence each, in the form of the labelled articles."""
    random = Random(seed)
    holders = {one.get("holder", "") for article in articles for one in article["attributions"]}
    names = sorted(holder for holder in holders if re.match("[A-Z][a-z]+( [A-Z]|$)", holder))
    people = [" ".join(person.split()) for person in _PEOPLE.split(",")]
    sentences = [sentence for review in reviews for sentence in _SENTENCE.findall(review)]
    choices = {
        "H": names + people * (len(names) // len(people) // 3),
        "S": [*_SAYING.split(), *_POINTING * 2, *["said", "says"] * 6, "feels", "thought", "added"],
        "J": _JUDGING.split(),
        "A": ["according to"],
        ":": [":"],
        "C": [sentence[0].lower() + sentence[1:] for sentence in sentences],
        "O": [thing for sentence in sentences for thing in _OBJECT.findall(sentence)],
    }
    return [_fill(random.choice(_SHAPES), choices, random) for _ in range(count)]


def _fill(shape: str, choices: dict[str, list[str]], random: Random) -> Article:
    """Each capital of the shape, and its colon, stands for one of its choices."""
    text = ""
    spans: dict[str, list[list[int]]] = {"holder": [], "cue": [], "content": []}
    for letter in shape:
        part = random.choice(choices[letter]) if letter in choices else letter
        if text[-2:] in ("", '"', ' "', "‘"):
            part = part[0].upper() + part[1:]
        if letter in choices:
            role = "holder" if letter == "H" else "content" if letter in "CO" else "cue"
            spans[role].append([len(text), len(text) + len(part)])
        text += part
    return {"text": text, "attributions": list(_attributions(**spans))}


def _attributions(
    holder: list[list[int]], cue: list[list[int]], content: list[list[int]]
) -> Iterator[Article]:
    """Two holders with one content are nested: the inner report is the outer holder's content."""
    if len(content) < len(holder):
        content = [[holder[1][0], content[0][1]], *content]
    for who, how, what in zip(holder, cue, content, strict=True):
        yield {"holder_spans": [who], "cue_spans": [how], "content_spans": [what]}
