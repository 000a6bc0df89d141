"""Arithmetic on boxes: arrays that end in `x0, y0, x1, y1`, broadcast as usual."""

import numpy as np


def area(boxes: np.ndarray) -> np.ndarray:
    return np.maximum(boxes[..., 2] - boxes[..., 0], 0) * np.maximum(boxes[..., 3] - boxes[..., 1], 0)


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return area(np.concatenate([np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])], axis=-1))


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared)


def containment(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """How much of the smaller box lies in the larger."""
    return intersection(a, b) / np.minimum(area(a), area(b))


def to_poses(boxes: np.ndarray, aspect: float) -> np.ndarray:
    """Centre x, centre y and height of the box of that aspect (width / height) that has the same area."""
    return np.concatenate([(boxes[..., :2] + boxes[..., 2:]) / 2, np.sqrt(area(boxes) / aspect)[..., None]], axis=-1)


def from_poses(poses: np.ndarray, aspect: float) -> np.ndarray:
    half = poses[..., 2:] * (aspect / 2, 1 / 2)
    return np.concatenate([poses[..., :2] - half, poses[..., :2] + half], axis=-1)


def interpolated(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Boxes at those places, from rows of a place (a time or a frame) and a box, in order."""
    return np.stack([np.interp(places, rows[:, 0], corner) for corner in rows[:, 1:].T], axis=-1)
