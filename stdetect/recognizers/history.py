"""Timed motion history images (Bradski and Davis): the parts of a silhouette that move, and where to."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from skimage.segmentation import watershed

from stdetect.recognizers.figure import centre_of, silhouettes

_SQUARE = np.ones((3, 3), np.uint8)
_LEAST_PART = 0.012  # of the silhouette's area
_LEAST_SWEEP = 0.015  # likewise
_MOST_DRIFT = 0.012  # heights per frame


@dataclass(frozen=True, slots=True)
class Part:
    """The trail that something moving has left, in pixels. `direction` is in degrees: 0 is right, and 90 is up."""

    x: float
    y: float
    area: int
    direction: float


def timed_history(masks: np.ndarray) -> np.ndarray:
    """The time at which each pixel was last covered: 1 for the first of the masks, and 0 for never."""
    return (masks * np.arange(1, len(masks) + 1, dtype=np.float32)[:, None, None]).max(axis=0)


def motion_gradient(history: np.ndarray) -> np.ndarray:
    """Per pixel, the direction of motion as a complex number of length 1, up being imaginary; 0 where none shows."""
    # A quick, thin limb leaves gaps between its imprints.
    history = np.where(history > 0, history, cv2.morphologyEx(history, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)))
    slope = cv2.Sobel(history, cv2.CV_32F, 1, 0) - 1j * cv2.Sobel(history, cv2.CV_32F, 0, 1)
    oldest = cv2.erode(history, _SQUARE)
    is_step = (oldest > 0) & (cv2.dilate(history, _SQUARE) - oldest <= 2)  # and not the cliff at a trail's side
    return slope * is_step / np.maximum(np.abs(slope), 1e-6)


def moving_parts(history: np.ndarray) -> list[Part]:
    """Each is flooded from where the newest silhouette has just been, down through ever older steps. Largest first."""
    now = history.max()
    is_trail = (history > 0) & (history < now)
    sources, _ = ndimage.label(is_trail & (history == now - 1), _SQUARE)
    least = max(_LEAST_PART * np.count_nonzero(history == now), 3)
    sources[np.bincount(sources.ravel())[sources] < least / 2] = 0
    if not sources.any():
        return []
    trails = watershed(-history, sources, connectivity=2, mask=is_trail)
    gradient = motion_gradient(history) * history  # the newer a step, the more it counts
    parts = []
    for label in np.flatnonzero(np.bincount(trails.ravel())[1:] >= least) + 1:
        trail = trails == label
        if heading := gradient[trail].sum():
            x, y = centre_of(trail).tolist()
            parts.append(Part(x, y, int(trail.sum()), float(np.angle(heading, deg=True) % 360)))
    return sorted(parts, key=lambda part: -part.area)


def gestures(clip: ArrayLike, duration: int = 5) -> list[str]:
    """Per frame "waving", "clapping" or "none", from the last `duration` frames, without training.

    Raised arms that go one way wave. Two that go towards or away from each other clap overhead.
    """
    masks = silhouettes(clip)
    sweeps = np.array([_sweeps(masks[max(end - duration, 0) : end]) for end in range(1, len(masks) + 1)])
    # One arm often turns a frame before the other, so a few frames are heard together.
    weaker, stronger = ndimage.convolve1d(np.sort(sweeps, axis=1), np.ones(3) / 3, axis=0, origin=-1, mode="constant").T
    return np.select([stronger < _LEAST_SWEEP, weaker > 0.12 * stronger], ["none", "clapping"], "waving").tolist()


def _sweeps(masks: np.ndarray) -> tuple[float, float]:
    """How much above the chest moves right, and how much left, as shares of a body that stays where it is."""
    if not (masks[0].any() and masks[-1].any()):
        return 0, 0
    rows = np.nonzero(masks[-1])[0]
    if np.linalg.norm(centre_of(masks[-1]) - centre_of(masks[0])) > _MOST_DRIFT * np.ptp(rows) * (len(masks) - 1):
        return 0, 0
    raised = [part for part in moving_parts(timed_history(masks)) if part.y < np.percentile(rows, 30)]
    sideways = np.array([part.area * np.cos(np.radians(part.direction)) for part in raised]) / len(rows)
    return sideways[sideways > 0].sum(), -sideways[sideways < 0].sum()
