"""The weak learner: project a histogram on its Fisher discriminant, then pick the best threshold."""

import numpy as np

from stdetect.features.lanes import kernel

_THRESHOLDS = 32


def discriminants(positives: np.ndarray, negatives: np.ndarray, shrinkage: float) -> np.ndarray:
    """Fisher's direction for each of a stack of problems, (problems, samples, bins) per class.

    Both classes count equally. `shrinkage` mixes the scatter with a sphere of the same trace.
    """
    positive_mean, positive_scatter = _moments(positives)
    negative_mean, negative_scatter = _moments(negatives)
    scatter = positive_scatter + negative_scatter
    bins = scatter.shape[-1]
    sphere = np.trace(scatter, axis1=1, axis2=2)[:, None, None] / bins * np.eye(bins)
    # The last term keeps the system solvable when a bin never varies.
    scatter = (1 - shrinkage) * scatter + shrinkage * sphere + 1e-3 * np.eye(bins)
    return np.linalg.solve(scatter, (positive_mean - negative_mean)[..., None])[..., 0].astype(np.float32)


def _moments(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = samples.shape[1]
    mean = (np.ones(count, samples.dtype) @ samples).astype(float) / count
    return mean, (samples.transpose(0, 2, 1) @ samples) / count - mean[:, :, None] * mean[:, None, :]


@kernel
def best_thresholds(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of projections, the threshold that leaves the least exponential loss, and that loss."""
    thresholds, losses = np.zeros(len(positives)), np.ones(len(positives))
    for problem in range(len(positives)):
        low, high = np.inf, -np.inf
        for projections in (positives, negatives):
            for value in projections[problem]:
                low, high = min(low, value), max(high, value)
        step = max(high - low, 1e-6) / _THRESHOLDS
        shares = np.zeros((2, _THRESHOLDS))
        for side, projections in enumerate((positives, negatives)):
            for value in projections[problem]:
                shares[side, min(int((value - low) / step), _THRESHOLDS - 1)] += 1 / projections.shape[1]
        missed = rejected = 0.0
        for level in range(_THRESHOLDS - 1):
            missed += shares[0, level]
            rejected += shares[1, level]
            loss = np.sqrt(missed * rejected) + np.sqrt(max((1 - missed) * (1 - rejected), 0.0))
            if loss < losses[problem]:
                thresholds[problem], losses[problem] = low + (level + 1) * step, loss
    return thresholds, losses
