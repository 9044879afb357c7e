"""Sentences of running news, model-labelled toward a name in each.

Public sets pick sentences that hold opinion. In running news most hold none, and the one who is
named is often only speaking. A file of labels holds no text: a line has the CRC-32 of a text of
the data folder, where the sentence and the name stand in it, the label, and perhaps these marks:
`speaker`, and `good` or `bad` for a neutral fact, such as a price or a score, that is such news.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, cast

from windvane.models.analysis import Polarity
from windvane.models.training.corpora import read_rows
from windvane.models.training.examples import Example

_SOURCES = {
    "en": ["holders/en/news", "targets/en/news_articles"],
    "zh": [
        f"targets/zh/{name}"
        for name in ("news_entities", "finance_entities", "finance_negative", "open_targets")
    ],
}


class Labelled(NamedTuple):
    text: str
    start: int
    end: int
    target: str
    label: Polarity
    marks: list[str]

    def example(self) -> Example:
        news = next((f"{mark} news" for mark in self.marks if mark != "speaker"), None)
        sentence = self.text[self.start : self.end]
        return Example(sentence, target=self.target, label=self.label, finer=news)


def read_running(data: Path, language: str) -> list[Labelled]:
    sources = [data / f"{name}.train.jsonl.gz" for name in _SOURCES[language]]
    return read_labelled(Path(__file__).with_name(f"running-{language}.tsv"), sources)


def read_labelled(labels: Path, sources: Iterable[Path]) -> list[Labelled]:
    """A label whose text is in none of the sources is left out."""
    rows = (row for path in sources if path.exists() for row in read_rows(path))
    texts = {f"{zlib.crc32(row['text'].encode()):08x}": row["text"] for row in rows}
    found = []
    for line in labels.read_text(encoding="utf-8").splitlines():
        checksum, start, end, first, stop, label, *marks = line.split("\t")
        if text := texts.get(checksum):
            target = text[int(first) : int(stop)]
            found.append(Labelled(text, int(start), int(end), target, cast(Polarity, label), marks))
    return found
