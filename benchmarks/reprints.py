"""How often copies are grouped as reprints, how often different texts are, and what it costs.

python benchmarks/reprints.py --data FOLDER

Exits with 1 if a target is missed: under 0.1% of different texts merged at every share of
boilerplate, and 99% of copies found that differ in case, script, byline or link.
"""

import argparse
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

import opencc

from windvane.models.document import Document, Kind
from windvane.models.text.fold import fold
from windvane.monitor.counting.reprints import group_numbers
from windvane.monitor.counting.stories import joined
from windvane.streams.sources import Options, Row, read_rows

SETS: dict[str, tuple[str, Kind]] = {
    "English reviews": ("stars/en/amazon_mixed", "review"),
    "Chinese reviews": ("stars/zh/games", "review"),
    "Tweets": ("polarity/en/tweets", "review"),
    "English news": ("holders/en/news", "news"),
    "Chinese news": ("targets/zh/news_entities", "news"),
}
NOTICE = {
    "en": "I received this product at a discount in exchange for my honest and unbiased review. "
    "Statements about the future involve risks, and results may differ from those described. "
    "The company accepts no liability for any loss that a reader or his or her agent may suffer. ",
    "zh": "郑重声明：以下内容仅代表个人观点，与平台及商家无关，未收取任何费用，仅供各位参考。"
    "本公司及其他关联方不对内容的准确性作出保证，据此操作，风险自担。",
}
SHARES = (0.25, 0.5, 0.75, 0.9, 0.99)
MOST_MERGED, LEAST_FOUND = 0.001, 0.99
Edit = Callable[[str], str]


def read_texts(path: Path, most: int) -> list[str]:
    rows = islice(read_rows(path, Options()), most)
    return list(dict.fromkeys(row.values["text"] for row in rows if isinstance(row, Row)))


def groups_of(texts: Iterable[str], kind: Kind) -> list[int]:
    documents = [Document(text, kind=kind) for text in texts]
    groups = group_numbers(documents)
    return joined(documents, groups)[0] if kind == "news" else groups


def copies(language: str) -> dict[str, Edit]:
    """Changes that leave a text a copy."""
    byline = {
        "en": "By Mei Larsen\n{} (Source: Harbour Post)",
        "zh": "来源：港湾日报\n{}（责任编辑：王大明）",
    }
    sign_off = {"en": "{} Shared from the Harbour app", "zh": "{} 分享自港湾客户端"}
    return {
        "case and spacing": lambda text: text.upper().replace(" ", "  "),
        "script": opencc.OpenCC("s2t").convert,
        "RT and a link": "RT @mei: {} https://example.com/a1".format,
        "a byline": byline[language].format,
        "a sign-off": sign_off[language].format,
    }


def edits(language: str, pool: list[str], rng: random.Random) -> dict[str, Edit]:
    """What an editor may do to a syndicated story."""
    word = re.compile(r"\w+" if language == "en" else r"\w\w?")
    vocabulary = word.findall(" ".join(pool[:200]))
    remark = "Just my two cents." if language == "en" else "大家怎么看？"

    def change_a_word(text: str) -> str:
        old = rng.choice(list(word.finditer(text)))
        return f"{text[: old.start()]}{rng.choice(vocabulary)}{text[old.end() :]}"

    def trim(text: str, share: float) -> str:
        words = list(word.finditer(text))
        return text[: words[-1 - max(1, round(len(words) * share))].end()] + "…"

    return {
        "no punctuation": lambda text: re.sub("[,.!?，。！？]", " ", text),
        "a short sentence before": lambda text: f"{remark} {text}",
        "a short sentence after": lambda text: f"{text}\n{remark}",
        "last 3% cut": lambda text: trim(text, 0.03),
        "last 10% cut": lambda text: trim(text, 0.1),
        "last 25% cut": lambda text: trim(text, 0.25),
        "a word changed": change_a_word,
    }


def under_notices(texts: list[str], notice: str, share: float) -> Iterator[list[str]]:
    """The texts' openings before, within and after a notice that is that share of the whole."""
    own = {letters(text[:50]): text[:50] for text in texts[:2000]}.values()
    clauses = (f"{number}. {notice}" for number in count(1))
    shared = "".join(islice(chain.from_iterable(clauses), round(50 * share / (1 - share))))
    for at in (0, len(shared) // 2, len(shared)):
        yield [f"{shared[:at]}\n{part}\n{shared[at:]}" for part in own]


def letters(text: str) -> str:
    """Texts that agree in these are not different."""
    return re.sub(r"^(?:rt )?@\w+:?|(?:http|www\.)\S*|[\W_]", "", fold(text))


def merged(texts: list[str], kind: Kind) -> int:
    groups = list(filter(None, groups_of(texts, kind)))
    return len(groups) - len(set(groups))


def measure(name: str, texts: list[str], kind: Kind) -> bool:
    language = "zh" if "Chinese" in name else "en"
    started = time.process_time()
    groups = groups_of(texts, kind)
    cost = (time.process_time() - started) / len(texts) * 1e6
    print(f"{name}: {sum(map(len, texts)) // len(texts)} characters, {cost:.1f} µs a text")

    met = True
    keyed = [text for text, group in zip(texts, groups, strict=True) if group][:2000]
    promised = copies(language)
    for label, edit in (promised | edits(language, texts, random.Random(0))).items():
        both = groups_of(chain(keyed, map(edit, keyed)), kind)
        found = sum(map(int.__eq__, both, both[len(keyed) :])) / len(keyed)
        met &= found >= LEAST_FOUND or label not in promised
        print(f"  found:  {label:26} {found:.1%}")

    trials = {"as they are": [list({letters(text): text for text in texts}.values())]}
    trials |= {
        f"{s:.0%} boilerplate": list(under_notices(texts, NOTICE[language], s)) for s in SHARES
    }
    for label, layouts in trials.items():
        wrong = max(merged(layout, kind) for layout in layouts)
        met &= wrong / len(layouts[0]) < MOST_MERGED
        print(f"  merged: {label:26} {wrong} of {len(layouts[0]):,}")
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    groups_of(["warm up " * 20], "review")
    met = [
        measure(name, read_texts(data / f"{path}.train.jsonl.gz", 30_000), kind)
        for name, (path, kind) in SETS.items()
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
