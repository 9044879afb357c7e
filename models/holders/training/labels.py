"""Turns articles with labelled attributions into what the tagger learns from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from windvane.models.holders.tagger import Floats, Tag, sentence_tokens
from windvane.models.text.tokens import Tokens, tokenise
from windvane.models.text.words import Indices, Kind
from windvane.models.training.corpora import read_rows

Article = dict[str, Any]

_HELD_OUT = 7
_ASIDES = frozenset([",", "(", "who", "which", "whose", "—", "–"])
_REPORTING = 0.2
"""A review's sentence may really report someone if it has a word with this share of operators."""


@dataclass(frozen=True)
class Labelled:
    """Texts as tokens, with a row of `Tag`s for each."""

    tokens: Tokens
    tags: Floats
    holders: Indices
    """For a token of a cue, how far its holder's first token and stop are from it; else zeros."""
    articles: Indices
    """The sentences of each kind of text, which stand in this order."""
    reviews: Indices
    made_up: Indices
    unlabelled: Indices
    doubtful: Indices
    """The reviews' sentences that may report someone, and so teach nothing."""

    def tokens_of(self, sentences: Indices) -> Indices:
        return sentence_tokens(self.tokens, sentences)[0]


def read_articles(data: Path) -> tuple[list[Article], list[Article]]:
    """Those to learn from, and every seventh, which is held out to choose thresholds on."""
    articles = list(read_rows(data / "holders" / "en" / "news.train.jsonl.gz"))
    return [one for n, one in enumerate(articles) if n % _HELD_OUT], articles[::_HELD_OUT]


def label(
    articles: Sequence[Article],
    reviews: Sequence[str],
    made_up: Sequence[Article],
    unlabelled: Sequence[str] = (),
) -> Labelled:
    """The operator is the likeliest word of the cue: "said" in "also said in a statement".

    Reviews have no labels. They teach that "my wife tried it" reports nobody.
    """
    rows = [*articles, *({"text": text, "attributions": []} for text in reviews), *made_up]
    tokens = tokenise([*(row["text"] for row in rows), *unlabelled])
    cuts = tokens.text_bounds[np.cumsum([len(articles), len(reviews), len(made_up)])]
    first_review, first_made_up, first_unlabelled = tokens.sentence_bounds[cuts].tolist()
    in_reviews, words = slice(first_review, first_made_up), tokens.words
    counts = Counter(words[:first_unlabelled])
    counts.subtract(words[in_reviews])
    attributions = list(_attributions(rows, tokens))
    in_cues = Counter(words[token] for _, cue, _ in attributions for token in cue)

    tags = np.zeros((len(tokens), len(Tag)), np.float32)
    holders = np.zeros((len(tokens), 2), np.int64)
    for holder, cue, content in attributions:
        tags[content, Tag.CONTENT] = tags[cue, Tag.CUE] = 1
        if holder and cue:
            operator = max(cue, key=lambda at: in_cues[words[at]] / (counts[words[at]] + 3))
            core = _without_aside(holder, tokens)
            tags[operator, Tag.OPERATOR] = tags[core, Tag.HOLDER] = 1
            tags[core, Tag.AFTER_OPERATOR] = operator < holder[0]
            tags[core[1:], Tag.CONTINUES] = 1
            near = np.array(cue)[tokens.sentence_of[cue] == tokens.sentence_of[core[-1]]]
            holders[near] = [core[0], core[-1] + 1] - near[:, None]

    operators = Counter(words[token] for token in np.flatnonzero(tags[:, Tag.OPERATOR]))
    reporting = {word for word, n in operators.items() if n / (counts[word] + 3) >= _REPORTING}
    doubtful = tokens.sentence_of[in_reviews][[word in reporting for word in words[in_reviews]]]
    news, reviewed, invented, others = np.split(np.arange(tokens.text_bounds[-1]), cuts)
    return Labelled(tokens, tags, holders, news, reviewed, invented, others, doubtful)


def _attributions(articles: Sequence[Article], tokens: Tokens) -> Iterator[list[list[int]]]:
    """The tokens of each attribution's holder, cue and content."""
    bounds = tokens.sentence_bounds[tokens.text_bounds].tolist()
    for article, first, stop in zip(articles, bounds, bounds[1:], strict=False):
        starts, ends = tokens.starts[first:stop], tokens.ends[first:stop]
        for attribution in article["attributions"]:
            yield [
                [
                    first + token
                    for start, end in attribution.get(f"{part}_spans", [])
                    for token in range(ends.searchsorted(start, "right"), starts.searchsorted(end))
                ]
                for part in ("holder", "cue", "content")
            ]


def _without_aside(holder: list[int], tokens: Tokens) -> list[int]:
    """The name alone of "Ana Wu, who chairs the council,"."""
    while len(holder) > 1 and tokens.kinds[holder[0]] == Kind.MARK:
        holder = holder[1:]
    asides = (
        place for place, token in enumerate(holder) if place and tokens.words[token] in _ASIDES
    )
    return holder[: next(asides, None)]
