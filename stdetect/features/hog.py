"""Histograms of oriented gradients, one per cell of 4 x 4 pixels."""

from functools import cache

import numpy as np

from stdetect.features.lanes import LANES, kernel, larger, load, root, smaller, splat, store, total

CELL = 4
TOP_LEVEL = 15  # bins are whole numbers up to this: small to store, and exact in a float32 integral
ORIENTATIONS = 6  # up to 7; the paper has 4, which finds fewer heads and actions
_NOISE = 0.35  # gradient energy that normalising should not blow up
_GAIN = 9.0


def hog(pixels: np.ndarray, *, brightness: bool = False) -> np.ndarray:
    """Cells (rows, columns, LANES) of a grey patch that has a rim of one pixel around them.

    Each is normalised by the 3 x 3 cells around it. With `brightness`, the last lane says how much lighter the
    cell is than those. That lane is a thumbnail of the picture, so stored samples go without it.
    """
    return _cells(pixels, _bins(brightness))


@cache
def _bins(brightness: bool) -> np.ndarray:
    """Per lane: a direction's cosine and sine, the response at which the next direction takes over, and a flag."""
    angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    cutoff = np.cos(angles[1])
    bins = np.zeros((4, LANES), np.float32)
    bins[:3, :ORIENTATIONS] = np.array([np.cos(angles), np.sin(angles), np.full(ORIENTATIONS, cutoff)]) / (1 - cutoff)
    bins[3, -1] = brightness
    return bins


@kernel
def _cells(pixels: np.ndarray, bins: np.ndarray) -> np.ndarray:
    rows, columns = (pixels.shape[0] - 2) // CELL, (pixels.shape[1] - 2) // CELL
    width = columns * CELL
    lit = np.empty(pixels.shape, np.float32)
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            lit[y, x] = np.sqrt(np.float32(pixels[y, x]) * np.float32(1 / 255))  # lifts dark footage

    sums = np.empty((rows, columns, LANES), np.float32)
    energy, light = np.empty((rows, columns), np.float32), np.empty((rows, columns), np.float32)
    band = np.empty((3, CELL, width), np.float32)  # dx, dy and length, for one row of cells
    cosines, sines, cutoffs, zero = load(bins, 0), load(bins, LANES), load(bins, 2 * LANES), splat(0)
    for row in range(rows):
        for line in range(CELL):
            y = row * CELL + line
            for x in range(width):
                dx, dy = lit[y + 1, x + 2] - lit[y + 1, x], lit[y + 2, x + 1] - lit[y, x + 1]
                band[0, line, x], band[1, line, x], band[2, line, x] = dx, dy, np.sqrt(dx * dx + dy * dy)
        for column in range(columns):
            cell, lightness = zero, np.float32(0)
            for line in range(CELL):
                for x in range(column * CELL, (column + 1) * CELL):
                    along = splat(band[0, line, x]) * cosines + splat(band[1, line, x]) * sines
                    cell = cell + larger(larger(along, zero - along) - splat(band[2, line, x]) * cutoffs, zero)
                    lightness += lit[row * CELL + line + 1, x + 1]
            store(sums, (row * columns + column) * LANES, cell)
            energy[row, column], light[row, column] = total(cell), lightness

    cells = np.empty((rows, columns, LANES), np.uint8)
    for row in range(rows):
        for column in range(columns):
            energy_around = light_around = np.float32(0)
            for near_row in (max(row - 1, 0), row, min(row + 1, rows - 1)):
                for near_column in (max(column - 1, 0), column, min(column + 1, columns - 1)):
                    energy_around += energy[near_row, near_column]
                    light_around += light[near_row, near_column]
            scale = np.float32(9) / (energy_around + np.float32(9 * _NOISE))
            lighter = (light[row, column] - light_around / np.float32(9)) * scale * np.float32(6)
            at = (row * columns + column) * LANES
            levels = root(load(sums, at) * splat(scale)) * splat(_GAIN) + splat(0.5)
            levels = levels + load(bins, 3 * LANES) * splat(lighter + np.float32(TOP_LEVEL / 2))
            store(cells, at, larger(smaller(levels, splat(TOP_LEVEL)), zero))
    return cells


def mirror_hog(cells: np.ndarray) -> np.ndarray:
    """The cells of the mirrored picture."""
    lanes = np.arange(LANES)
    lanes[:ORIENTATIONS] = -lanes[:ORIENTATIONS] % ORIENTATIONS
    return np.ascontiguousarray(cells[..., ::-1, lanes])
