"""AdamW, with Muon's orthogonal steps (Jordan and others, 2024) for chosen weights.

Such a step moves a layer equally in all its directions, which shortens a small network's training.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.92
# Of a quintic that draws every singular value towards 1.
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.775, 2.0315), 4
# The RMS of a typical AdamW step at a rate of 1, so that both can share one rate.
STEP_RMS = 0.2


class Optimiser(torch.optim.AdamW):
    def __init__(self, network: nn.Module, orthogonal: Sequence[Tensor], decay: float) -> None:
        super().__init__(network.parameters(), betas=(0.9, 0.99), weight_decay=decay)
        self.orthogonal = orthogonal

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        rate, decay = (self.param_groups[0][name] for name in ("lr", "weight_decay"))
        for weights in self.orthogonal:
            if weights.grad is not None:
                direction = _orthogonalised(self._with_momentum(weights, weights.grad))
                weights.mul_(1 - rate * decay).sub_(direction, alpha=rate * STEP_RMS)
                # AdamW then passes them by.
                weights.grad = None
        super().step()

    def _with_momentum(self, weights: Tensor, gradient: Tensor) -> Tensor:
        state = self.state[weights]
        if not state:
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weights))
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)


def _orthogonalised(step: Tensor) -> Tensor:
    """With an RMS near 1."""
    matrix = step.flatten(1)
    matrix = matrix / (matrix.norm() + 1e-9)
    first, third, fifth = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        matrix = first * matrix + (third * square + fifth * square @ square) @ matrix
    return matrix.view(step.shape) * max(matrix.shape) ** 0.5
