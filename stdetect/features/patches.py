"""Cut a picture at any position and scale."""

from typing import NamedTuple

import cv2
import numpy as np

from stdetect.features.hog import CELL


class Pyramid:
    """A grey picture and its halvings, made when first needed, so that shrunken patches do not alias."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.shape = pixels.shape
        self._levels = [pixels]

    def patch(self, left: float, top: float, step: float, width: int, height: int) -> np.ndarray:
        """A patch whose corner is at (left, top) and whose pixels are `step` wide. The border is repeated."""
        level = 0
        while step >= 1.6 * 2**level and min(self._levels[level].shape) >= 4:
            level += 1
            if level == len(self._levels):
                rows, columns = (side // 2 for side in self._levels[-1].shape)
                even = self._levels[-1][: 2 * rows, : 2 * columns]
                self._levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        left, top, step = left / 2**level, top / 2**level, step / 2**level
        centring = (step - 1) / 2  # OpenCV counts from the centres of pixels
        to_source = np.array([[step, 0, left + centring], [0, step, top + centring]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._levels[level], to_source, (width, height), None, flags, cv2.BORDER_REPLICATE)


class Framing(NamedTuple):
    """How a square window of cells sits on a box, in terms of the box's height."""

    cells: int
    cells_per_box: int
    drop: float  # how far below the box's centre the window's centre is

    def cut(self, picture: Pyramid, pose: np.ndarray, margin: int, rim: int = 0) -> np.ndarray:
        """The window's pixels for a pose (x, y, height), with `margin` more cells and `rim` more pixels around."""
        x, y, box_height = pose.tolist()
        step = box_height / (self.cells_per_box * CELL)
        side = (self.cells + 2 * margin) * CELL + 2 * rim
        return picture.patch(x - step * side / 2, y + self.drop * box_height - step * side / 2, step, side, side)

    def inside(self, shape: tuple[int, ...], pose: np.ndarray, margin: int) -> tuple[slice, slice]:
        """The rows and columns of the window's cells that lie on a picture of that shape."""
        x, y, box_height = pose.tolist()
        cell, middle = box_height / self.cells_per_box, self.cells / 2 + margin
        rows, columns = (
            slice(max(round(middle - centre / cell), 0), max(round(middle + (side - centre) / cell), 0))
            for centre, side in zip((y + self.drop * box_height, x), shape, strict=True)
        )
        return rows, columns
