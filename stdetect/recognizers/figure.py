"""The one figure that a clip's silhouettes show, as the silhouette methods see it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.background import subtract_background
from stdetect.recognizers.base import ClipError
from stdetect.recognizers.clips import checked_pictures, grey_frames, window

HEIGHT = 64  # pixels of a standing figure, in every patch
SIDE = 112
_LEAST_AREA = 12


@dataclass(frozen=True)
class Figure:
    patches: np.ndarray  # masks of SIDE x SIDE, around the centre of gravity
    centres: np.ndarray  # x and y per frame, in the patches' pixels


def silhouettes(clip: ArrayLike) -> np.ndarray:
    """A clip of only two values is taken as masks, and any other as the video of a fixed camera."""
    array = np.asarray(clip)
    if array.ndim != 4:
        array = checked_pictures(array)
        if array.dtype == bool or all(((frame == 0) | (frame == frame.max())).all() for frame in array):
            masks = grey_frames(array > 0) > 127
            is_negative = masks[:, [0, -1]].mean() > 0.9 and masks[:, :, [0, -1]].mean() > 0.9  # dark on light
            return masks ^ is_negative
    return subtract_background(array)


def find_figure(clip: ArrayLike, *, mirror: bool) -> Figure:
    """Frames without a figure are left out. With `mirror`, it is turned to travel or act rightwards."""
    masks = [body for mask in silhouettes(clip) if (body := _body(mask)) is not None]
    if len(masks) < 2:
        raise ClipError("has no silhouette in two frames or more; in video, someone must move before a fixed camera")
    whole = [mask for mask in masks if not mask[:, [0, -1]].any()]
    if len(whole) >= max(2, len(masks) / 3):
        masks = whole  # entering and leaving the picture is no part of the action
    scale = HEIGHT / float(np.percentile([cv2.boundingRect(mask)[3] for mask in masks], 75))
    centres = np.array([centre_of(mask) for mask in masks])
    patches = np.array([window(m, centre, scale, (SIDE, SIDE)) > 100 for m, centre in zip(masks, centres, strict=True)])
    figure = Figure(patches, centres * scale)
    if mirror and _leads_left(figure):
        return Figure(np.ascontiguousarray(patches[..., ::-1]), figure.centres * [-1, 1])
    return figure


def centre_of(mask: np.ndarray) -> np.ndarray:
    moments = cv2.moments(mask.view(np.uint8), binaryImage=True)
    return np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1)


def _body(mask: np.ndarray) -> np.ndarray | None:
    """The largest blob and the sizeable pieces near it, as 0 and 255."""
    count, blobs, stats, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    if areas[largest := areas.argmax()] < _LEAST_AREA:
        return None
    is_near = np.linalg.norm(centres - centres[largest], axis=1) <= 1.2 * stats[largest, 2:4].max()
    return ((is_near & (areas >= 0.03 * areas[largest])) * np.uint8(255))[blobs]


def _leads_left(figure: Figure) -> bool:
    if abs(travel := figure.centres[-1, 0] - figure.centres[0, 0]) > HEIGHT / 2:
        return bool(travel < 0)
    restless = figure.patches[:, : SIDE // 2].std(axis=0).sum(axis=0)  # of the upper body, by column
    return bool(restless @ (np.arange(SIDE) - (SIDE - 1) / 2) ** 3 < 0)
