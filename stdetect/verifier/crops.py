"""What the verifier sees around a box.

A crop is a few samples of colour and then a grey JPEG, so that the index holds exactly what a fresh scan sees.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

SIDE = 224
# By kind of box: the crop's side, and how far its centre is below the box's, in box heights.
_FRAMINGS = {"head": (1.55, 0.23), "body": (1.15, 0.0), "scene": (1.9, 0.0)}
_MOUTH_DROP, _MOUTH_REACH = 0.33, 0.25  # in head heights
_CHROMA_SHAPE = (24, 24, 2)
_WHITE, _MOST_GAIN = 235, 4


def cut_crop(pixels: np.ndarray, chroma: np.ndarray | None, pose: np.ndarray, box_kind: str) -> bytes:
    """Only what is on the picture, as padding makes streaks that look like objects. Dark crops are brightened."""
    side, drop = _FRAMINGS[box_kind]
    x, y, height = pose.tolist()
    reach, (rows, columns) = side * height / 2, pixels.shape
    y += drop * height
    shares = ((y - reach) / rows, (y + reach) / rows), ((x - reach) / columns, (x + reach) / columns)
    grey = _within(pixels, shares)
    method = cv2.INTER_AREA if max(grey.shape) > 2 * SIDE else cv2.INTER_LINEAR
    grey = cv2.resize(grey, (min(grey.shape[1], SIDE), min(grey.shape[0], SIDE)), interpolation=method)
    levels = np.sort(grey[::6, ::6], axis=None, kind="stable")
    gain = min(max(_WHITE / max(int(levels[len(levels) * 99 // 100]), 1), 1), _MOST_GAIN)
    colour: np.ndarray = np.full(_CHROMA_SHAPE, 128, np.uint8)
    if chroma is not None:
        colour = cv2.addWeighted(cv2.resize(_within(chroma, shares), _CHROMA_SHAPE[:2]), gain, colour, 1 - gain, 0)
    jpeg = cv2.imencode(".jpg", cv2.convertScaleAbs(grey, alpha=gain), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return colour.tobytes() + jpeg.tobytes()


def _within(picture: np.ndarray, shares: Sequence[tuple[float, float]]) -> np.ndarray:
    """The part between those shares of the height and of the width; at least one pixel."""
    sides = []
    for (start, end), size in zip(shares, picture.shape, strict=False):
        first = min(max(round(start * size), 0), size - 1)
        sides.append(slice(first, max(round(end * size), first + 1)))
    return picture[tuple(sides)]


def network_input(crop: bytes) -> np.ndarray:
    """RGB, from -1 to 1."""
    colour, jpeg = np.split(np.frombuffer(crop, np.uint8), [math.prod(_CHROMA_SHAPE)])
    grey = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)
    assert grey is not None
    planes = np.dstack([cv2.resize(part, (SIDE, SIDE)) for part in (grey, colour.reshape(_CHROMA_SHAPE))])
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB).astype(np.float32) / 127.5 - 1


def mouth_weights(across: int) -> np.ndarray:
    """How much each of a head crop's `across` by `across` patches counts as near the mouth."""
    side, drop = _FRAMINGS["head"]
    down, right = ((np.mgrid[:across, :across] + 0.5) / across - 0.5) * side
    weights = np.exp(-((down + drop - _MOUTH_DROP) ** 2 + right**2) / (2 * _MOUTH_REACH**2))
    return (weights / weights.sum()).astype(np.float32)
