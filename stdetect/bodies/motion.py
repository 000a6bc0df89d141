"""Describe how a person moves in a span of frames: flow, its edges, its changes, and the box's own course.

Each description is split into what stays when the film is mirrored and what changes sign, which tells the view.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stdetect.features.hof import mirror_hof

# By kind of channel: cells in time, cells across, and channels. Only the left half is kept, as the mirror has the rest.
GRIDS = {"flow": (3, 6, 5), "edges": (2, 6, 8), "changes": (2, 4, 4)}
_STOPS = 5  # at which the box is looked at
SIDED_SIZES = [times * across * across // 2 * channels for times, across, channels in GRIDS.values()]
STEADY_SIZES = [*SIDED_SIZES, 5 * _STOPS - 4]


class Motion(NamedTuple):
    """A row per span."""

    steady: np.ndarray
    sided: np.ndarray


def describe(cells: np.ndarray, boxes: np.ndarray, spans: Sequence[range]) -> Motion:
    """From HOF cells and a box for each frame."""
    seen, mirrored = (_pooled(view, spans) for view in (cells, mirror_hof(cells)))
    courses = np.array([_course(boxes[span.start : span.stop]) for span in spans], np.float32)
    return Motion(np.hstack([(seen + mirrored) / 2, courses]), (seen - mirrored) / 2)


def _pooled(cells: np.ndarray, spans: Sequence[range]) -> np.ndarray:
    flow = cells[..., :5].astype(np.float32)
    signed = flow[..., 0:4:2] - flow[..., 1:4:2]
    edges = np.concatenate(np.gradient(signed, axis=(1, 2)), axis=-1)
    changes = np.gradient(signed, axis=0) if len(cells) > 1 else 0 * signed
    blocks = []
    for channels, (times, across, _) in zip(
        (flow, _rectified(edges), _rectified(changes)), GRIDS.values(), strict=True
    ):
        bins = _soft_bins(cells.shape[1], across)
        rows = (bins @ channels.reshape(*channels.shape[:2], -1)).reshape(len(cells), across, *channels.shape[2:])
        frames = (bins[: across // 2] @ rows).reshape(len(cells), -1)
        blocks.append([(_soft_bins(len(span), times) @ frames[span.start : span.stop]).ravel() for span in spans])
    return np.hstack(blocks)


def _rectified(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(np.concatenate([values, -values], axis=-1), 0))


def _soft_bins(length: int, count: int) -> np.ndarray:
    distances = (np.arange(length) + 0.5) * count / length - np.arange(count)[:, None] - 0.5
    weights = np.exp(-0.5 * (distances / 0.42) ** 2).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True)


def _course(boxes: np.ndarray) -> np.ndarray:
    """The box's shape, and how its top, bottom, width and place across change, in units of its size."""
    x0, y0, x1, y1 = boxes[np.linspace(0, len(boxes) - 1, _STOPS).round().astype(int)].T
    steps = np.diff([y0, y1, x1 - x0, (x0 + x1) / 2]) / np.sqrt((x1 - x0) * (y1 - y0)).mean()
    steps[-1] = np.abs(steps[-1])
    return np.append(0.3 * np.log((y1 - y0) / (x1 - x0)), np.sign(steps) * np.sqrt(np.abs(steps)))
