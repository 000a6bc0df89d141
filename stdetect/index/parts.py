"""A part of a film, about a minute of tubes, and how it is stored: as a header and a few long arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from stdetect.detection.tubes import Tube
from stdetect.features.packing import packed, unpacked
from stdetect.video.shots import Bookmark

Arrays = Mapping[str, np.ndarray]
_PER_FRAME = ("times_s", "boxes", "confidence")


@dataclass(frozen=True)
class Part:
    number: int
    tubes: dict[str, list[Tube]]  # by tracker
    start_s: float
    end_s: float
    next: Bookmark | None  # None at the film's end
    problems: list[str]  # of the whole film, in its last part
    sound: bool  # no damage so far
    next_reel: int  # that the next part is in


def part_contents(part: Part, tracker: str) -> tuple[dict[str, Any], Arrays]:
    """The header and arrays for one tracker's tubes."""
    tubes = part.tubes[tracker]
    header = vars(part) | {"tubes": [_tube_header(tube) for tube in tubes], "tracker": tracker}
    return header, _tube_arrays(tubes) if tubes else {}


def _tube_header(tube: Tube) -> list[Any]:
    lengths = len(tube.boxes), len(tube.shapes), [len(crop) for crop in tube.crops]
    return [tube.shot, (tube.own.start, tube.own.stop), tube.shown_size, *lengths, tube.crop_frames.tolist()]


def _tube_arrays(tubes: list[Tube]) -> Arrays:
    return {
        **{name: np.concatenate([getattr(tube, name) for tube in tubes]) for name in _PER_FRAME},
        "shapes": packed(np.concatenate([tube.shapes for tube in tubes])),
        "flow": packed(np.concatenate([tube.flow for tube in tubes])),
        "crops": np.frombuffer(b"".join(crop for tube in tubes for crop in tube.crops), np.uint8),
    }


def read_part(header: dict[str, Any], arrays: Arrays) -> Part:
    tubes = []
    if header["tubes"]:
        shots, owns, sizes, frames, keyframes, crop_lengths, crop_frames = zip(*header["tubes"], strict=True)
        per_frame = [split(arrays[name], frames) for name in _PER_FRAME]
        cells = split(unpacked(arrays["shapes"]), keyframes), split(unpacked(arrays["flow"]), frames)
        crops = split(arrays["crops"], [sum(lengths) for lengths in crop_lengths])
        for index, (shot, own, size) in enumerate(zip(shots, owns, sizes, strict=True)):
            times_s, boxes, confidence, shapes, flow = (column[index] for column in (*per_frame, *cells))
            seen = [crop.tobytes() for crop in split(crops[index], crop_lengths[index])], np.array(crop_frames[index])
            tubes.append(Tube(shot, range(*own), tuple(size), times_s, boxes, confidence, shapes, flow, *seen))
    plain = {name: header[name] for name in ("number", "start_s", "end_s", "problems", "sound", "next_reel")}
    return Part(tubes={header["tracker"]: tubes}, next=header["next"] and Bookmark(*header["next"]), **plain)


def split(array: np.ndarray, lengths: Any) -> list[np.ndarray]:
    return np.split(array, np.cumsum(lengths)[:-1])
