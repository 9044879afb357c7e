"""Labelled files, as `windvane train` and `windvane evaluate` read them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from windvane.cli.notes import name_of, say
from windvane.models.analysis import Polarity
from windvane.models.document import Document, Kind
from windvane.models.errors import InputError
from windvane.models.text.word_lists import read_score
from windvane.models.training.examples import Example
from windvane.reading import reading_options
from windvane.streams.sources import Refusal, read_rows
from windvane.streams.sources.records import quote
from windvane.streams.sources.rows.columns import no_column, plain, read_mapping
from windvane.streams.sources.rows.layout import layout_of, to_document
from windvane.streams.sources.rows.paths import follow
from windvane.streams.sources.rows.ratings import read_stars

T = TypeVar("T")

_NUMBER = r"-?\d+(?:[.,]\d+)?"
_LABEL_COLUMNS = ("label", "polarity", "sentiment", "stance", "标签", "標籤", "情感")
_SPELLINGS: dict[Polarity, str] = {
    "positive": "positive pos supportive favor 正面 正向 积极 積極 好评 好評",
    "negative": "negative neg non-supportive against 负面 負面 负向 負向 消极 消極 差评 差評",
    "neutral": "neutral neu 中性 中立 中评 中評",
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words.split()}
_UNREAD = dict.fromkeys({*Document.__struct_fields__} - {"text", "title", "target"}, "")
"""Fields whose faults do not matter to training. The rating and the kind are read apart."""


@dataclass(frozen=True)
class Scale:
    """The worst and the best rating of a file.

    >>> [Scale.parse("0-100").stars(rating) for rating in (75, "75/100", "75%", "75分")]
    [4.0, 4.0, 4.0, 4.0]
    """

    low: float = 1
    high: float = 5

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(rf"\s*({_NUMBER})\s*(?:-|–|\.\.|:|to)\s*({_NUMBER})\s*", text)
        low, high = map(read_score, found.groups() if found else ("", ""))
        if low is None or high is None or low >= high:
            raise InputError(f"--scale takes the worst and best rating, as in 1-10, not {text!r}")
        return cls(low, high)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def star(self) -> float:
        """The size of one star on this scale."""
        return (self.high - self.low) / 4

    def stars(self, value: object) -> float:
        """A rating on this scale, from 1 to 5."""
        best = re.escape(f"{self.high:g}")
        units = rf"(?:/|out of) ?{best}|points?|stars?|分|星" + ("|%" if self.high == 100 else "")
        text = re.sub(rf"(?<=\d) ?(?:{units})$", "", str(value).strip())
        if (rating := read_score(text)) is not None:
            if self.low <= rating <= self.high:
                return 1 + (rating - self.low) / self.star
            raise InputError(
                f"the rating {text[:20]} is off the scale of {self}; "
                "name the file's own, as in --scale 1-10"
            )
        try:
            stars = read_stars(text) if self == Scale() else None  # "四星", "★★★★☆"
        except InputError:
            stars = None
        if stars is None:
            raise InputError(f"the rating {quote(value)} is not a number from {self}")
        return stars

    def ratings(self) -> list[str]:
        """Each whole rating, or eleven marks along a longer scale."""
        steps = min(max(round(self.high - self.low), 1), 10)
        return [
            f"{self.low + step * (self.high - self.low) / steps:g}" for step in range(steps + 1)
        ]


class LabelledFiles:
    """A row that cannot be used ends the run with its line and cause, unless `skip_bad_rows`."""

    def __init__(
        self, mapping: list[str] | None, encoding: str | None, skip_bad_rows: bool
    ) -> None:
        columns = read_mapping(mapping or [])
        self._mapped_label = columns.pop("label", None)
        self._options = replace(reading_options(encoding=encoding), mapping=columns)
        self._text_only = replace(self._options, mapping=columns | _UNREAD)
        self._skip_bad_rows = skip_bad_rows

    def examples(self, path: Path, scale: Scale) -> list[Example]:
        """Rows with a rating, a polarity or both, of at least two classes."""
        rows = dict(self._read(path, lambda values: self._example(values, scale)))
        examples = list(rows.values())
        ratings = {example.stars for example in examples if example.stars}
        labels = {example.label for example in examples} - {None}
        if len(ratings) == 1:
            rating = scale.low + (ratings.pop() - 1) * scale.star
            raise _one_class(path, list(rows), f"rating {rating:g}")
        if not ratings and len(labels) == 1:
            raise _one_class(path, list(rows), f"label {labels.pop()}")
        return examples

    def holds_subjectivity(self, path: Path) -> bool:
        """Whether the first row is labelled `subjective` or `objective`."""
        first = next(read_rows(path, self._options), None) if path.is_file() else None
        if first is None or isinstance(first, Refusal):
            return False
        return str(self._label(first.values)).lower() in ("subjective", "objective")

    def subjectivity(self, path: Path) -> tuple[list[str], list[str]]:
        """The subjective sentences, and the objective ones."""
        rows = dict(self._read(path, self._sentence))
        subjective = [text for text, label in rows.values() if label == "subjective"]
        objective = [text for text, label in rows.values() if label == "objective"]
        if not (subjective and objective):
            only = "subjective" if subjective else "objective"
            raise _one_class(path, list(rows), f"label {only}")
        return subjective, objective

    def _read(self, path: Path, read: Callable[[dict[str, Any]], T]) -> Iterator[tuple[int, T]]:
        name, count = name_of(path), 0
        rows = read_rows(path, self._options, name=name, tell=lambda note: say(f"{name}: {note}"))
        for row in rows:
            try:
                if isinstance(row, Refusal):
                    raise InputError(row.reason)
                yield row.line, read(row.values)
                count += 1
            except InputError as error:
                if not self._skip_bad_rows:
                    raise InputError(f"{name}, row {row.line}: {error}") from None
                say(f"{name}, row {row.line}: skipped: {error}")
        if not count:
            raise InputError(f"{name} holds no labelled rows")

    def _example(self, values: dict[str, Any], scale: Scale) -> Example:
        document = to_document(values, self._text_only)
        columns = layout_of(tuple(values), self._options).mapping
        column = columns.get("stars")
        rating, label = _given(values, column), self._label(values)
        if rating is None and label is None:
            if column in values or self._label_column(values) in values:
                raise InputError("the rating or label is blank; --skip-bad-rows leaves it out")
            raise InputError(f"{no_column('stars', values)}, or --map label=COLUMN for polarities")
        polarity = _LABELS.get(str(label).lower())
        if rating is None and polarity is None:
            raise InputError(
                f"the label {quote(label)} is not positive, negative or neutral; for numbers, "
                f"name the column and scale, as in --map stars={self._label_column(values)} "
                "--scale 0-1"
            )
        stars = None if rating is None else scale.stars(rating)
        is_news = str(_given(values, columns.get("kind"))).lower() == "news"
        kind: Kind = "news" if is_news else "review"
        return Example(document.text, document.title, document.target, stars, polarity, kind)

    def _sentence(self, values: dict[str, Any]) -> tuple[str, str]:
        label = self._label(values)
        if str(label).lower() not in ("subjective", "objective"):
            raise InputError(f"the label {quote(label)} is not subjective or objective")
        return to_document(values, self._text_only).text, str(label).lower()

    def _label(self, values: dict[str, Any]) -> object:
        return _given(values, self._label_column(values))

    def _label_column(self, values: dict[str, Any]) -> str | None:
        columns = {plain(column): column for column in values}
        if (wanted := self._mapped_label) is not None:
            return columns.get(plain(wanted), wanted) if wanted else None
        return next((columns[name] for name in _LABEL_COLUMNS if name in columns), None)


def _given(values: dict[str, Any], column: str | None) -> object:
    value = follow(values, column) if column else None
    return value.strip() or None if isinstance(value, str) else value


def _one_class(path: Path, lines: list[int], what: str) -> InputError:
    return InputError(
        f"{name_of(path)}, rows {lines[0]} to {lines[-1]}: one class only, the {what}; "
        "at least two are needed"
    )
