"""Real AdaBoost over features drawn at random from the bank."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from stdetect.boosting.cascade import Cascade
from stdetect.boosting.fisher import best_thresholds, discriminants
from stdetect.features.bank import MAX_PARTS, Grid, histograms
from stdetect.features.integral import Windows
from stdetect.features.lanes import LANES

_NO_FLOOR = -1e6


@dataclass(frozen=True)
class Boosting:
    rounds: int
    features_per_round: int = 96
    samples_per_round: int = 600  # of each class, drawn by weight
    learning_rate: float = 0.3
    shrinkage: float = 0.2  # of the Fisher scatter
    ramp: float = 1.0  # half the width of the step at the threshold, in standard deviations
    depth: int = 1  # of the trees that the learners form


def boost(
    positives: Windows,
    negatives: Windows,
    grid: Grid,
    settings: Boosting,
    rng: np.random.Generator,
    on_round: Callable[[], object] = lambda: None,
) -> Cascade:
    """Learn to score `positives` above `negatives`."""
    classes = (positives, negatives)
    margins = [np.zeros(len(windows)) for windows in classes]
    learners = []
    reach: list[list[np.ndarray]] = []  # per node and class, how far each window gets there
    for index in range(settings.rounds):
        if (node := index % (2**settings.depth - 1)) == 0:
            reach = [[np.ones(len(windows)) for windows in classes]]
        weights = [np.exp(margin.min() - margin) for margin in margins]
        weights = [weight / weight.sum() for weight in weights]
        drawn = [classes[c][_draw(weights[c] * reach[node][c], settings.samples_per_round, rng)] for c in (0, 1)]
        learner = _best_learner(drawn[0], drawn[1], grid.sample(settings.features_per_round, rng), settings)
        # With votes of 0 and 1, a score says how far above the threshold a window is.
        above = [reach[node][c] * learner.score(classes[c]) for c in (0, 1)]
        below = [reach[node][c] - above[c] for c in (0, 1)]
        reach += [below, above]
        shares = np.array([[weights[c] @ side[c] for c in (0, 1)] for side in (below, above)]) + 0.01
        low, high = settings.learning_rate * np.log(shares[:, 0] / shares[:, 1]) / 2
        margins[0] += low * below[0] + high * above[0]
        margins[1] -= low * below[1] + high * above[1]
        learners.append(replace(learner, nodes=np.array([node], np.int32), votes=np.array([[low, high]], np.float32)))
        on_round()
    return Cascade.joined(learners)


def with_floors(cascade: Cascade, keep: Windows, loss: float) -> Cascade:
    """Set the soft cascade's floors as high as they go while dropping at most the share `loss` of `keep`."""
    running = before_tree = np.zeros(len(keep), np.float32)
    alive = np.ones(len(keep), bool)
    floors = np.empty(len(cascade), np.float32)
    for index in range(len(cascade)):
        if cascade.nodes[index] == 0:
            before_tree = running
        running = before_tree + cascade[index - cascade.nodes[index] : index + 1].score(keep, prune=False)
        # Most of the allowance is spent early, where it saves the most work.
        allowed = int(loss * len(keep) * np.log(index + 2) / np.log(len(cascade) + 1)) - np.count_nonzero(~alive)
        floors[index] = np.partition(running[alive], allowed)[allowed] - 1e-4
        alive &= running >= floors[index]
    return replace(cascade, floors=floors)


def _draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Systematic resampling, which adds less noise than independent draws."""
    return np.searchsorted(np.cumsum(weights)[:-1], (np.arange(count) + rng.random()) / count * weights.sum())


def _best_learner(positives: Windows, negatives: Windows, features: np.ndarray, settings: Boosting) -> Cascade:
    options = []
    for layout in np.unique(features[:, 0]):
        group = features[features[:, 0] == layout]
        values = [histograms(windows, group) for windows in (positives, negatives)]
        directions = discriminants(values[0], values[1], settings.shrinkage)
        projections = [(side @ directions[..., None])[..., 0] for side in values]
        thresholds, losses = best_thresholds(*projections)
        best = losses.argmin()
        width = max(settings.ramp * np.mean([side[best].std() for side in projections]), 1e-3)
        options.append((losses[best], group[best], directions[best] / width, thresholds[best] / width))
    _, feature, direction, threshold = min(options, key=lambda option: option[0])
    padded = np.pad(direction, (0, MAX_PARTS * LANES - len(direction)))
    numbers = (padded, threshold, (0, 1), _NO_FLOOR)
    return Cascade(np.zeros(1, np.int32), feature[None], *(np.array([number], np.float32) for number in numbers))
