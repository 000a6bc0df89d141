"""Photos, read like frames: upright, and no larger than is needed."""

from pathlib import Path

import cv2
import numpy as np

from stdetect.errors import InputError
from stdetect.video.pictures import CHROMA_STEP, MOST_PIXELS


def read_photo(path: Path) -> tuple[np.ndarray, float]:
    """The grey pixels, and how many of them there are per pixel of the photo."""
    pixels = _decoded(path, cv2.IMREAD_GRAYSCALE)
    shrink = min(1.0, (4 * MOST_PIXELS / pixels.size) ** 0.5)
    return cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), shrink


def read_chroma(path: Path) -> np.ndarray:
    """Cr and Cb, coarsely."""
    return cv2.cvtColor(_decoded(path, cv2.IMREAD_COLOR), cv2.COLOR_BGR2YCrCb)[::CHROMA_STEP, ::CHROMA_STEP, 1:]


def _decoded(path: Path, mode: int) -> np.ndarray:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    data = np.fromfile(path, np.uint8)  # imread cannot open every name on Windows
    pixels = cv2.imdecode(data, mode) if len(data) else None
    if pixels is None:
        raise InputError(f"{path}: not a picture that can be read")
    return pixels
