"""Local vector patterns: a byte per pixel that says how two derivatives turn from the pixel to its eight neighbours."""

import numpy as np

from stdetect.features.lanes import kernel

# Steps (x, y) anticlockwise from the right, 45 degrees apart. The first neighbour gives the highest bit.
NEIGHBOURS = ((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))


@kernel
def pattern_bit(a: float, b: float, near_a: float, near_b: float) -> bool:
    """Whether b' - (b / a) a' > 0. Where a is 0 the ratio counts as 0, so the bit is whether b' > 0."""
    turn = a * near_b - b * near_a  # multiplied through by a, so that ties are exact
    return ((a > 0) & (turn > 0)) | ((a < 0) & (turn < 0)) | ((a == 0) & (near_b > 0))


def vector_patterns(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of two derivatives of a picture, for all its pixels but the outermost."""
    if a.ndim != 2 or a.shape != b.shape:  # the kernel checks no bounds
        raise ValueError("the derivatives must be pictures of one size")
    return _patterns(np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32))


@kernel
def _patterns(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    codes = np.zeros((a.shape[0] - 2, a.shape[1] - 2), np.uint8)
    for y in range(len(codes)):
        row, own_a, own_b = codes[y], a[y + 1, 1:], b[y + 1, 1:]
        for dx, dy in NEIGHBOURS:
            near_a, near_b = a[y + 1 + dy, 1 + dx :], b[y + 1 + dy, 1 + dx :]
            for x in range(len(row)):
                row[x] = 2 * row[x] + pattern_bit(own_a[x], own_b[x], near_a[x], near_b[x])
    return codes


def depth_patterns(before: np.ndarray, depth: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Five pictures of codes: shape for 0, 45, 90 and 135 degrees, each with the next direction, and then motion."""
    height, width = depth.shape
    wide = np.pad(depth, 2, mode="edge")
    slopes = [wide[1 + dy : height + 3 + dy, 1 + dx : width + 3 + dx] - wide[1:-1, 1:-1] for dx, dy in NEIGHBOURS[:5]]
    changes = np.pad([before - depth, after - depth], ((0, 0), (1, 1), (1, 1)), mode="edge")
    return np.array([*map(vector_patterns, slopes, slopes[1:], strict=False), vector_patterns(*changes)])
