"""Where in the pictures of a fixed camera the action is, from frame differences alone."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from stdetect.recognizers.base import ClipError
from stdetect.recognizers.clips import grey_frames, window

_LEAST_CHANGE = 12  # grey levels
_REACH = 1.2  # a patch's side, in heights
_LEAST_HEIGHT = 0.15  # of the picture


@dataclass(frozen=True)
class Motion:
    frames: np.ndarray
    changed: np.ndarray  # per frame, 255 where it differs from the one before; the first copies the second
    centres: np.ndarray  # x and y per frame
    height: float

    def patch(self, picture: np.ndarray, frame: int, side: int) -> np.ndarray:
        """The square around the actor, as `side` pixels."""
        return window(picture, self.centres[frame], side / (_REACH * self.height), (side, side))


def find_motion(clip: ArrayLike, *, mirror: bool) -> list[Motion]:
    """With `mirror`, an actor who travels is turned to go right, and one who does not is given both ways round."""
    frames = grey_frames(clip)
    frames = frames[np.ptp(frames, axis=(1, 2)) > 0]  # a blank frame would look like motion everywhere
    if len(frames) < 2 or not (changed := _changes(frames)).any():
        raise ClipError("shows no motion")
    columns, travel = _path(changed)
    top, bottom = _extent(changed, columns)
    height = max(bottom - top, _LEAST_HEIGHT * frames.shape[1])
    centres = np.column_stack([columns, np.full(len(frames), (top + bottom) / 2)])
    motion = Motion(frames, changed, centres, height)
    if not mirror or travel > 0:
        return [motion]
    mirrored = Motion(frames[..., ::-1], changed[..., ::-1], centres * [-1, 1] + [frames.shape[2] - 1, 0], height)
    return [mirrored] if travel else [motion, mirrored]


def _changes(frames: np.ndarray) -> np.ndarray:
    changed = np.empty_like(frames)
    for index in range(1, len(frames)):
        difference = cv2.blur(cv2.subtract(frames[index], frames[index - 1], dtype=cv2.CV_16S), (3, 3))
        sample = difference[::8, ::8]
        exposure = np.median(sample)
        threshold = max(_LEAST_CHANGE, 6 * float(np.median(np.abs(sample - exposure))))
        changed[index] = cv2.medianBlur((np.abs(difference - np.int16(exposure)) > threshold) * np.uint8(255), 3)
    changed[0] = changed[1]
    return changed


def _path(changed: np.ndarray) -> tuple[np.ndarray, float]:
    """The actor's column per frame, and how far it travels, which is 0 for an action on the spot."""
    by_column = np.count_nonzero(changed, axis=1)
    amounts, columns, times = by_column.sum(axis=1), np.arange(changed.shape[2]), np.arange(len(changed))
    middles = by_column @ columns / np.maximum(amounts, 1)
    path = gaussian_filter1d(middles * amounts, 4) + 1e-3 * np.interp(times, times[amounts > 0], middles[amounts > 0])
    path /= gaussian_filter1d(amounts.astype(float), 4) + 1e-3
    top, bottom = _quantiles(np.count_nonzero(changed, axis=(0, 2)), (0.01, 0.99))
    busy = path[amounts >= 0.3 * amounts.mean()]
    if np.ptp(busy) > 0.8 * (bottom - top):
        return path, float(busy[-1] - busy[0])
    ever = changed.any(axis=0)
    return np.full(len(changed), _quantiles(ever.sum(axis=0), (0.5,))[0], float), 0


def _extent(changed: np.ndarray, columns: np.ndarray) -> np.ndarray:
    ever = changed.max(axis=0) > 0
    if not np.ptp(columns):
        ever &= np.abs(np.arange(ever.shape[1]) - columns[0]) < 0.2 * len(ever)
    return _quantiles(np.sqrt(ever.sum(axis=1)), (0.01, 0.99))


def _quantiles(weights: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    return np.searchsorted(np.cumsum(weights), np.multiply(shares, weights.sum()))
