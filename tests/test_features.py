"""The kernels against naive references."""

import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stdetect.detection.windows import CUBOID_GRID, time_cells
from stdetect.features.bank import Grid, Layout, histograms
from stdetect.features.hof import hof, mirror_hof, zoom_hof
from stdetect.features.hog import ORIENTATIONS, hog, mirror_hog
from stdetect.features.integral import Windows, moving_integral, still_integral
from stdetect.features.patches import Pyramid

seeds = st.integers(0, 2**16)


def texture(seed, rows, columns):
    noise = np.random.default_rng(seed).integers(0, 256, (rows // 4 + 2, columns // 4 + 2), np.uint8)
    return cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC)


def naive_hog(pixels):
    lit = np.sqrt(pixels / 255)
    dx, dy = lit[1:-1, 2:] - lit[1:-1, :-2], lit[2:, 1:-1] - lit[:-2, 1:-1]
    apart = np.arctan2(dy, dx)[..., None] - np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    cutoff = np.cos(np.pi / ORIENTATIONS)
    votes = np.hypot(dx, dy)[..., None] * np.maximum(np.abs(np.cos(apart)) - cutoff, 0) / (1 - cutoff)
    rows, columns = dx.shape[0] // 4, dx.shape[1] // 4

    def pooled(values):
        return values[: 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4, -1).sum(axis=(1, 3))

    def around(values):
        padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), "edge")
        return sum(padded[r : r + rows, c : c + columns] for r in range(3) for c in range(3)) / 9

    sums, light = pooled(votes), pooled(lit[1:-1, 1:-1, None])
    energy = around(sums.sum(axis=-1, keepdims=True)) + 0.35
    levels = np.dstack([9 * np.sqrt(sums / energy), 0 * light, 7.5 + 6 * (light - around(light)) / energy])
    return np.clip(levels, 0, 15)


@given(seeds, st.integers(6, 50), st.integers(6, 50))
def test_hog_matches_the_reference(seed, rows, columns):
    pixels = texture(seed, rows, columns)
    assert np.abs(hog(pixels, brightness=True) - naive_hog(pixels)).max() < 0.51


def test_stored_hog_holds_no_brightness():
    assert not hog(texture(0, 34, 34))[..., ORIENTATIONS:].any()


@given(seeds)
def test_mirrored_cells_are_the_cells_of_the_mirrored_picture(seed):
    pixels = texture(seed, 34, 42)
    difference = mirror_hog(hog(pixels)).astype(int) - hog(cv2.flip(pixels, 1))
    assert np.abs(difference).mean() < 0.01


def sliding_square(step, frames=4, pan=0):
    patches = []
    for frame in range(frames):
        patch = texture(1, 72, 120)[:, frame * pan : frame * pan + 72].copy()
        x, y = 24 + frame * step[0], 24 + frame * step[1]
        patch[y : y + 26, x : x + 26] = texture(2, 26, 26)
        patches.append(patch)
    return patches


@pytest.mark.parametrize(("step", "lane"), [((3, 0), 0), ((-3, 0), 1), ((0, 3), 2), ((0, -3), 3)])
def test_hof_bins_motion_by_direction(step, lane):
    cells = hof(sliding_square(step), np.arange(4) / 12)[1]
    assert cells[9, 9].argmax() == lane
    assert cells[9, 9, lane] == pytest.approx(6 * np.sqrt(3 - 0.3), abs=1.5)
    assert cells[0, 0].tolist() == [0, 0, 0, 0, 10, 0, 0, 0]


def test_hof_removes_camera_motion():
    panning = [texture(1, 72, 120)[:, 3 * frame : 3 * frame + 72].copy() for frame in range(4)]
    assert hof(panning, np.arange(4) / 12)[:, 3:-3, 3:-3, :4].mean() < 0.05


def test_hof_of_slow_video_is_the_same_speed_in_repeated_frames():
    patches = sliding_square((2, 0), frames=5)
    whole = hof(patches, np.arange(5) / 12)
    halved = hof([patches[i] for i in (0, 0, 2, 2, 4)], np.array([0, 0, 2, 2, 4]) / 12)
    assert np.abs(whole[2:, 9, 10, 0].astype(int) - halved[2:, 9, 10, 0]).max() <= 1
    assert halved[3, 9, 10, 0] > 5


def test_mirrored_flow_swaps_left_and_right():
    cells = hof(sliding_square((3, 0)), np.arange(4) / 12)
    assert mirror_hof(cells)[1, 9, 8].argmax() == 1
    assert np.array_equal(mirror_hof(mirror_hof(cells)), cells)


def test_zoom_keeps_the_centre_and_scales_the_rest():
    cells = np.zeros((1, 18, 18, 8), np.uint8)
    cells[:, 5:13, 5:13] = 10
    assert np.array_equal(zoom_hof(cells, 1.0), cells)
    assert np.flatnonzero(zoom_hof(cells, 2.0)[0, 9, :, 0]).tolist() == [7, 8, 9, 10]


def naive_histogram(cells, bounds, row, column, feature):
    layout, t0, t1, y0, y1, x0, x1 = feature
    times = np.linspace(t0, t1, 3 if layout == Layout.HALVES_IN_TIME else 2).astype(int)
    pieces = 3 if layout == Layout.QUARTERS_IN_SPACE else 2
    rows, columns = row + np.linspace(y0, y1, pieces).astype(int), column + np.linspace(x0, x1, pieces).astype(int)
    parts = [
        cells[bounds[start] : bounds[end], top:bottom, left:right]
        for (start, end), (top, bottom), (left, right) in itertools.product(
            *map(itertools.pairwise, (times, rows, columns))
        )
    ]
    return np.concatenate([part.mean(axis=(0, 1, 2)) if part.size else np.zeros(8) for part in parts])


@given(seeds, st.integers(1, 30))
def test_cuboid_features_match_direct_sums(seed, frames):
    rng = np.random.default_rng(seed)
    other, cells = (rng.integers(0, 16, (count, 19, 21, 8), np.uint8) for count in (5, frames))
    integral, starts = moving_integral([other, cells])
    bounds = time_cells(rng.integers(0, frames, 1), rng.integers(1, 20, (1, 2)), frames)
    row, column = rng.integers(0, 4), rng.integers(0, 6)
    windows = Windows.at(integral, bounds + starts[1], row, column)
    for feature in CUBOID_GRID.sample(12, rng):
        expected = naive_histogram(cells, bounds[0], row, column, feature)
        assert histograms(windows, feature[None])[0, 0] == pytest.approx(expected, rel=1e-5)


@given(seeds)
def test_still_features_match_direct_sums(seed):
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, 16, (3, 9, 11, 8), np.uint8)
    windows = Windows.at(still_integral(cells), np.array([[2]]), 1, 3)
    for feature in Grid(1, 8, 8).sample(12, rng):
        expected = naive_histogram(cells, (2, 3), 1, 3, feature)
        assert histograms(windows, feature[None])[0, 0] == pytest.approx(expected, rel=1e-5)


def bank_size(grid):
    times, rows, columns = ((n * (n + 1) // 2, n * n // 4) for n in grid)  # spans of any length, and of even length
    return (times[0] + times[1]) * rows[0] * columns[0] + times[0] * rows[1] * columns[1]


def test_sampling_reaches_every_feature_of_the_bank_and_no_other():
    grid = Grid(2, 3, 4)
    drawn = grid.sample(60_000, np.random.default_rng(0))
    assert grid.holds(drawn)
    assert len(np.unique(drawn, axis=0)) == bank_size(grid) == 3 * 6 * 10 + 1 * 6 * 10 + 3 * 2 * 4
    assert bank_size(CUBOID_GRID) > 2_000_000


@pytest.mark.parametrize("step", [0.5, 1.0, 2.7, 6.0])
def test_a_patch_shows_the_same_place_at_every_scale(step):
    ramp = np.tile(np.arange(250, dtype=np.uint8), (101, 1))
    patch = Pyramid(ramp).patch(40, 20, step, 20, 4)
    assert patch[1] == pytest.approx(40 + (np.arange(20) + 0.5) * step - 0.5, abs=1.3)
