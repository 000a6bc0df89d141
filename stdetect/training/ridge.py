"""Learn whole-body actions together, by ridge regression on motion and look."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from stdetect.bodies.model import LONGEST_SPAN, LOOK_SIZE, SHORTEST_SPAN, BodyModel, Scorer
from stdetect.bodies.motion import SIDED_SIZES
from stdetect.errors import InputError
from stdetect.training.mining import SUSPECT
from stdetect.training.samples import Moment, rejection

_PENALTY = 1.2
# Shares of the total variance: each kind of motion channel, the box's course, and each half of the look.
_CHANNEL_SHARE, _COURSE_SHARE, _LOOK_SHARE = 0.23, 0.1, 0.5
_CHECKED_WEIGHT, _UNCHECKED_WEIGHT = 0.15, 0.05  # of background, against an example's 1
_LEAST_BACKGROUND = 10  # its weight in all, if the examples have as much; the shipped background has more
_NAME_LEAD = 1.5  # the regression starts from this much of the name's direction, and corrects it
_VIEW_WEIGHT = 0.5
_FEWEST_FOR_VIEWS = 4
_FRONTAL = 0.5  # an example is seen from the front if it is less one-sided than this share of the usual
# From the regression's output, where an example is 1, to log-odds.
_SLOPE, _SLOPE_ALONE, _EVEN = 12, 10, 0.27


def train_body_models(
    actions: Sequence[str],
    moments: Sequence[Moment],
    directions: Mapping[str, np.ndarray] | None,
    *,
    views: bool = True,
    seed: int = 0,
) -> list[BodyModel]:
    """`directions` are those of the actions' names. Without them, moments need no look and models get no head."""
    labels = np.array([moment.action for moment in moments])
    for action in actions:
        if np.count_nonzero(labels != action) < 3:
            raise InputError(
                f"too little footage without {action} to tell it from: name some in videos.csv as complete"
            )
    alone = _fit(actions, moments, None, views)
    verified = None if directions is None else _fit(actions, moments, directions, views)
    videos = tuple(sorted({moment.video for moment in moments}))
    models = []
    for row, action in enumerate(actions):
        length = np.median([moment.frames for moment in moments if moment.action == action])
        span = int(np.clip(length, SHORTEST_SPAN, LONGEST_SPAN))
        models.append(BodyModel(action, span, _led_by(alone, row), verified and _led_by(verified, row), videos, seed))
    return models


def view_sides(sided: np.ndarray) -> np.ndarray:
    """Cluster an action's examples by how they differ from their mirror images: -1 and 1 are the sides, 0 the front."""
    if len(sided) < _FEWEST_FOR_VIEWS:
        return np.zeros(len(sided))
    sides = np.linalg.svd(sided, full_matrices=False)[0][:, 0] * np.sqrt(len(sided))
    return np.sign(sides) * (np.abs(sides) > _FRONTAL)


def _fit(
    actions: Sequence[str], moments: Sequence[Moment], directions: Mapping[str, np.ndarray] | None, views: bool
) -> Scorer:
    steady, sided = (np.array([getattr(m, name) for m in moments], np.float32) for name in ("steady", "sided"))
    looks = np.array([moment.look for moment in moments], np.float32) if directions else steady[:, :0]
    values = np.hstack([steady, looks])
    mean, scales = values.mean(axis=0), _scales(steady, sided, looks)
    features = np.column_stack([(values - mean) * scales, np.ones(len(values), np.float32)])
    sided = sided * scales[: sided.shape[1]]

    labels = np.array([moment.action for moment in moments])
    checked = np.array([moment.checked for moment in moments])
    shown = np.array([label[:1].isalnum() for label in labels])  # some action, be it one that is not being learnt
    weights = np.where(shown, 1, np.where(checked, _CHECKED_WEIGHT, _UNCHECKED_WEIGHT)).astype(np.float32)
    if not shown.all():  # a little background would be drowned out, and people who do nothing would score high
        lacking = max(min(np.count_nonzero(shown), _LEAST_BACKGROUND) / weights[~shown].sum(), 1)
        weights = np.minimum(weights * np.float32(lacking), 1)
    regression = _Regression(features, weights)
    rows, sides = [], np.zeros((len(moments), len(actions)), np.float32)
    for column, action in enumerate(actions):
        own, start = labels == action, np.zeros(features.shape[1], np.float32)
        if directions:
            start[steady.shape[1] :][: len(directions[action])] = _NAME_LEAD * directions[action] / _LOOK_SHARE**0.5
        its = np.where(labels == rejection(action), np.float32(1), weights)
        row = start + regression.solve(own - features @ start, its)
        if (unchecked := ~shown & ~checked & (labels != rejection(action))).any():
            scores = features @ row
            its[unchecked & (scores > np.quantile(scores[unchecked], 1 - SUSPECT))] = 0
            row = start + regression.solve(own - features @ start, its)
        rows.append(row)
        sides[own, column] = view_sides(sided[own]) * views

    # What the regression cannot place gets the action's share of the samples, which must not come out as likely.
    even = _EVEN + 0.5 * np.array([np.average(labels == action, weights=weights) for action in actions])
    slope = _SLOPE if directions else _SLOPE_ALONE
    linear = np.array(rows)[:, :-1] * scales
    by_side = _VIEW_WEIGHT * _Regression(sided, weights).solve(sides, weights).T * scales[: sided.shape[1]]
    by_look = linear[:, steady.shape[1] :] if directions else np.zeros((len(actions), LOOK_SIZE))
    parts = linear[:, : steady.shape[1]], by_side, by_look, np.array(rows)[:, -1] - linear @ mean - even
    return Scorer(*((slope * part).astype(np.float32) for part in parts))


def _scales(steady: np.ndarray, sided: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """For each column of `steady` and then of `looks`, what gives its block the wanted share of the variance."""
    variances = steady.var(axis=0)
    variances[: sided.shape[1]] += (sided**2).mean(axis=0)
    blocks = [*np.split(variances, np.cumsum(SIDED_SIZES)), *np.split(looks.var(axis=0), 2)]
    shares = [_CHANNEL_SHARE] * len(SIDED_SIZES) + [_COURSE_SHARE, _LOOK_SHARE, _LOOK_SHARE]
    scales = [np.sqrt(share / (block.sum() + 1e-4)) for block, share in zip(blocks, shares, strict=True)]
    return np.repeat(scales, [len(block) for block in blocks]).astype(np.float32)


class _Regression:
    """Weighted ridge regression that is quick to solve again with a few weights changed."""

    def __init__(self, features: np.ndarray, weights: np.ndarray) -> None:
        self._features, self._weights = features, weights
        scatter = features.T * weights @ features + _PENALTY * np.eye(features.shape[1], dtype=np.float32)
        self._inverse = partial(cho_solve, cho_factor(scatter, overwrite_a=True), check_finite=False)

    def solve(self, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """By Woodbury's identity, from the one factorisation."""
        plain = self._inverse(self._features.T @ (targets.T * weights).T)
        changed = self._features[differs := weights != self._weights]
        if not len(changed):
            return plain
        pulls = self._inverse(changed.T)
        inner = np.diag(1 / (weights - self._weights)[differs]) + changed @ pulls
        return plain - pulls @ np.linalg.solve(inner, changed @ plain)


def _led_by(scorer: Scorer, row: int) -> Scorer:
    return Scorer(*(np.roll(array, -row, axis=0) for array in vars(scorer).values()))
