"""Reads the training files of a data folder. Test files are never opened here."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from windvane.models.analysis import Polarity
from windvane.models.errors import InputError
from windvane.models.text.fold import fold
from windvane.models.training.examples import Example

Corpora = dict[str, list[Example]]
"""By a name such as `stars/hotels`."""

TASKS = ("stars", "polarity", "targets")

_NEWS = re.compile(
    r"(?<![a-z])(news|finance|editorials|stances?|open_targets|entity_tweets)(?![a-z])"
)
_SPLIT_CLITIC = re.compile(r" (?=n't\b|'(?:s|ve|re|ll|d|m)\b)")
_FILM_NAMES = re.compile(  # in two_films, the cast gives the rating away
    "何以笙箫默|何以琛|何以|赵默笙|默笙|黄晓明|晓明|黄教主|教主|杨幂|大幂幂|黄子韬|钟汉良|唐嫣|顾漫"
    "|佟大为|谢依霖|angelababy|baby|钢铁侠"
    "|小?罗伯特·?唐尼|唐尼|萝卜|漫威|小辣椒|托尼|复联|iron ?man|marvel",
    re.IGNORECASE,
)


class _Row(msgspec.Struct, kw_only=True):
    text: str
    title: str | None = None


class _Starred(_Row):
    stars: Annotated[int, msgspec.Meta(ge=1, le=5)] | Annotated[float, msgspec.Meta(ge=1, le=5)]


class _Labelled(_Row):
    label: Polarity


class _Targeted(_Labelled):
    target: str


_ROWS = dict(zip(TASKS, (_Starred, _Labelled, _Targeted), strict=True))


def is_news(name: str) -> bool:
    """Whether a set, by its name, is of news or of stance on people and causes."""
    return "stars/" not in name and bool(_NEWS.search(name))


def has_neutral(corpus: Sequence[Example]) -> bool:
    return any(example.label == "neutral" for example in corpus)


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(existing(path)) as lines:
        yield from map(msgspec.json.decode, lines)


def existing(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is missing: docs/models.md says how to lay out the data folder")
    return path


def read_corpora(data: Path, language: str) -> Corpora:
    """Every `TASK/LANGUAGE/NAME.train.jsonl.gz`, so a new file needs no change here."""
    corpora = {}
    for task in TASKS:
        for path in sorted((data / task / language).glob("*.train.jsonl.gz")):
            name = path.name.partition(".")[0]
            rows = (row for row in read_rows(path) if not _is_unlabelled(row, name))
            corpora[f"{task}/{name}"] = [_example(_checked(row, task, path), name) for row in rows]
    if not any(name.startswith("stars/") for name in corpora):
        raise InputError(f"{data / 'stars' / language} holds no *.train.jsonl.gz file")
    return corpora


def _is_unlabelled(row: dict[str, Any], name: str) -> bool:
    """There, "none" says only that one other party has no opinion of the target."""
    return name == "news_directed" and row.get("role") == "none"


def _checked(row: dict[str, Any], task: str, path: Path) -> dict[str, Any]:
    """With only the fields of its task."""
    try:
        return msgspec.structs.asdict(msgspec.convert(row, _ROWS[task]))
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}, in {str(row)[:200]}") from None


def _example(row: dict[str, Any], name: str) -> Example:
    text = _SPLIT_CLITIC.sub("", row["text"])  # some sets come tokenised: "do n't"
    if name == "two_films":
        text = _FILM_NAMES.sub("他", text)
    return Example(text, row.get("title"), row.get("target"), row.get("stars"), row.get("label"))


def is_held_out(example: Example, one_in: int) -> bool:
    """Decided by the text, so that a text with several targets falls on one side."""
    return zlib.crc32(example.text.encode()) % one_in == 0


def read_lexicons(data: Path, language: str) -> list[dict[str, float]]:
    """The public word lists of a language, folded, with scores from -1 to 1."""

    def lines(name: str) -> list[list[str]]:
        text = existing(data / "lexicons" / name).read_text(encoding="utf-8-sig")
        return [fold(line).strip().split("\t") for line in text.splitlines() if line.strip()]

    if language == "en":
        return [
            {word: float(score) / 4 for word, score, *_ in lines("vader.tsv")},
            {word: 0.5 if label == "positive" else -0.5 for word, label in lines("hu_liu.tsv")},
        ]
    positive = {word for word, *_ in lines("ntusd_positive.txt")}
    negative = {word for word, *_ in lines("ntusd_negative.txt")}
    return [{word: 0.5 if word in positive else -0.5 for word in sorted(positive ^ negative)}]
