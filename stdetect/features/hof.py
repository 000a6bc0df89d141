"""Histograms of optic flow, one per cell: right, left, down, up, and no motion."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from stdetect.features.hog import CELL, TOP_LEVEL
from stdetect.features.lanes import LANES
from stdetect.video.reader import RATE

_NOISE = 0.3  # pixels per frame that count as nothing
_STILL = 0.9  # and at which the "no motion" bin is empty


def hof(patches: Iterable[np.ndarray], times_s: Sequence[float]) -> np.ndarray:
    """Cells (frames, rows, columns, LANES) for patches of one shot. The motion that most cells share is removed."""
    flow = _cell_flow(iter(patches), times_s)
    shared = np.median(flow[:, ::2, ::2].reshape(len(flow), -1, 2), axis=1)
    flow -= shared[:, None, None]
    across, down = flow[..., 0], flow[..., 1]
    cells = np.zeros((*across.shape, LANES), np.uint8)
    for lane, speed in enumerate((across, -across, down, -down)):
        cells[..., lane] = np.minimum(6 * np.sqrt(np.maximum(speed - _NOISE, 0)) + 0.5, TOP_LEVEL)
    cells[..., 4] = 10 * np.maximum(1 - np.sqrt(across * across + down * down) / _STILL, 0) + 0.5
    return cells


def _cell_flow(patches: Iterator[np.ndarray], times_s: Sequence[float]) -> np.ndarray:
    """Pixels per 1/RATE s by which each cell moved to where it is, whatever the film's frame rate."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(1)
    before = next(patches)
    rows, columns = (side // CELL for side in before.shape)
    flow = np.zeros((len(times_s), rows, columns, 2), np.float32)
    for index, patch in enumerate(patches, 1):
        if (elapsed := (times_s[index] - times_s[index - 1]) * RATE) <= 0:
            flow[index] = flow[index - 1]  # a frame that slow video repeats has not stopped moving
            continue
        backwards = solver.calc(patch, before, None)  # type: ignore[call-overload]
        flow[index] = backwards[CELL // 2 :: CELL, CELL // 2 :: CELL] * (-1 / max(elapsed, 0.3))
        before = patch
    flow[0] = flow[min(1, len(flow) - 1)]
    return flow


def mirror_hof(cells: np.ndarray) -> np.ndarray:
    """The cells of the mirrored film."""
    return np.ascontiguousarray(cells[..., ::-1, [1, 0, *range(2, LANES)]])


def zoom_hof(cells: np.ndarray, factor: float) -> np.ndarray:
    """The cells of a window `factor` times as large, about the same centre. Flow is smooth enough to resample."""
    frames, side = cells.shape[:2]
    sources = np.clip((np.arange(side) - (side - 1) / 2) * factor + (side - 1) / 2, 0, side - 1)
    mix = np.maximum(1 - np.abs(sources[:, None] - np.arange(side)), 0).astype(np.float32)
    by_rows = mix @ cells.reshape(frames, side, -1).astype(np.float32)
    return (mix @ by_rows.reshape(cells.shape) + np.float32(0.5)).astype(np.uint8)
