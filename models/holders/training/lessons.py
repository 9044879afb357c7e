"""The loop that trains any of the networks: its batches and its loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from windvane.models.holders.pointer import KEY, QUERY, REACH, distances, pairs
from windvane.models.holders.tagger import Tag, sentence_tokens
from windvane.models.holders.training.labels import Labelled
from windvane.models.text.words import Indices, flagged, lengths_of

_TOKENS_AT_ONCE = 1400
_LOSS_WEIGHTS = (2.0, 2.0, 0.4, 1.0, 1.0, 2.0)


class Learner(torch.nn.Module):
    """A network whose `forward` takes tokens and their sentences' bounds, and gives `outputs`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = torch.nn.Parameter(torch.randn(width, KEY.stop) * 0.4 / width**0.5)
        self.output_bias = torch.nn.Parameter(-2.0 * (torch.arange(KEY.stop) < len(Tag)))
        self.by_distance = torch.nn.Parameter(torch.arange(-REACH, REACH + 1).abs().sqrt() / -2)

    def outputs(self, state: torch.Tensor) -> torch.Tensor:
        return state.float() @ self.output + self.output_bias


def batches(labelled: Labelled, sentences: Indices) -> list[Indices]:
    """Consecutive sentences, with about the same number of tokens in each batch."""
    ends = lengths_of(labelled.tokens.sentence_bounds)[sentences].cumsum()
    return np.split(sentences, flagged(np.diff(ends // _TOKENS_AT_ONCE)) + 1)


def teach(
    learner: Learner,
    optimiser: torch.optim.Optimizer,
    labelled: Labelled,
    lessons: Sequence[Indices],
) -> None:
    """One step for each batch of sentences. The optimiser's rates are the highest that it takes."""
    steps = len(lessons)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1), (steps - step) / 0.9) / steps
    )
    learner.train()
    for sentences in lessons:
        chosen, bounds = sentence_tokens(labelled.tokens, sentences)
        outputs, tags = learner(chosen, bounds), torch.from_numpy(labelled.tags[chosen])
        missed = _pointing_loss(outputs, learner.by_distance, labelled.holders[chosen], bounds)
        loss = _tagging_loss(outputs[:, : len(Tag)], tags) + missed @ tags[:, Tag.CUE]
        optimiser.zero_grad()
        torch.autograd.backward(loss / _TOKENS_AT_ONCE)
        torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
    learner.eval()


def _tagging_loss(predicted: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    weights, holder = torch.tensor(_LOSS_WEIGHTS).repeat(len(tags), 1), tags[:, Tag.HOLDER]
    weights[:, Tag.AFTER_OPERATOR] *= holder
    weights[:, Tag.CONTINUES] *= holder.maximum(holder.roll(1))
    return functional.binary_cross_entropy_with_logits(predicted, tags, weights, reduction="sum")


def _pointing_loss(
    outputs: torch.Tensor, by_distance: torch.Tensor, holders: Indices, bounds: Indices
) -> torch.Tensor:
    """For each token of a cue, how little of its pointing falls on its holder."""
    sources, targets, each = pairs(flagged(holders[:, 1] > holders[:, 0]), bounds)
    offsets, owner = targets - sources, torch.from_numpy(sources)
    right = torch.from_numpy((holders[sources, 0] <= offsets) & (offsets < holders[sources, 1]))
    queries = outputs[:, QUERY].index_select(0, owner)
    keys = outputs[:, KEY].index_select(0, torch.from_numpy(targets))
    scores = (queries * keys).sum(1) + by_distance[distances(sources, targets)]
    highest = np.maximum.reduceat(scores.detach().numpy(), each[:-1]).repeat(lengths_of(each))
    weights = (scores - torch.from_numpy(highest)).double().exp()
    none = torch.full([len(outputs)], 1e-100, dtype=torch.float64)
    everywhere, on_holder = (none.index_add(0, owner, part) for part in (weights, weights * right))
    return (everywhere.log() - on_holder.log()).float()
