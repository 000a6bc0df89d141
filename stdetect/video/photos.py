"""Photos, read like frames: upright, grey, and no larger than is needed."""

from pathlib import Path

import cv2
import numpy as np

from stdetect.errors import InputError
from stdetect.video.pictures import MOST_PIXELS


def read_photo(path: Path) -> tuple[np.ndarray, float]:
    """The pixels, and how many of them there are per pixel of the photo."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    data = np.fromfile(path, np.uint8)  # imread cannot open every name on Windows
    pixels = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if len(data) else None
    if pixels is None:
        raise InputError(f"{path}: not a picture that can be read")
    shrink = min(1.0, (4 * MOST_PIXELS / pixels.size) ** 0.5)
    return cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), shrink
