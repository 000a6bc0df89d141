"""Silhouettes from the video of a fixed camera, by background subtraction."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from stdetect.recognizers.base import ClipError, spelled
from stdetect.recognizers.clips import grey_frames, spaced

_SAMPLED_FRAMES = 60
_LEAST_CHANGE = 14  # grey levels
_SQUARE = np.ones((3, 3), np.uint8)


def subtract_background(clip: ArrayLike, background: ArrayLike | None = None) -> np.ndarray:
    """Masks of what differs from the `background`: one or more frames of the empty scene.

    Without that, the scene is the clip's own median, less whoever stood in it for most of the time.
    """
    frames = grey_frames(clip)
    sample = frames[spaced(len(frames), _SAMPLED_FRAMES)]
    median = np.median(sample, axis=0).astype(np.uint8)
    noise = 1.48 * np.median(np.abs(sample[::4].astype(np.int16) - median))
    threshold = max(_LEAST_CHANGE, 4 * float(noise))
    if background is None:
        scene = _without_standing_figure(median, sample, threshold)
    else:
        empty = np.asarray(background)
        empty = grey_frames(empty[None] if empty.ndim == 2 else empty, least_frames=1)
        if abs(empty.shape[1] * median.shape[1] / (empty.shape[2] * median.shape[0]) - 1) > 0.02:
            raise ClipError(f"has pictures of {spelled(median.shape)}, but its background {spelled(empty.shape[1:])}")
        scene = np.median(empty[spaced(len(empty), _SAMPLED_FRAMES)], axis=0).astype(np.uint8)
        scene = cv2.resize(scene, median.shape[::-1], interpolation=cv2.INTER_AREA)
    return np.array([_cleaned(_differs(frame, scene, threshold)) for frame in frames])


def _differs(frame: np.ndarray, scene: np.ndarray, threshold: float) -> np.ndarray:
    change = frame.astype(np.int16) - scene
    return np.abs(change - np.median(change[::4, ::4])) > threshold  # the median follows the camera's exposure


def _cleaned(mask: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(cv2.medianBlur(mask.view(np.uint8), 3), cv2.MORPH_CLOSE, _SQUARE).view(bool)


def _without_standing_figure(median: np.ndarray, sample: np.ndarray, threshold: float) -> np.ndarray:
    """Someone who waves on the spot is part of the median, and has to be painted out of it."""
    changed = np.array([_cleaned(_differs(frame, median, threshold)) for frame in sample])
    if not changed.any():
        return median
    # The scene's tones are those of the columns where least happens. Other tones may be the figure's.
    activity = ndimage.uniform_filter1d(changed.sum(axis=(0, 1)).astype(float), max(len(median) // 8, 1))
    scene_tones = _tones(median[:, activity <= np.percentile(activity, 60)])
    is_figure_tone = np.maximum(_tones(sample[changed]), _tones(median)) > 3 * scene_tones
    uncovered = changed & ~is_figure_tone[sample]
    figure = cv2.dilate(_restless_regions(_cleaned(is_figure_tone[median]), changed, uncovered).view(np.uint8), _SQUARE)
    # What lies behind is known where it was ever uncovered, and guessed from the surroundings elsewhere.
    scene = cv2.inpaint(median, figure, 3, cv2.INPAINT_TELEA)
    glimpses = uncovered & figure.view(bool)
    seen = glimpses.any(axis=0)
    scene[seen] = np.nanmedian(np.where(glimpses[:, seen], sample[:, seen], np.nan), axis=0)
    return scene


def _restless_regions(mask: np.ndarray, changed: np.ndarray, uncovered: np.ndarray) -> np.ndarray:
    """Unlike furniture that someone passes, a body sways along much of its outline, or has a limb that keeps moving."""
    regions, count = ndimage.label(mask)

    def sizes(pixels: np.ndarray) -> np.ndarray:
        return np.bincount(regions[pixels], minlength=count + 1)

    outlines = mask & ~ndimage.binary_erosion(mask)
    sways = sizes(outlines & ndimage.maximum_filter(uncovered.any(axis=0) & mask, 3)) > 0.2 * sizes(outlines)
    touches = [sizes(mask & ndimage.maximum_filter(change, 5)) > 0 for change in changed if change.any()]
    return (sways | (np.mean(touches, axis=0) > 0.8))[regions]


def _tones(pixels: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter1d(np.bincount(pixels.ravel(), minlength=256) / pixels.size, 3) + 1e-4
