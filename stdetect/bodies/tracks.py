"""Follow people through a stretch, keeping their boxes, their flow, and a few crops."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from stdetect.bodies.primer import People, PersonPrimer
from stdetect.boxes import area, from_poses, interpolated, iou
from stdetect.detection.tracks import linked, looked_at
from stdetect.detection.tubes import Tube, own_frames, placed_tube
from stdetect.features.hof import hof
from stdetect.features.lanes import LANES
from stdetect.features.patches import Framing, Pyramid
from stdetect.parallel import ordered_map
from stdetect.verifier.crops import cut_crop
from stdetect.video.pictures import Converter
from stdetect.video.reader import RATE, Frame
from stdetect.video.shots import Stretch

FRAMING = Framing(cells=24, cells_per_box=21, drop=0)
_WEAKEST = 0.35  # a sighting less probable than this is evidence against a track
_DOUBT_WEIGHT, _SIZE_WEIGHT = 3.0, 1.5
_UNCHANGED = 24  # grey levels, in the cell of a thumbnail that changed most
_LONGEST_CLIP_S = 20


class Effort(NamedTuple):
    primer_step: int  # frames between looks
    crops_per_s: float  # of the largest person


_FILM_EFFORT, CLIP_EFFORT = Effort(RATE * 2 // 3, 0.7), Effort(RATE // 3, 3)


def effort_for(length_s: float | None) -> Effort:
    """A short clip is usually all action, and costs little."""
    return CLIP_EFFORT if length_s and length_s <= _LONGEST_CLIP_S else _FILM_EFFORT


@dataclass(frozen=True)
class Person:
    """A box for each frame from `first` on, and what is to be added to the log-odds of any action there."""

    first: int
    boxes: np.ndarray
    confidence: np.ndarray

    @property
    def frames(self) -> range:
        return range(self.first, self.first + len(self.boxes))

    @property
    def poses(self) -> np.ndarray:
        """Centre and side of a steady square around the box."""
        squares = _squares(self.boxes)
        return np.column_stack([_smoothed(squares[:, :2], 1.5), _smoothed(squares[:, 2], 4)])


def track_people(frames: Sequence[Frame], primer: PersonPrimer, effort: Effort) -> list[Person]:
    seen = looked_at(len(frames), effort.primer_step)
    found = _sightings([frames[frame] for frame in seen], primer)
    look = np.repeat(np.arange(len(seen)), [len(people.boxes) for people in found])
    boxes, probabilities = (np.concatenate(column) for column in zip(*found, strict=True))
    # A shot is usually about the person who is largest in it.
    largest = np.array([(area(people.boxes) * people.probabilities).max(initial=1) for people in found])
    sizes = np.minimum(area(boxes) / largest[look], 1)
    confidence = _DOUBT_WEIGHT * np.log(probabilities) + _SIZE_WEIGHT * np.log(sizes + 0.02)

    def person(chain: np.ndarray) -> Person:
        first, last = look[chain[[0, -1]]]
        span = np.arange(seen[first - 1] + 1 if first else 0, seen[last + 1] if last + 1 < len(seen) else len(frames))
        path = interpolated(np.column_stack([seen[look[chain]], boxes[chain]]), span)
        sure = np.interp(span, seen[look[chain]], confidence[chain])
        return Person(int(span[0]), _smoothed(path, 1), _smoothed(sure, RATE))

    evidence = (probabilities - _WEAKEST) * (0.5 + 0.5 * np.sqrt(sizes))
    reach = from_poses(_squares(boxes), 1)  # someone who runs is clear of their own narrow box by the next look
    return linked(seen, look, boxes, evidence, person, lambda track: track.boxes, iou, reach)


def _squares(boxes: np.ndarray) -> np.ndarray:
    """Centre and side."""
    return np.column_stack([(boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)])


def _sightings(frames: Sequence[Frame], primer: PersonPrimer) -> list[People]:
    """The primer is the costliest step, so it rests while nobody moves."""
    last, changed, latest = None, [], []
    for frame in frames:
        thumbnail = cv2.resize(frame.pixels, (16, 12), interpolation=cv2.INTER_AREA)
        if last is None or cv2.norm(thumbnail, last, cv2.NORM_INF) > _UNCHANGED * (thumbnail.std() + 10) / 60:
            last = thumbnail
            changed.append(frame)
        latest.append(len(changed) - 1)
    found = list(ordered_map(primer.find, changed))  # a short clip is one stretch, and would use one core
    return [found[index] for index in latest]


def body_cells(person: Person, frames: Sequence[Frame], pictures: Sequence[Pyramid]) -> np.ndarray:
    patches = (FRAMING.cut(pictures[i], pose, 0) for i, pose in zip(person.frames, person.poses, strict=True))
    return hof(patches, [frames[i].time_s for i in person.frames])


def body_crops(person: Person, frames: Sequence[Frame], span: range, count: int) -> dict[int, bytes]:
    """Crops spread over those of the person's frames, by frame: in turns a close one, and one with the surroundings."""
    poses, crops = person.poses, {}
    for number, index in enumerate(span[int((n + 0.5) * len(span) / count)] for n in range(count)):
        frame = frames[person.first + index]
        crops[index] = cut_crop(frame.pixels, frame.chroma, poses[index], "scene" if number % 2 else "body")
    return crops


def follow_person(
    person: Person, stretch: Stretch, pictures: Sequence[Pyramid], converter: Converter, effort: Effort
) -> Tube:
    own = own_frames(person.frames, stretch)
    count = max(
        round(len(own) / RATE * effort.crops_per_s * min(1.5 * np.exp(person.confidence.max() / _SIZE_WEIGHT), 1)), 1
    )
    return placed_tube(
        stretch,
        person.frames,
        converter,
        person.boxes,
        person.confidence,
        np.zeros((0, 1, 1, LANES), np.uint8),
        body_cells(person, stretch.frames, pictures),
        body_crops(person, stretch.frames, own, count),
    )


def _smoothed(values: np.ndarray, width: float) -> np.ndarray:
    frames = np.arange(len(values))
    weights = np.exp(-0.5 * ((frames[:, None] - frames) / width) ** 2)
    return weights / weights.sum(axis=1, keepdims=True) @ values
