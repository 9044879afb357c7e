"""Trains the fast network on stars, polarity and targets together."""

from collections.abc import Mapping

import numpy as np
import torch

from windvane.models.fast.inputs import BLANK, FLAGS
from windvane.models.scoring.places import Place
from windvane.models.text.tokens import owners
from windvane.models.text.words import Floats, Kind
from windvane.models.training.corpora import is_news
from windvane.models.training.device import ON_GPU, tensor
from windvane.models.training.lessons import Lesson, balancing_weights
from windvane.models.training.losses import loss_of
from windvane.models.training.optimiser import Optimiser
from windvane.models.training.recipe import Recipe
from windvane.models.training.sequences import sights
from windvane.models.training.torch_network import TorchNetwork
from windvane.models.training.tuning import LossLog
from windvane.models.training.word_table import WordTable

_RATE = 3.5e-3
_STEP_TOKENS = 64_000 if ON_GPU else 12_000
_WARM_UP_STEPS = 60
_WORD_DROPOUT = 0.02
_LISTED_WORD_COST = 0.3
_UNKNOWN = {"en": Kind.LETTER, "zh": Kind.HAN}
_WORD_RATES = {"en": 0.3, "zh": 1.3}
"""How fast words leave their pretrained vectors. Too fast, and small corpora are memorised."""
_PASSES = {
    "stars": 8,
    "polarity/shopping": 8,
    "polarity": 24,
    "targets": 10,
    "derived": 9,
    "aspects": 2.5,
    "spliced/polarity": 9,
    "posts": 9,
    "paragraphs": 1.5,
}
_OTHER_PASSES = 4
_LARGE_TOKENS = 2_000_000
"""A larger set is passed over less often."""
_NEWS_SHARE = 0.15
"""News has the careful reader, so the little room in this network goes first to reviews."""
_OF_NEWS = ("running", "spliced/running", "paragraphs")
_USUAL_TOKENS, _LENGTH_POWER = 20, 0.5
"""A whole review weighs more than a sentence."""


def fit(
    lessons: Mapping[str, Lesson], table: WordTable, language: str, recipe: Recipe
) -> TorchNetwork:
    network, chance = TorchNetwork(table), np.random.default_rng(recipe.seed)
    costs = tensor(np.where(table.listed, _LISTED_WORD_COST, 1))
    course = Lesson.joined(list(lessons.values()))
    passes, weights = map(np.concatenate, zip(*map(_dose, lessons, lessons.values()), strict=True))
    order = sights(recipe.effort**0.5 * passes, chance)
    steps = np.array_split(order, np.diff(course.inputs.bounds)[order].sum() // _STEP_TOKENS + 1)
    optimiser = Optimiser(network, _RATE, _WORD_RATES[language])
    log = LossLog(len(steps), recipe.progress)
    torch.set_flush_denormal(True)  # subnormal gradients are slow
    for step, readings in enumerate(steps, 1):
        done, lesson = step / len(steps), course.take(readings)
        _hide_words(lesson, 1 + _UNKNOWN[language], chance)
        loss = loss_of(network(lesson.inputs), lesson, costs, done > 0.7)
        loss = (loss * tensor(weights[readings])).mean()
        torch.autograd.backward(loss)
        optimiser.step(min(step / _WARM_UP_STEPS, 1, 1.4 * (1 - done) + 0.01))
        log.add(step, loss)
    torch.set_flush_denormal(False)
    return network


def _hide_words(lesson: Lesson, unknown: int, chance: np.random.Generator) -> None:
    """Hides some words, and some targets' names, so that neither is leant on too much.

    A text with an exact score can spare no word.
    """
    inputs, readings = lesson.inputs, owners(lesson.inputs.bounds)
    mentions = inputs.styles >> FLAGS == Place.MENTION
    luck = chance.random(len(lesson.scores))
    inputs.subjects[(np.bincount(readings, mentions) > 0) & (luck < 0.4)] = BLANK
    dropped = (chance.random(len(readings)) < _WORD_DROPOUT) & np.isnan(lesson.scores)[readings]
    inputs.rows[dropped | (mentions & (luck < 0.15)[readings])] = unknown


def _dose(name: str, lesson: Lesson) -> tuple[Floats, Floats]:
    """How often each reading is seen, and its weight.

    A set's classes are evened out, half by drawing the rare ones more often and half by weight.
    """
    chances = lesson.ratings if lesson.ratings.any() else lesson.polarities
    rarity = np.sqrt(balancing_weights(chances.argmax(axis=1)).clip(max=9))
    passes = next((n for start, n in _PASSES.items() if name.startswith(start)), _OTHER_PASSES)
    passes *= min(1, _LARGE_TOKENS / len(lesson.inputs.rows)) ** 0.35
    passes *= _NEWS_SHARE if is_news(name) or name in _OF_NEWS else 1
    sizes = (np.diff(lesson.inputs.bounds) / _USUAL_TOKENS).clip(1) ** _LENGTH_POWER
    return passes * rarity / rarity.mean(), sizes * rarity * rarity.mean()
