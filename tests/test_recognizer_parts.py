"""The methods' pieces, on input whose answer is known."""

from collections import Counter
from itertools import product

import cv2
import drawn_clips as drawn
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.linalg import logm
from scipy.spatial.distance import cdist

from stdetect.recognizers import (
    CSI,
    ClipError,
    DepthGaussian,
    HuPose,
    SkeletonSVM,
    gestures,
    moving_parts,
    subtract_background,
    timed_history,
)
from stdetect.recognizers.csi import period
from stdetect.recognizers.depth_gaussian import gaussian_vectors, second_moments
from stdetect.recognizers.figure import silhouettes
from stdetect.recognizers.hmm import log_likelihood, train_hmm
from stdetect.recognizers.joints import normalised_joints
from stdetect.recognizers.mhi_hog import motion_history
from stdetect.recognizers.salient_chamfer import chamfer_distances
from stdetect.recognizers.semantic_words import diffusion_map, mutual_information
from stdetect.recognizers.star import cycle_frequency, star_angles
from stdetect.recognizers.star_skeleton import star_skeleton
from stdetect.recognizers.vector_patterns import NEIGHBOURS, pattern_bit, vector_patterns


def overlap(masks, others):
    return (masks & others).sum() / (masks | others).sum()


@pytest.mark.parametrize(
    ("values", "bit"),
    [
        ((-3, 1, 7, 1), 1),
        ((3, -1, 2, 1), 1),
        ((1, 2, 3, 1), 0),
        ((0, 5, 9, 1), 1),
        ((0, 5, -9, 0), 0),
        ((3, 1, 3, 1), 0),
    ],
)
def test_pattern_bit(values, bit):
    assert pattern_bit(*map(np.float32, values)) == bit


@given(arrays(int, (2, 3, 3), elements=st.sampled_from([-4, -2, -1, 0, 1, 2, 8])))
def test_the_first_neighbour_is_the_highest_bit(derivatives):
    a, b = derivatives
    ratio = b[1, 1] / a[1, 1] if a[1, 1] else 0
    bits = [b[1 + y, 1 + x] - ratio * a[1 + y, 1 + x] > 0 for x, y in NEIGHBOURS]
    assert vector_patterns(a, b).tolist() == [np.packbits(bits).tolist()]


def test_gaussian_vectors_keep_log_euclidean_distances():
    random = np.random.default_rng(0)
    moments = np.array([second_moments(random.normal(mean, 1, (50, 3)), np.ones(50)) for mean in (0, 2)])
    first, second = (logm(matrix / np.linalg.det(matrix) ** (1 / 4)) for matrix in moments)
    assert np.linalg.norm(np.diff(gaussian_vectors(moments, 0), axis=0)) == pytest.approx(
        np.linalg.norm(first - second)
    )


def test_depth_in_metres_or_before_a_wall_is_described_alike():
    millimetres = drawn.depth("waving", 0)
    same = (np.where(millimetres, millimetres / 1024, np.nan), np.where(millimetres, millimetres, 4000))
    expected = DepthGaussian().describe(millimetres)
    for clip in same:
        np.testing.assert_allclose(DepthGaussian().describe(clip), expected, atol=1e-3)


@pytest.mark.parametrize("action", drawn.ACTIONS)
def test_background_subtraction_finds_the_whole_figure(action):
    masks = drawn.masks(action, 0)
    assert overlap(subtract_background(drawn.filmed(masks), drawn.wall()), masks) > 0.93
    assert overlap(subtract_background(drawn.filmed(masks)), masks) > 0.85


def test_background_subtraction_on_weizmann(shared):
    with np.load(shared / "data/weizmann/masks.npz") as sequences:
        for masks in (sequences[name] for name in sequences if name.startswith("moshe")):
            assert overlap(subtract_background(drawn.filmed(masks)), masks) > 0.85


def test_furniture_and_a_change_of_exposure_are_no_figure():
    masks = drawn.masks("walking", 0)
    video = drawn.filmed(masks)
    video[:, 5:25, 20:60] = 50
    video[12:] += 20
    assert overlap(subtract_background(video), masks) > 0.9
    with pytest.raises(ClipError, match="its background 96 x 96"):
        subtract_background(video, video[0, :, :96])


def test_dark_silhouettes_on_white_are_the_same():
    masks = drawn.masks("waving", 0)
    assert (silhouettes(~masks * np.uint8(255)) == masks).all()


@given(st.integers(9, 30))
def test_period(frames):
    lengths = 200 + 150 * np.cos(np.arange(frames) * 2 * np.pi / frames) + 0.5
    one_period = np.arange(400) < lengths[:, None, None]
    assert period(np.concatenate([one_period, one_period[:5]])) == frames
    assert period(one_period[: frames // 2]) == frames // 2


def test_the_second_svm_is_for_confused_actions_and_their_telling_bins():
    labels = np.arange(24) % 3
    rows = np.random.default_rng(0).normal(0, 0.1, (24, 1, 10))
    rows[labels == 2, 0, :5] += 3
    rows[labels == 1, 0, 9] += 0.4
    learnt = CSI(telling_share=0.1).fit_described(list(rows), labels).arrays_
    assert learnt["groups"].tolist() == [0, 0, 1]
    assert np.flatnonzero(learnt["second"][:-1].any(axis=1)).tolist() == [9]


def test_motion_history_is_brightest_where_newest():
    changed = np.array([[[1, 1, 0, 0]], [[0, 1, 0, 0]], [[0, 0, 1, 0]]], np.uint8) * 255
    assert motion_history(changed).tolist() == [[85, 170, 255, 0]]


def disc(masks, start, degrees):
    step = 2.5 * np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])
    for frame, mask in enumerate(masks):
        cv2.circle(mask, (start + frame * step).round().astype(int).tolist(), 12, 1, -1)


@given(st.integers(0, 359), st.integers(0, 359))
def test_each_moving_part_has_its_direction(left_degrees, right_degrees):
    masks = np.zeros((6, 80, 200), np.uint8)
    disc(masks, (40, 40), left_degrees)
    disc(masks, (160, 40), right_degrees)
    masks[:, 20:60, 90:110] = 1  # which stands still
    parts = sorted(moving_parts(timed_history(masks)), key=lambda part: part.x)
    assert len(parts) == 2
    for part, degrees in zip(parts, (left_degrees, right_degrees), strict=True):
        assert abs((part.direction - degrees + 180) % 360 - 180) < 20


@pytest.mark.parametrize(("action", "gesture"), [("waving", "waving"), ("clapping", "clapping"), ("walking", "none")])
def test_gestures_frame_by_frame(action, gesture):
    named = Counter(name for actor in range(3) for name in gestures(drawn.masks(action, actor))[4:])
    assert named.keys() <= {gesture, "none"}
    assert named[gesture] > 0.8 * named.total()


def test_a_still_figure_makes_no_gesture():
    assert gestures(drawn.masks("clapping", 0)[[0] * 5]) == ["none"] * 5


def test_hu_moments_name_the_newest_pose():
    clips, actions, _ = drawn.clips("silhouettes", range(3))
    poses = HuPose().fit([mask for clip in clips for mask in clip], np.repeat(actions, 24))
    turned = np.rot90(drawn.masks("waving", 5)[0]).repeat(2, axis=0).repeat(2, axis=1)
    two_poses = np.concatenate([drawn.masks("waving", 5), drawn.masks("clapping", 5)])
    assert poses.predict([turned, two_poses]).tolist() == ["waving", "clapping"]


def test_star_skeleton_finds_the_extremities():
    angles = np.radians([10, 80, 160, 205, 280])
    tips = 40 * np.column_stack([np.sin(angles), -np.cos(angles)])
    mask = np.zeros((120, 120), np.uint8)
    for tip in tips:
        cv2.line(mask, (60, 60), (tip + 60).round().astype(int).tolist(), 1, 5)
    found = star_skeleton(mask)
    assert len(found) == 5 and cdist(tips, found).min(axis=1).max() < 5
    assert np.degrees(star_angles(found)) == pytest.approx([10, -25, 20], abs=4)


@given(st.floats(0.04, 0.3))
def test_cycle_frequency(frequency):
    assert cycle_frequency(3 + np.sin(2 * np.pi * frequency * np.arange(80))) == pytest.approx(frequency, abs=0.004)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5))
def test_likelihood_is_the_sum_over_all_paths(symbols):
    random = np.random.default_rng(0)
    transitions, emissions = random.dirichlet([1] * 3, 3), random.dirichlet([1] * 4, 3).T
    paths = product(range(3), repeat=len(symbols))
    total = sum(emissions[symbols, path].prod() * transitions[list(path[:-1]), list(path[1:])].prod() for path in paths)
    assert log_likelihood(np.array(symbols), transitions, emissions) == pytest.approx(np.log(total / 3))


def test_an_hmm_learns_the_order_of_symbols():
    symbols = np.tile([0, 0, 1, 1, 2, 2], 6)
    model = train_hmm([symbols], 3, np.eye(3))
    assert log_likelihood(symbols, *model) > log_likelihood(symbols[::-1], *model) + 10


@given(*[arrays(np.float32, st.tuples(st.integers(1, 20), st.just(3)), elements=st.floats(-5, 5, width=32))] * 2)
def test_chamfer_distance(points, others):
    distances = cdist(points, others)
    expected = distances.min(axis=0).mean() + distances.min(axis=1).mean()
    assert chamfer_distances(points, others[None]) == pytest.approx([expected], abs=1e-4)


def test_words_of_the_same_clips_lie_together():
    counts = np.kron(np.eye(2), np.full((4, 3), 20)) + np.random.default_rng(0).integers(1, 4, (8, 6))
    places = diffusion_map(mutual_information(counts))
    distances = cdist(places, places)
    assert max(distances[:3, :3].max(), distances[3:, 3:].max()) < 0.2 * distances[:3, 3:].min()


@given(st.floats(0.001, 1000), st.floats(1, 500), st.permutations(range(7)))
def test_joints_are_normalised_whatever_their_units_place_and_order(scale, shift, order):
    joints = drawn.joints("waving", 0)
    found = normalised_joints((joints[:, order] + shift) * scale, 3)
    np.testing.assert_allclose(found, normalised_joints(joints, 3)[:, order], atol=1e-4)


def test_missing_joints_are_filled_in():
    clips, actions, _ = drawn.clips("skeletons", range(4))
    recognizer = SkeletonSVM().fit(clips[:9], actions[:9])
    whole = normalised_joints(clips[9], 3)
    for clip in clips[9:]:
        clip[5:7, 3], clip[12] = 0, np.nan
    padded = np.pad(clips[9], ((3, 2), (0, 0), (0, 0)))
    np.testing.assert_allclose(normalised_joints(padded, 3), whole, atol=0.1)
    for clip in clips[9:]:
        clip[:, 0] = np.nan
    assert recognizer.predict(clips[9:]).tolist() == actions[9:]
