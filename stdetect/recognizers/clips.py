"""Check a clip's array, and bring pictures of any type and size to one form."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import ClipError, spelled

MOST_FRAMES = 3000
MOST_PIXELS = 320 * 240  # larger pictures are shrunk to this many
_LEAST_SIDE = 8


def checked(clip: ArrayLike, axes: str, *, least_frames: int = 1) -> np.ndarray:
    array = np.asarray(clip)
    if array.ndim != 3 or array.dtype.kind not in "buif":
        raise ClipError(f"is {spelled(array.shape) or 'one value'} of {array.dtype}, not numbers shaped {axes}")
    if len(array) < least_frames:
        raise ClipError(f"has {'one frame' if len(array) else 'no frames'}, which shows no motion")
    if len(array) > MOST_FRAMES:
        raise ClipError(f"has over {MOST_FRAMES} frames, the limit for a clip; trim it to one action")
    return array


def checked_pictures(clip: ArrayLike, *, least_frames: int = 2) -> np.ndarray:
    array = checked(clip, "frames x height x width", least_frames=least_frames)
    if min(array.shape[1:]) < _LEAST_SIDE:
        raise ClipError(f"is {spelled(array.shape)}, too narrow for frames x height x width; are these skeletons?")
    return array


def grey_frames(clip: ArrayLike, *, least_frames: int = 2) -> np.ndarray:
    """As uint8, from masks, grey levels on any scale, or RGB."""
    frames = np.asarray(clip)
    if frames.ndim == 4 and frames.shape[3] in (1, 3) and frames.dtype.kind in "buif":
        frames = frames.mean(axis=3, dtype=np.float32)
    frames = checked_pictures(frames, least_frames=least_frames)
    low, high = float(frames.min()), float(frames.max())
    if not np.isfinite(high - low):
        raise ClipError("has pixels that are not finite numbers")
    if low >= 0 and high <= 255:
        low, gain = 0.0, 255.0 if high <= 1 else 1.0
    else:
        gain = 255 / (high - low or 1)
    if frames.dtype == np.uint8 and gain == 1:
        return np.array([shrunk(frame) for frame in frames])
    return np.array([shrunk(np.rint((frame.astype(np.float32) - low) * gain).astype(np.uint8)) for frame in frames])


def shrunk(picture: np.ndarray) -> np.ndarray:
    if picture.size <= MOST_PIXELS:
        return picture
    size = [max(round(side * (MOST_PIXELS / picture.size) ** 0.5), 1) for side in picture.shape[::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def window(picture: np.ndarray, centre: ArrayLike, scale: float, size: tuple[int, int]) -> np.ndarray:
    """A patch of `size` (width, height) around `centre` (x, y), with `scale` of its pixels to one of the picture's."""
    if scale < 0.8:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.4 / scale)
    x, y = (np.array(size) - 1) / 2 - np.asarray(centre) * scale
    return cv2.warpAffine(picture, np.array([[scale, 0, x], [0, scale, y]]), size)


def spaced(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` indices, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
