"""Fine-tunes a transformer. A run that is stopped goes on from its last checkpoint."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from windvane.models.text.words import Indices
from windvane.models.training.recipe import Recipe

_WARM_UP = 0.06
_SECONDS_A_CHECKPOINT = 300
_REPORTS = 10


class LossLog:
    """Reports the mean loss a few times in a run."""

    def __init__(self, steps: int, progress: Callable[[str], None]) -> None:
        self._steps, self._progress = steps, progress
        self._losses: list[Tensor] = []

    def add(self, step: int, loss: Tensor) -> None:
        self._losses.append(loss.detach())
        if step % math.ceil(self._steps / _REPORTS) == 0:
            mean = torch.stack(self._losses).mean()
            self._progress(f"step {step:,} of {self._steps:,}, loss {mean:.3f}")
            self._losses.clear()


def fine_tune(
    network: nn.Module,
    groups: list[dict[str, Any]],
    batches: Sequence[Indices],
    loss_of: Callable[[Indices], Tensor],
    checkpoint: Path,
    recipe: Recipe,
) -> None:
    """`groups` are parameters with their learning rates. The caller removes the checkpoint."""
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)
    rates = [group["lr"] for group in optimiser.param_groups]
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    first, steps = 0, len(batches)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    network.train()
    log, saved_at = LossLog(steps, recipe.progress), time.monotonic()
    for step in range(first + 1, steps + 1):
        share = min(step / steps / _WARM_UP, (1 - (step - 1) / steps) / (1 - _WARM_UP))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * share
        torch.manual_seed(recipe.seed + step)
        loss = loss_of(batches[step - 1])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step == steps or time.monotonic() - saved_at >= _SECONDS_A_CHECKPOINT:
            state = {"network": trained, "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            saved_at = time.monotonic()
        log.add(step, loss)
    network.eval()


def by_depth(layers: nn.ModuleList, rate: float, decay: float) -> list[dict[str, Any]]:
    """The last layer learns at `rate`, and each before it more slowly."""
    return [
        {"params": list(layer.parameters()), "lr": rate * decay**depth}
        for depth, layer in enumerate(reversed(layers))
    ]
