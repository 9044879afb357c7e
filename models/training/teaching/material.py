"""All that a teacher learns from, and the texts from which its questions are made."""

from pathlib import Path
from typing import NamedTuple

from windvane.models.errors import InputError
from windvane.models.training.corpora import Corpora, is_held_out, read_corpora, read_rows
from windvane.models.training.examples import Example
from windvane.models.training.recipe import Recipe
from windvane.models.training.teaching.labelled import read_running

RUNNING = "running"
"""The corpus of model-labelled sentences of news."""
HELD_OUT_ONE_IN = 16

_VALIDATED_ONE_IN = 4
_ARTICLES = "targets/news_articles"
"""Its labels are of whole articles, which no reader takes in at once."""
_LEAST_STARRED = 500
_PROSE = {"en": "holders/en/news", "zh": "subjectivity/zh/encyclopedia"}


class Material(NamedTuple):
    train: Corpora
    held_out: Corpora
    """To fit the stars' blend, to set thresholds, and to report on."""
    prose: list[str]
    """Long texts without labels."""
    one_in: int
    """See `is_held_out`."""


def read_material(recipe: Recipe, language: str) -> Material:
    corpora = read_corpora(recipe.data, language) | _intents(recipe.data, language)
    if sum(bool(row.stars) for rows in corpora.values() for row in rows) < _LEAST_STARRED:
        raise InputError(f"{recipe.data / 'stars' / language} needs {_LEAST_STARRED} rows or more")
    corpora[RUNNING] = [row.example() for row in read_running(recipe.data, language)]
    prose = [example.text for example in corpora.pop(_ARTICLES, [])]
    prose += [row["text"] for row in read_rows(recipe.data / f"{_PROSE[language]}.train.jsonl.gz")]
    one_in = _VALIDATED_ONE_IN if recipe.validate else HELD_OUT_ONE_IN
    train, held_out = (
        {
            name: chosen
            for name, rows in corpora.items()
            if (chosen := [row for row in rows if is_held_out(row, one_in) == side])
        }
        for side in (False, True)
    )
    return Material(train, held_out, prose, one_in)


def _intents(data: Path, language: str) -> Corpora:
    return {
        f"intents/{path.name.partition('.')[0]}": [
            Example(row["text"], finer=row["intent"]) for row in read_rows(path)
        ]
        for path in sorted((data / "intents" / language).glob("*.train.jsonl.gz"))
    }
