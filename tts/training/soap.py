"""SOAP (Vyas and others, arXiv:2409.11321): Adam, along the principal axes of a matrix's gradients.

The axes are brought up to date only now and then, since on a processor that is most of its cost.
In short trial runs, Muon's loss fell more slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MEAN_DECAY, SQUARE_DECAY, COVARIANCE_DECAY = 0.9, 0.99, 0.95
WEIGHT_DECAY = 0.05
COVARIANCE_STEPS, AXES_STEPS = 3, 30


class Soap(torch.optim.Optimizer):
    """For matrices. Set the rate in `param_groups` before each step."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0, "steps": 0})

    def step(self) -> None:
        [group] = self.param_groups
        group["steps"] = steps = group["steps"] + 1
        correction = (1 - SQUARE_DECAY**steps) ** 0.5 / (1 - MEAN_DECAY**steps)
        for matrix in group["params"]:
            gradient, state = matrix.grad, self.state[matrix]
            if not state:
                state.update(_first_state(gradient))
                continue
            early = steps < AXES_STEPS
            if early or steps % COVARIANCE_STEPS == 0:
                for side, x in enumerate([gradient, gradient.T]):
                    covariance = state["covariances"][side]
                    covariance.addmm_(x, x.T, beta=COVARIANCE_DECAY, alpha=1 - COVARIANCE_DECAY)
            if steps % (4 if early else AXES_STEPS) == 0:
                _turn_axes(state["covariances"], state["axes"], state["moments"])
            (left, right), (mean, square) = state["axes"], state["moments"]
            turned = left.T @ gradient @ right
            mean.lerp_(turned, 1 - MEAN_DECAY)
            square.lerp_(turned * turned, 1 - SQUARE_DECAY)
            change = left @ (mean / (square.sqrt() + 1e-12))
            kept = 1 - WEIGHT_DECAY * group["lr"]
            matrix.data.addmm_(change, right.T, beta=kept, alpha=-group["lr"] * correction)


def _first_state(gradient: Tensor) -> dict[str, list[Tensor]]:
    covariances = [(1 - COVARIANCE_DECAY) * x @ x.T for x in (gradient, gradient.T)]
    return {
        "covariances": covariances,
        "axes": [torch.linalg.eigh(each).eigenvectors.flip(1) for each in covariances],
        "moments": [torch.zeros_like(gradient) for _ in range(2)],
    }


def _turn_axes(covariances: list[Tensor], axes: list[Tensor], moments: list[Tensor]) -> None:
    """One step of the power iteration on each side. The moments follow their axes."""
    mean = axes[0] @ moments[0] @ axes[1].T
    for side, covariance in enumerate(covariances):
        stretched = covariance @ axes[side]
        order = (stretched * axes[side]).sum(0).argsort(descending=True)
        moments[1] = moments[1].index_select(side, order)
        axes[side] = torch.linalg.qr(stretched[:, order]).Q
    moments[0] = axes[0].T @ mean @ axes[1]
