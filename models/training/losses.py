"""What the network is trained to lessen."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from windvane.models.fast.inputs import FLAGS, Inputs
from windvane.models.fast.verdict import MIN_WORD_SCORE, NEUTRAL_BAND
from windvane.models.scoring.places import Place
from windvane.models.text.words import Flags
from windvane.models.training.device import tensor
from windvane.models.training.examples import RATINGS
from windvane.models.training.lessons import Lesson
from windvane.models.training.torch_network import Reading, run_sums

_SPARSITY = 0.012
_POLARITY_WEIGHT, _GUESS_WEIGHT = 1.9, 1.5
_POLAR_SLOPE, _MAX_LOG_SURENESS = 4.0, 1.2
_NEUTRAL_FALL = 2.5
"""How fast neutral loses its odds as a sum leaves 0. Without it, a text that is plainly either
praise or blame would be safest called neutral."""
_USUAL_CLAUSES = 4
_STAR_EDGES = np.array([-1e4, -3.0, -0.9, 0.9, 3.0, 1e4])
_STAR_POLARITIES = np.array(
    [[1, 0, 0], [0.85, 0.1, 0.05], [0.3, 0.4, 0.3], [0.03, 0.07, 0.9], [0, 0, 1]]
)


def loss_of(reading: Reading, lesson: Lesson, costs: Tensor, drop_weak_words: bool) -> Tensor:
    """For each reading. Every label is learnt through the sum of the words' scores."""
    inputs, scores = lesson.inputs, reading.scores
    spent = (scores.abs() + 0.02).sqrt() * costs[tensor(inputs.rows)]
    sparsity = _SPARSITY * run_sums(spent, inputs.bounds) / reading.clauses.sqrt()
    if drop_weak_words:  # as scoring will; the gradient still reaches them
        scores = scores - (scores * (scores.abs() < MIN_WORD_SCORE)).detach()
    totals = run_sums(scores, inputs.bounds)
    polarities = polarity_logits(reading, totals).log_softmax(1)
    stars = reading.star_logits.softmax(1) @ tensor(RATINGS).float()

    rated, scored = lesson.ratings.sum(axis=1) > 0, tensor(~np.isnan(lesson.scores))
    signed, of_no_topic = lesson.polarities.sum(axis=1) > 0, _of_no_topic(inputs)
    ratings = tensor(lesson.ratings)
    of_stars = (
        0.5 * functional.cross_entropy(reading.star_logits, ratings, reduction="none")
        + 0.7 * (stars - tensor(np.nan_to_num(lesson.stars))) ** 2
    )
    of_sums = 0.3 * (_ordinal(4 * totals / reading.clauses.sqrt()) * ratings).sum(1)
    of_sums -= 0.2 * (polarities * tensor(lesson.ratings @ _STAR_POLARITIES)).sum(1)
    of_signs = -_POLARITY_WEIGHT * (tensor(lesson.polarities) * polarities).sum(1)
    of_signs -= _GUESS_WEIGHT * (tensor(lesson.polarities) * reading.guesses.log_softmax(1)).sum(1)
    nudge = 0.15 * (stars - 3 - 1.5 * tensor(np.nan_to_num(lesson.signs))) ** 2
    of_signs += nudge * tensor(signed & ~rated & of_no_topic)
    score = tensor(np.nan_to_num(lesson.scores))
    side = (score.sign() * (score.abs() > NEUTRAL_BAND)).long()
    of_scores = (
        2 * functional.smooth_l1_loss(totals, score, reduction="none", beta=0.3)
        + 0.5 * functional.nll_loss(polarities, side + 1, reduction="none")
        + 0.1 * (stars - 3 - 1.4 * score) ** 2 * tensor(of_no_topic)
    )
    # Toward a topic, or in a plain fact, words that only cancel each other would mislead a reader.
    cancelled = run_sums(reading.scores.abs(), inputs.bounds) - totals.abs()
    guarded = tensor(~of_no_topic) | (scored & (score == 0))
    clutter = sparsity + guarded * (0.1 + 0.4 * scored) * cancelled / reading.clauses.sqrt()
    of_ratings = of_stars * tensor(rated) + of_sums * tensor(~signed)
    return of_ratings + of_signs + of_scores * scored + clutter


def polarity_logits(reading: Reading, totals: Tensor) -> Tensor:
    """Of negative, neutral and positive, whose largest is always the polarity of the sum.

    Doubt goes into their scale, so that a word's score need not shrink to express it.
    """
    slopes = _POLAR_SLOPE * (_MAX_LOG_SURENESS * reading.sureness.tanh()).exp() / _damping(reading)
    beyond = (totals**2 + 0.01).sqrt() - (NEUTRAL_BAND**2 + 0.01) ** 0.5
    neutral = slopes * NEUTRAL_BAND - _NEUTRAL_FALL * beyond
    return torch.stack([-slopes * totals, neutral, slopes * totals], 1)


def _damping(reading: Reading) -> Tensor:
    """A long text's sum is judged against the square root of its length."""
    return (reading.clauses / _USUAL_CLAUSES).clamp(min=1).sqrt()


def _of_no_topic(inputs: Inputs) -> Flags:
    return np.asarray(inputs.styles[inputs.bounds[:-1]] >> FLAGS == Place.NO_TOPIC)


def _ordinal(values: Tensor) -> Tensor:
    """The logistic loss of each value lying between the edges of each rating."""
    beyond = values[:, None] - tensor(_STAR_EDGES)
    return -functional.logsigmoid(beyond[:, :-1]) - functional.logsigmoid(-beyond[:, 1:])
