"""How the network's parameters follow their gradients."""

import torch
from torch import Tensor

from windvane.models.training.torch_network import TorchNetwork

_WEIGHT_DECAY = 0.05
_MOMENTUM = 0.95
_SMALLEST_MATRIX = 32
_FIRST_SQUARE = 3e-9
"""Of a word's gradient. It keeps a rare word from leaping at its first sight."""


class Optimiser:
    """Muon (Jordan et al. 2024) for the matrices, and AdamW for the other layers. For the words,
    Adagrad by row.

    `torch.optim.Muon` works in bfloat16, which on most CPUs takes longer than the rest of a step.
    """

    def __init__(self, network: TorchNetwork, rate: float, word_rate: float) -> None:
        self._network, self._rate, self._word_rate = network, rate, word_rate
        self._words = network.learnt.weight
        self._squares = torch.full_like(self._words[:, :1], _FIRST_SQUARE)
        self._layers = [value for value in network.parameters() if value is not self._words]
        self._momenta = {
            value: torch.zeros_like(value)
            for value in self._layers
            if value.ndim == 2 and min(value.shape) >= _SMALLEST_MATRIX
        }
        others = [value for value in self._layers if value not in self._momenta]
        self._adam = torch.optim.AdamW(
            others, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )

    @torch.no_grad()
    def step(self, share_of_rate: float) -> None:
        rate = self._rate * share_of_rate
        torch.nn.utils.clip_grad_norm_(self._layers, 2.0)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for matrix, momentum in self._momenta.items():
            if matrix.grad is not None:
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - rate * _WEIGHT_DECAY)
                matrix.add_(direction, alpha=-0.2 * rate * max(matrix.shape) ** 0.5)

        assert self._words.grad is not None
        self._squares += self._words.grad.square().mean(1, keepdim=True)
        steps = self._words.grad * self._squares.rsqrt()
        self._words.add_(steps, alpha=-self._word_rate * share_of_rate)
        self._network.zero_grad()


def _orthogonalised(matrix: Tensor) -> Tensor:
    """With its singular values brought near 1, by five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
