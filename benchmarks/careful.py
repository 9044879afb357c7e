"""Measures the careful reader: its evidence, whether its words decide, its speed and its memory.

    python benchmarks/careful.py --data FOLDER [evidence] [words] [speed] [memory] [bert]

The folder is laid out as in docs/models.md. `bert` needs the `train` extra, and downloads a model.
"""

import argparse
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from windvane.models.analyser import Analyser
from windvane.models.analysis import Evidence
from windvane.models.arrays import LANGUAGES
from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic
from windvane.models.training.corpora import is_held_out, read_rows
from windvane.models.training.teaching.labelled import Labelled, read_labelled, read_running
from windvane.models.training.teaching.material import HELD_OUT_ONE_IN

SIDES = {"supportive": "positive", "non-supportive": "negative"}
TOPICS = {
    "a general list": """Apple, Google, Facebook, Amazon, Boeing, China, Russia, Mexico, Israel,
        Obama, Congress, Supreme Court, FBI, police, immigration, economy, taxes, health care,
        Wall Street, climate""",
    "the articles' own leading names": """Trump, Clinton, Sanders, Cruz, Rubio, Obama, Kasich, Bush,
        Carson, Christie, Ryan, Pence, Romney, Biden, Warren, Congress, FBI, ISIS, CNN, Fox""",
}
BERT = "google-bert/bert-base-uncased"


def labelled(data: Path, language: str) -> list[Labelled]:
    """Model-labelled sentences. The English helped to set the bars; the Chinese are test rows."""
    if language == "en":
        return [
            row for row in read_running(data, "en") if is_held_out(row.example(), HELD_OUT_ONE_IN)
        ]
    source = data / "targets/zh/news_entities.test.jsonl.gz"
    return read_labelled(Path(__file__).with_name("evidence_zh.tsv"), [source])


def shown(analyser: Analyser, text: str, target: str) -> list[Evidence]:
    documents, matcher = [Document(text, kind="news")], Matcher([Topic(target, [target])])
    [analysis] = analyser.analyse(documents, matcher)
    return [passage for opinion in analysis.opinions for passage in opinion.evidence]


def evidence(analyser: Analyser, data: Path) -> None:
    """Each sentence is met within its whole text, under a topic that its name leads to."""
    for language in LANGUAGES:
        rows, sides = labelled(data, language), {}
        for text, target in {(row.text, row.target) for row in rows}:
            for passage in shown(analyser, text, target):
                sides[text, target, passage.start] = SIDES[passage.stance]
        found = [(row, sides.get((row.text, row.target, row.start), "neutral")) for row in rows]
        right = sum(row.label == side != "neutral" for row, side in found)
        spoken = [(row.label, side) for row, side in found if "speaker" in row.marks]
        own = [side != "neutral" for label, side in spoken if label == "neutral"]
        print(
            f"{language}, {len(rows)} sentences:"
            f" precision {right / sum(side != 'neutral' for _, side in found):.2f},"
            f" recall {right / sum(row.label != 'neutral' for row in rows):.2f},"
            f" the topic's own neutral sentences shown {sum(own)} of {len(own)}"
        )


def words(analyser: Analyser, data: Path) -> None:
    """How often the verdict goes when the two strongest words are cut, or two other words."""
    chance = random.Random(0)
    for language in LANGUAGES:
        counts: Counter[str] = Counter()
        for row in labelled(data, language):
            text = row.text[row.start : row.end]
            for passage in shown(analyser, text, row.target)[:1] if row.label != "neutral" else ():
                strongest = sorted(passage.words, key=lambda word: -abs(word.score))[:2]
                spans = [(word.start, word.end) for word in strongest]
                name, lit = text.index(row.target), [(w.start, w.end) for w in passage.words]
                others = _other_spans(text, [*lit, (name, name + len(row.target))])
                cuts = {"strongest": spans, "other": chance.sample(others, min(len(others), 2))}
                counts["passages"] += 1
                for kind, cut in cuts.items():
                    left = "".join(
                        c for n, c in enumerate(text) if not any(a <= n < b for a, b in cut)
                    )
                    stances = [one.stance for one in shown(analyser, left, row.target)]
                    counts[kind] += passage.stance not in stances
        print(f"{language}: verdicts lost", dict(counts))


def _other_spans(text: str, taken: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    from windvane.models.text.grammar import Grammar
    from windvane.models.text.tokens import tokenise

    tokens = tokenise([text])
    scorable = Grammar(tokens).scorable
    spans = zip(tokens.starts[scorable].tolist(), tokens.ends[scorable].tolist(), strict=True)
    return [(a, b) for a, b in spans if not any(a < end and start < b for start, end in taken)]


def a_second(count: int, work: Callable[[], object]) -> str:
    began = time.process_time()
    work()
    return f"{count / (time.process_time() - began):,.1f} a second of CPU"


def passages(data: Path) -> list[Document]:
    """Sentences of news, each after enough plain text to make it a passage of an article."""
    rows = labelled(data, "en")[:200]
    return [Document(row.text[row.start : row.end], target=row.target, kind="news") for row in rows]


def speed(analyser: Analyser, data: Path) -> None:
    filler, nothing = "It rained. " * 40, Matcher([])
    excerpts = [replace(one, text=f"{filler}\n\n{one.text}") for one in passages(data)]
    analyser.analyse(excerpts[:2], nothing)
    print("passages:", a_second(len(excerpts), lambda: analyser.analyse(excerpts, nothing)))
    rows = read_rows(data / "holders/en/news.test.jsonl.gz")
    articles = [Document(row["text"], kind="news") for row in rows]
    for name, listed in TOPICS.items():
        matcher = Matcher([Topic(word.strip(), [word.strip()]) for word in listed.split(",")])
        mentions = sum(len(m.spans) for found in matcher.match(articles) for m in found)
        rate = a_second(len(articles), lambda m=matcher: analyser.analyse(articles, m))
        print(f"articles under {name}, {mentions / len(articles):.0f} mentions each:", rate)
    for name in ("en/amazon_mixed", "zh/restaurants_hant"):
        reviews = [Document(row["text"]) for row in read_rows(data / f"stars/{name}.test.jsonl.gz")]
        analyser.analyse(reviews, nothing)
        print(f"{name}:", a_second(len(reviews), lambda r=reviews: analyser.analyse(r, nothing)))


def memory(analyser: Analyser, data: Path) -> None:
    """Run it by itself: the peak is of the whole process."""
    for kind in ("review", "news"):
        for name in ("en/news_people", "zh/news_entities"):
            rows = list(read_rows(data / f"targets/{name}.test.jsonl.gz"))[:100]
            documents = [Document(row["text"], target=row["target"], kind=kind) for row in rows]
            analyser.analyse(documents, Matcher([]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"after {kind}: {peak} MB; ONNX Runtime loaded: {'onnxruntime' in sys.modules}")


def bert(_: Analyser, data: Path) -> None:
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    classify = pipeline("text-classification", BERT, device="cpu")
    texts = [document.text for document in passages(data)][::4]
    classify(texts[:2])
    print("BERT-base passages:", a_second(len(texts), lambda: classify(texts)))


def main() -> None:
    parts = {part.__name__: part for part in (evidence, words, speed, memory, bert)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["evidence", "words", "speed"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--reader", default="auto")
    arguments = parser.parse_args()
    analyser = Analyser.load(arguments.model, reader=arguments.reader)
    for name in arguments.parts:
        parts[name](analyser, arguments.data)


if __name__ == "__main__":
    main()
