"""Which candidates the verifier looks at, and how its score and the engine's make a probability."""

import math
from collections.abc import Sequence

from stdetect.detection.merging import Candidate

# Looks a minute for each action: always the best few candidates, and more for as long as they are promising.
_FEWEST_LOOKS, _MOST_LOOKS = 16, 24
_PROMISING = 1.5
_SHORTEST_S = 20  # a short clip is usually all action, so it gets the looks of this length

# Log-odds of a hit being right. Fitted on held-out scenes; bin/measure-scan prints how well they still fit.
_ENGINE_WEIGHT, _VERIFIER_WEIGHT, _BIAS = 1.0, 0.77, -4.4
_ALONE_WEIGHT, _ALONE_BIAS = 2.15, -7.7
_UNSEEN = -5.0  # about what the verifier gives to background


def worth_a_look(ranked: Sequence[Candidate], duration_s: float) -> Sequence[Candidate]:
    """The first so many of one action's candidates in a part of that length."""
    minutes = max(duration_s, _SHORTEST_S) / 60
    promising = sum(candidate.hit.score > _PROMISING for candidate in ranked)
    return ranked[: max(math.ceil(_FEWEST_LOOKS * minutes), min(promising, math.ceil(_MOST_LOOKS * minutes)))]


def verified_probability(engine: float, verifier: float | None) -> float:
    """`verifier` is None for a candidate that it did not look at."""
    return probability(_ENGINE_WEIGHT * engine + _VERIFIER_WEIGHT * (_UNSEEN if verifier is None else verifier) + _BIAS)


def engine_probability(engine: float) -> float:
    return probability(_ALONE_WEIGHT * engine + _ALONE_BIAS)


def probability(log_odds: float) -> float:
    """Rounded to five digits that matter, at either end, so that rounding makes no ties."""
    smaller = float(f"{1 / (1 + math.exp(min(abs(log_odds), 30))):.5g}")
    return smaller if log_odds < 0 else round(1 - smaller, 15)
