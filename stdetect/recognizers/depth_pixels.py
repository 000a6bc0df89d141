"""Features of each pixel of a person in a depth clip, independent of the sensor's units and resolution."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import ArrayLike
from skimage.filters import threshold_otsu

from stdetect.recognizers.base import ClipError
from stdetect.recognizers.clips import checked_pictures, spaced
from stdetect.recognizers.vector_patterns import depth_patterns

_MOST_FRAMES = 150
_SAMPLED_FRAMES = 16
_SPREAD = 27  # pixels: the standard deviation of a person's rows to which the pictures are thinned out
_DEPTH_UNIT = 0.06  # of the person's distance
_FULL_SCENE = 0.75  # of the pixels


def pixel_features(clip: ArrayLike) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Per frame, a row for each pixel, and how much each moves from 0 to 1.

    A row has x, y and depth from the person's centre, five vector patterns, and the slopes in time and space.
    """
    frames = checked_pictures(clip)
    sample = _measured(frames[spaced(len(frames), _SAMPLED_FRAMES)], np.inf)
    # Depth nearly everywhere means that the room has not been removed.
    farthest = threshold_otsu(sample[sample > 0]) if (sample > 0).mean() > _FULL_SCENE else np.inf
    sample = _measured(sample, farthest)
    _, rows, columns = np.nonzero(sample)
    if not len(rows):
        raise ClipError("shows nobody: all its depths are 0, or the same")
    spread, distance = max(float(rows.std()), 1), float(np.median(sample[sample > 0]))
    step = max(round(spread / _SPREAD), 1)
    centre = np.array([np.median(columns), rows.mean()])
    for index in spaced(len(frames), _MOST_FRAMES):
        near = _measured(frames[np.clip([index - 1, index, index + 1], 0, len(frames) - 1), ::step, ::step], farthest)
        yield _frame_features(near, centre / step, spread / step, distance)


def _measured(depths: np.ndarray, farthest: float) -> np.ndarray:
    return np.where((depths > 0) & (depths < farthest), depths, 0).astype(np.float32)


def _frame_features(
    near: np.ndarray, centre: np.ndarray, spread: float, distance: float
) -> tuple[np.ndarray, np.ndarray]:
    if not (is_body := near[1] > 0).any():
        return np.zeros((0, 12), np.float32), np.zeros(0, np.float32)
    # Only the box around the person, which in a whole picture is a small part.
    left, top, width, height = cv2.boundingRect(is_body.view(np.uint8))
    box = np.s_[..., max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    rows, columns = np.nonzero(is_body)
    near, is_body = near[box], is_body[box]
    # The background counts as a wall just behind the person.
    before, now, after = np.where(near > 0, (near / distance - 1) / _DEPTH_UNIT, np.float32(3))
    changes = np.array([now - before, after - now])
    slopes = [cv2.Sobel(now, cv2.CV_32F, *axis, ksize=1, scale=spread / 40) for axis in ((1, 0), (0, 1))]
    slopes = np.clip([*changes, *slopes], -4, 4)[:, is_body]
    places = [(columns - centre[0]) / spread, (rows - centre[1]) / spread, now[is_body]]
    features = np.vstack([places, depth_patterns(*near)[:, is_body] / 255, np.sign(slopes) * np.sqrt(np.abs(slopes))])
    # Opening removes the flicker along outlines.
    motion = cv2.morphologyEx(np.minimum(np.abs(changes).sum(axis=0), 1), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return features.T.astype(np.float32), motion[is_body]
