"""Hard-negative rounds: boost, collect the background that scores best, and boost again."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stdetect.boosting.adaboost import Boosting, boost
from stdetect.boosting.cascade import Cascade
from stdetect.features.bank import Grid
from stdetect.features.integral import Windows

_RANDOM_NEGATIVES = 16_000
_HARD_PER_ROUND = 1_500
# Where the background is all alike, examples lie hundreds of deviations out, and would drown all other evidence.
_HIGHEST_TYPICAL = 8
SUSPECT = 0.1  # the share of unchecked background that looks most like the action, and so may be the action


def stage_lengths(rounds: int) -> list[int]:
    return [max(rounds // 12, 8), max(rounds // 6, 8), rounds]


def boost_with_mining(
    positives: Windows,
    background: Windows,
    checked: np.ndarray,
    grid: Grid,
    settings: Boosting,
    rng: np.random.Generator,
    on_round: Callable[[], object],
) -> tuple[Cascade, Windows]:
    """A classifier that scores in standard deviations of the background, and a random part of that background."""
    typical = np.sort(rng.permutation(len(background))[:_RANDOM_NEGATIVES])
    chosen = np.zeros(len(background), bool)
    chosen[typical] = True
    allowed = np.ones(len(background), bool)
    for stage, rounds in enumerate(lengths := stage_lengths(settings.rounds)):
        negatives = background[chosen & allowed]
        cascade = boost(positives, negatives, grid, replace(settings, rounds=rounds), rng, on_round=on_round)
        if stage == len(lengths) - 1:
            break
        scores = cascade.score(background)
        if not checked.all():
            allowed &= checked | (scores <= np.quantile(scores[~checked], 1 - SUSPECT))
        fresh = np.flatnonzero(checked & ~chosen)
        chosen[fresh[np.argsort(-scores[fresh], kind="stable")[:_HARD_PER_ROUND]]] = True
    scores = cascade.score(background[typical])
    mean, gap = float(scores.mean()), float(cascade.score(positives).mean() - scores.mean())
    return cascade.rescaled(mean, mean + max(float(scores.std()), gap / _HIGHEST_TYPICAL)), background[typical]
