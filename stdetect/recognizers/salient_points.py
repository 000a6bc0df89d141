"""Space-time salient points: where the grey levels vary most, within a few pixels and three frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from stdetect.recognizers.base import ClipError
from stdetect.recognizers.clips import spaced
from stdetect.recognizers.motion import Motion

SIDE = 96
_MOST_FRAMES = 60
_FLOOR = 0.2  # of the saliency of the clip's stronger points


@dataclass(frozen=True)
class Moment:
    """The salient points of one frame."""

    patches: list[np.ndarray]  # of the frame before, this one and the next, all cut at one place
    pixels: np.ndarray  # x and y in the patches
    places: np.ndarray  # x and y from the patch's centre, in sides, and the time from 0 to 1 over the clip


def salient_moments(motion: Motion, per_frame: int) -> list[Moment]:
    """For frames from all along the clip that have any salient points."""
    last = len(motion.frames) - 1
    found = []
    for frame in spaced(last + 1, _MOST_FRAMES):
        near = np.clip([frame - 1, frame, frame + 1], 0, last)
        patches = [motion.patch(motion.frames[index], frame, SIDE) for index in near]
        found.append((frame / last, patches, *_peaks(patches, per_frame)))
    if not len(saliencies := np.concatenate([saliency for *_, saliency in found])):
        raise ClipError("shows no motion")
    floor = _FLOOR * np.percentile(saliencies, 95)
    return [
        Moment(patches, kept, np.column_stack([(kept + 0.5) / SIDE - 0.5, np.full(len(kept), time)]))
        for time, patches, pixels, saliency in found
        if len(kept := pixels[saliency >= floor])
    ]


def _peaks(patches: list[np.ndarray], most: int) -> tuple[np.ndarray, np.ndarray]:
    variation = cv2.GaussianBlur(np.std(patches, axis=0, dtype=np.float32), (0, 0), 1.5)
    rows, columns = np.nonzero((variation == cv2.dilate(variation, np.ones((5, 5), np.uint8))) & (variation > 0))
    best = np.argsort(-variation[rows, columns], kind="stable")[:most]
    return np.column_stack([columns, rows])[best], variation[rows, columns][best]
