"""Measures holders (F1 in both languages) and the CPU time of holders, matching and language.

    python benchmarks/holders.py --data FOLDER

The folder is laid out as in docs/models.md.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from windvane.models.document import Document
from windvane.models.holders.attribution import Span, named_holders
from windvane.models.holders.finder import HolderFinder
from windvane.models.holders.training.labels import Article, read_articles
from windvane.models.text.language import languages
from windvane.models.text.tokens import owners, tokenise
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic
from windvane.models.training.corpora import read_rows

Labelled = tuple[str, set[Span]]

BATCH = 500


def found_spans(finder: HolderFinder, texts: Sequence[str]) -> list[set[Span]]:
    tokens = tokenise(texts)
    text_of = owners(tokens.text_bounds)
    spans: list[set[Span]] = [set() for _ in texts]
    found = finder.find(texts, tokens, languages(texts), np.full(len(texts), True))
    for sentence, attributions in found.items():
        spans[text_of[sentence]] |= {(one.start, one.end) for one in named_holders(attributions)}
    return spans


def accuracy(finder: HolderFinder, rows: Sequence[Labelled]) -> str:
    """A holder is right if it overlaps a labelled one and is at most 20 characters longer."""
    right = guessed = labelled = 0
    for (_, gold), found in zip(rows, found_spans(finder, [text for text, _ in rows]), strict=True):
        guessed, labelled, left = guessed + len(found), labelled + len(gold), sorted(gold)
        for start, end in sorted(found):
            fits = [(a, b) for a, b in left if start < b and a < end and end - start <= b - a + 20]
            if fits:
                left.remove(fits[0])
                right += 1
    f1 = 2 * right / (guessed + labelled)
    return f"precision {right / guessed:.3f}  recall {right / labelled:.3f}  F1 {f1:.3f}"


def english_rows(articles: Sequence[Article]) -> list[Labelled]:
    return [
        (
            row["text"],
            {(a, b) for one in row["attributions"] for a, b in one.get("holder_spans", [])},
        )
        for row in articles
    ]


def chinese_rows(held_out: bool) -> list[Labelled]:
    lines = Path(__file__).with_name("holders_zh.txt").read_text(encoding="utf-8").splitlines()
    rows = []
    for number, line in enumerate(line for line in lines if not line.startswith("#")):
        braces = enumerate(re.finditer("{.*?}", line))
        spans = {(one.start() - 2 * n, one.end() - 2 * n - 2) for n, one in braces}
        if number // 2 % 2 == held_out:
            rows.append((re.sub("[{}]", "", line), spans))
    return rows


def microseconds(work: Callable[[int], object], count: int) -> float:
    """CPU time a text, at the best of three passes over all batches."""
    times = []
    for _ in range(3):
        began = time.process_time()
        for batch in range(-(-count // BATCH)):
            work(batch)
        times.append(time.process_time() - began)
    return min(times) / count * 1e6


def speed(finder: HolderFinder, texts: list[str], news: bool) -> str:
    """Topics are named by words of the texts that are as rare as brands are."""
    batches = [texts[first : first + BATCH] for first in range(0, len(texts), BATCH)]
    tokens, tongues = list(map(tokenise, batches)), list(map(languages, batches))
    kinds = [np.full(len(batch), news) for batch in batches]
    documents = [list(map(Document, batch)) for batch in batches]
    counts = Counter(word for batch in tokens for word in batch.words if len(word) > 1)
    rare = [word for word, count in counts.items() if count <= 2 and word.isalpha()]
    few, many = (Matcher([Topic(word, [word]) for word in rare[:size]]) for size in (10, 1000))
    jobs: dict[str, Callable[[int], object]] = {
        "language": lambda n: languages(batches[n]),
        "holders": lambda n: finder.find(batches[n], tokens[n], tongues[n], kinds[n]),
        "10 topics": lambda n: few.match(documents[n]),
        "1,000 topics": lambda n: many.match(documents[n]),
    }
    return "  ".join(f"{name} {microseconds(job, len(texts)):.1f}" for name, job in jobs.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, finder = parser.parse_args().data, HolderFinder.load()
    news = list(read_rows(data / "holders/en/news.test.jsonl.gz"))
    print("English news, held out:", accuracy(finder, english_rows(read_articles(data)[1])))
    print("English news, test:", accuracy(finder, english_rows(news)))
    print("Chinese, tuning half:", accuracy(finder, chinese_rows(held_out=False)))
    print("Chinese, held-out half:", accuracy(finder, chinese_rows(held_out=True)))
    print("Microseconds of CPU a text")
    for name in ("stars/en/amazon_mixed", "stars/zh/restaurants_hant", "holders/en/news"):
        texts = [row["text"] for row in read_rows(data / f"{name}.test.jsonl.gz")][:5000]
        times = speed(finder, texts, name.endswith("news"))
        print(f"  {name} ({sum(map(len, texts)) // len(texts)} characters):", times)


if __name__ == "__main__":
    main()
