"""Levenberg-Marquardt on many small problems at once, which SciPy would solve one by one."""

from collections.abc import Callable

import numpy as np

from workers.layers.motion import Signal

ROUNDS = 9
LONGEST_MOVE = 40.0


def minimise(
    misses: Callable[[Signal], Signal], starts: Signal, nudges: Signal
) -> tuple[Signal, Signal, Signal]:
    """Gives the solutions, their sums of squares and each unknown's standard error.

    `starts` ends in the unknowns' axis. `misses` gets one more axis before that, of trials.
    `nudges` are the steps of the finite differences.
    """
    identity = np.eye(len(nudges))
    trials = np.vstack([0 * nudges, np.diag(nudges)])
    best, cost = starts, np.full(starts.shape[:-1], np.inf)
    curvature, slope = np.zeros((*starts.shape, len(nudges))), np.zeros(starts.shape)
    damping, tried = np.full(cost.shape, 0.1), starts
    for _ in range(ROUNDS):
        found = misses(tried[..., None, :] + trials)
        here, changes = found[..., 0, :], found[..., 1:, :] - found[..., :1, :]
        is_better = (here**2).sum(axis=-1) < cost
        best = np.where(is_better[..., None], tried, best)
        cost[is_better] = (here[is_better] ** 2).sum(axis=-1)
        curvature[is_better] = (changes @ changes.swapaxes(-1, -2))[is_better]
        slope[is_better] = (changes @ here[..., None])[is_better][..., 0]
        damping *= np.where(is_better, 0.25, 8)
        damped = curvature + identity * (damping[..., None, None] * curvature + 1e-6)
        move = np.linalg.solve(damped, slope[..., None])[..., 0]
        tried = best - nudges * np.clip(move, -LONGEST_MOVE, LONGEST_MOVE)
    variances = np.linalg.inv(curvature + 1e-9 * identity).diagonal(axis1=-2, axis2=-1)
    return best, cost, nudges * np.sqrt(abs(variances))
