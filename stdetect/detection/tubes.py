"""All that is kept of a film's pictures: cells and crops along each track. They are the same for every action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    """Frames count from the track's first. Poses are in the pixels of the picture as shown."""

    shot: int
    own: range  # the frames that may be keyframes
    shown_size: tuple[int, int]
    times_s: np.ndarray  # when each frame comes and goes
    poses: np.ndarray
    confidence: np.ndarray
    shapes: np.ndarray  # HOG cells of `keyframes`
    flow: np.ndarray
    crops: list[bytes]

    @property
    def keyframes(self) -> np.ndarray:
        return _keyframes(len(self.poses))

    def crop_near(self, frame: int) -> bytes:
        return self.crops[(frame - self.own.start) // _CROP_STEP]


def follow(track: Track, stretch: Stretch, pictures: Sequence[Pyramid], converter: Converter, box_kind: str) -> Tube:
    frames = stretch.frames[track.first : track.frames.stop]
    own = range(max(stretch.own.start - track.first, 0), min(stretch.own.stop - track.first, len(frames)))
    cropped = (min(first + _CROP_STEP // 2, own[-1]) for first in own[::_CROP_STEP])
    return Tube(
        stretch.shot,
        own,
        converter.shown_size,
        np.array([(frame.time_s, frame.end_s) for frame in frames]),
        (track.poses + np.array([*stretch.offset, 0])) / converter.shrink,
        track.confidence,
        np.array([keyframe_cells(pictures[track.first + i], track.poses[i]) for i in _keyframes(len(frames))]),
        cuboid_cells(pictures, [frame.time_s for frame in stretch.frames], track),
        [cut_crop(frames[i].pixels, frames[i].chroma, track.poses[i], box_kind) for i in cropped],
    )


def _keyframes(frame_count: int) -> np.ndarray:
    return np.union1d(np.arange(0, frame_count, KEYFRAME_STEP), [frame_count - 1])
