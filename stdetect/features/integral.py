"""Integral histograms, and the windows that are placed on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stdetect.features.lanes import LANES, kernel, load, splat, store


@kernel
def integrate(cells: np.ndarray, out: np.ndarray, over_time: bool) -> None:
    """Write the running sums of `cells` (frames, rows, columns, LANES) to `out`, from its second row and column.

    `out` starts as zeros and is larger by at least one row and column. `over_time` sums along the frames too.
    """
    frames, rows, columns, _ = cells.shape
    row_step = out.shape[2] * LANES
    frame_step = out.shape[1] * row_step
    for frame in range(frames):
        for row in range(rows):
            running = splat(0)
            source = (frame * rows + row) * columns * LANES
            target = frame * frame_step + (row + 1) * row_step + LANES
            for at in range(0, columns * LANES, LANES):
                running = running + load(cells, source + at)
                store(out, target + at, running + load(out, target + at - row_step))
        if over_time and frame:
            for at in range(frame * frame_step, (frame + 1) * frame_step, LANES):
                store(out, at, load(out, at) + load(out, at - frame_step))


def blank_integral(frames: int, rows: int, columns: int) -> np.ndarray:
    """Zeros, aligned so that no histogram straddles two cache lines."""
    size = frames * rows * columns * LANES
    spare = np.zeros(size + LANES, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size].reshape(frames, rows, columns, LANES)


def still_integral(cells: np.ndarray) -> np.ndarray:
    """Integrate each frame of `cells` on its own."""
    frames, rows, columns, _ = cells.shape
    integral = blank_integral(frames, rows + 1, columns + 1)
    integrate(np.ascontiguousarray(cells), integral, False)
    return integral


def moving_integral(clips: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Integrate clips of one size over space and time, one after another. Also return where each one starts.

    A clip of n frames takes n + 1 places, the first all zeros. Starting afresh keeps float32 sums exact.
    """
    starts = np.cumsum([0, *(len(clip) + 1 for clip in clips)])
    _, rows, columns, _ = clips[0].shape
    integral = blank_integral(starts[-1], rows + 1, columns + 1)
    for clip, start in zip(clips, starts, strict=False):
        integrate(np.ascontiguousarray(clip), integral[start + 1 : start + 1 + len(clip)], True)
    return integral, starts[:-1]


@dataclass(frozen=True)
class Windows:
    """Windows on an integral. Row i of `corners` holds flat offsets of window i's top left corner.

    A still window has one. A cuboid has one for each boundary of its time cells, so any duration fits one grid.
    """

    integral: np.ndarray
    corners: np.ndarray

    @classmethod
    def at(cls, integral: np.ndarray, frames: np.ndarray, rows: np.ndarray | int, columns: np.ndarray | int) -> Self:
        """`frames` is (n, 1) for still windows and (n, time cells + 1) for cuboids."""
        _, height, width, _ = integral.shape
        within_frame = np.reshape(np.asarray(rows, np.int64) * width + columns, (-1, 1))
        return cls(integral, (frames.astype(np.int64) * (height * width) + within_frame) * LANES)

    @classmethod
    def of_stills(cls, cells: np.ndarray) -> Self:
        """One window on each frame of `cells`, which are the window's size."""
        return cls.at(still_integral(cells), np.arange(len(cells))[:, None], 0, 0)

    def __len__(self) -> int:
        return len(self.corners)

    def __getitem__(self, chosen: np.ndarray | slice) -> Windows:
        return Windows(self.integral, np.ascontiguousarray(self.corners[chosen]))
