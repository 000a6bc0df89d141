"""All that is kept of a film's pictures: cells and crops along each track. They are the same for every action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stdetect.boxes import from_poses, to_poses
from stdetect.detection.tracks import Track
from stdetect.detection.windows import cuboid_cells, keyframe_cells
from stdetect.features.patches import Pyramid
from stdetect.verifier.crops import cut_crop
from stdetect.video.pictures import Converter
from stdetect.video.shots import Stretch

KEYFRAME_STEP = 2  # frames between the keyframes that are tried
_CROP_STEP = 4


@dataclass(frozen=True)
class Tube:
    """Frames count from the track's first. Boxes are in the pixels of the picture as shown."""

    shot: int
    own: range  # the frames that may be keyframes
    shown_size: tuple[int, int]
    times_s: np.ndarray  # when each frame comes and goes
    boxes: np.ndarray  # square around a head
    confidence: np.ndarray
    shapes: np.ndarray  # HOG cells of `keyframes`; none for a whole body
    flow: np.ndarray
    crops: list[bytes]
    crop_frames: np.ndarray

    @property
    def keyframes(self) -> np.ndarray:
        return _keyframes(len(self.boxes))

    @property
    def poses(self) -> np.ndarray:
        return to_poses(self.boxes, 1)

    def crop_near(self, frame: int) -> bytes:
        return self.crops[np.abs(self.crop_frames - frame - 0.5).argmin()]


def follow(track: Track, stretch: Stretch, pictures: Sequence[Pyramid], converter: Converter, box_kind: str) -> Tube:
    frames, own = stretch.frames[track.first : track.frames.stop], own_frames(track.frames, stretch)
    cropped = (min(first + _CROP_STEP // 2, own[-1]) for first in own[::_CROP_STEP])
    return placed_tube(
        stretch,
        track.frames,
        converter,
        from_poses(track.poses, 1),
        track.confidence,
        np.array([keyframe_cells(pictures[track.first + i], track.poses[i]) for i in _keyframes(len(frames))]),
        cuboid_cells(pictures, [frame.time_s for frame in stretch.frames], track),
        {i: cut_crop(frames[i].pixels, frames[i].chroma, track.poses[i], box_kind) for i in cropped},
    )


def own_frames(frames: range, stretch: Stretch) -> range:
    """Those of a track's frames that the stretch answers for, counted from the track's first."""
    return range(max(stretch.own.start - frames.start, 0), min(stretch.own.stop - frames.start, len(frames)))


def placed_tube(
    stretch: Stretch,
    frames: range,
    converter: Converter,
    boxes: np.ndarray,
    confidence: np.ndarray,
    shapes: np.ndarray,
    flow: np.ndarray,
    crops: Mapping[int, bytes],
) -> Tube:
    """From a stretch's frames and pixels to the film's."""
    times_s = np.array([(stretch.frames[i].time_s, stretch.frames[i].end_s) for i in frames])
    shown = (boxes + stretch.offset * 2) / converter.shrink
    where = stretch.shot, own_frames(frames, stretch), converter.shown_size
    return Tube(*where, times_s, shown, confidence, shapes, flow, list(crops.values()), np.array(list(crops)))


def to_ms(seconds: float) -> float:
    """Rounded up, so that the time still names the same frame."""
    return int(np.ceil(seconds * 1000 - 1e-6)) / 1000


def _keyframes(frame_count: int) -> np.ndarray:
    return np.union1d(np.arange(0, frame_count, KEYFRAME_STEP), [frame_count - 1])
