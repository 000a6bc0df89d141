"""Skeletons made independent of place, size, units and the order of their joints, and their features."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d, median_filter

from stdetect.recognizers.base import ClipError, spelled
from stdetect.recognizers.clips import checked, spaced

_MOST_JOINTS = 200
_MOST_FRAMES = 120
_POSE_WEIGHT, _WAY_WEIGHT, _VELOCITY_WEIGHT, _ACCELERATION_WEIGHT = 0.4, 0.6, 2.8, 6.4
_COMPRESSION = 0.7  # a power that lifts small motions


def normalised_joints(clip: ArrayLike, coordinates: int) -> np.ndarray:
    """Frames x joints x coordinates, in body sizes from where the body is on average.

    A joint that is NaN or all zeros is missing. It is filled in from its own past and future, or left NaN if it is
    never seen. Frames with no joint before the first seen and after the last are dropped.
    """
    array = checked(clip, "frames x joints x coordinates")
    if not (2 <= array.shape[1] <= _MOST_JOINTS and 2 <= array.shape[2] <= 4):
        raise ClipError(f"is {spelled(array.shape)}, not frames x 2 to {_MOST_JOINTS} joints x 2 to 4 coordinates")
    joints = array[..., :coordinates].astype(float)
    is_seen = np.isfinite(joints).all(axis=2) & joints.any(axis=2)
    if is_seen.any(axis=0).sum() < 2:
        raise ClipError("has no skeleton: its joints are all zero or NaN")
    shown = np.flatnonzero(is_seen.any(axis=1))
    filled = np.full((np.ptp(shown) + 1, *joints.shape[1:]), np.nan)
    for joint in np.flatnonzero(ever := is_seen.any(axis=0)):
        times = np.flatnonzero(is_seen[:, joint])
        for axis, values in enumerate(joints[times, joint].T):
            filled[:, joint, axis] = np.interp(np.arange(len(filled)) + shown[0], times, values)
    known = median_filter(filled[:, ever], (3, 1, 1), mode="nearest")  # trackers lose a joint for a frame
    known = gaussian_filter1d(known, 1, axis=0, mode="nearest")
    size = np.median(np.linalg.norm(known - known.mean(axis=1, keepdims=True), axis=2).mean(axis=1))
    if not 0 < size < np.inf:
        raise ClipError("has no skeleton: its joints are all in one place")
    filled[:, ever] = (known - known.mean(axis=(0, 1))) / size
    return filled[spaced(len(filled), _MOST_FRAMES)].astype(np.float32)


def joint_features(joints: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Frames x joints x features, and a weight per frame that grows with its motion.

    The features are a joint's place on the body, its way from the first frame, and the time. A `window` of several
    frames adds its velocity and acceleration over those.
    """
    pose = joints - np.nanmean(joints, axis=1, keepdims=True)
    frames = np.arange(len(pose))
    before, after = (pose[np.clip(frames + end, 0, frames[-1])] for end in (-(window // 2), (window - 1) // 2))
    moves = [_WAY_WEIGHT * (pose - pose[0])]
    if window > 1:
        moves += [_VELOCITY_WEIGHT * (after - before), _ACCELERATION_WEIGHT * (after + before - 2 * pose)]
    moves = [move / (np.linalg.norm(move, axis=2, keepdims=True) + 0.01) ** (1 - _COMPRESSION) for move in moves]
    times = np.broadcast_to(np.linspace(-1, 1, len(pose), dtype=np.float32)[:, None, None], (*pose.shape[:2], 1))
    speeds = np.sqrt(np.nansum((after - before) ** 2, axis=(1, 2)))
    weights = np.sqrt(speeds / (speeds.mean() or 1) + 0.1)
    return np.concatenate([_POSE_WEIGHT * pose, *moves, times], axis=2), weights / weights.sum()


def varied(joints: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The clip as another take might be: seen a little askew, at an uneven pace, and trimmed differently."""
    count, axes = len(joints), joints.shape[2]
    pace = np.cumsum(np.r_[0, np.exp(random.normal(0, 0.25, 3))])
    first, last = np.array([0, 1]) + random.uniform(0, 0.1, 2) * [1, -1]
    length = max(round(count * np.exp(random.normal(0, 0.2))), 1)
    times = np.interp(np.linspace(first, last, length), pace / pace[-1], np.linspace(0, count - 1, len(pace)))
    before, share = times.astype(int), (times % 1)[:, None, None]
    paced = (1 - share) * joints[before] + share * joints[np.minimum(before + 1, count - 1)]
    return (paced @ (np.eye(axes) + random.normal(0, 0.1, (axes, axes)))).astype(np.float32)
