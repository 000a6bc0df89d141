"""Cells as they are stored: two 4-bit bins to a byte, and each pair in a plane of its own, which compresses best."""

import numpy as np

from stdetect.features.lanes import LANES

_PAIRS = 3  # HOG and HOF leave the last two lanes empty


def packed(cells: np.ndarray) -> np.ndarray:
    return np.stack([cells[..., 2 * pair] << 4 | cells[..., 2 * pair + 1] for pair in range(_PAIRS)])


def unpacked(planes: np.ndarray) -> np.ndarray:
    cells = np.zeros((*planes.shape[1:], LANES), np.uint8)
    for pair, plane in enumerate(planes):
        cells[..., 2 * pair], cells[..., 2 * pair + 1] = plane >> 4, plane & 15
    return cells
