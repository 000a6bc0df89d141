"""Aligned training samples as cells, which is all that training needs and all that is shipped."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stdetect.detection.model import VERSION
from stdetect.formats.archive import read_archive, write_archive


class Status(IntEnum):
    """What is known of a frame of a clip."""

    BACKGROUND = 0
    UNCHECKED = 1  # probably background, but nobody said so
    BUSY = 2  # in or near an event, be it a difficult one


class Still(NamedTuple):
    """HOG cells around a box. `action` is empty for background."""

    cells: np.ndarray
    action: str
    checked: bool = True


class Example(NamedTuple):
    """An event within a clip, in its frames. `end` is exclusive."""

    action: str
    start: int
    keyframe: int
    end: int


class Clip(NamedTuple):
    """HOF cells along a track."""

    cells: np.ndarray
    status: np.ndarray
    examples: tuple[Example, ...] = ()


@dataclass
class Samples:
    stills: list[Still] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)  # fingerprints

    def extend(self, others: Iterable["Samples"]) -> "Samples":
        for other in others:
            self.stills += other.stills
            self.clips += other.clips
            self.videos += other.videos
        return self

    def examples(self, action: str) -> list[Example]:
        return [example for clip in self.clips for example in clip.examples if example.action == action]

    def unchecked(self) -> "Samples":
        """The same samples for an action that nobody looked for in them."""
        return replace(
            self,
            stills=[still._replace(checked=False) for still in self.stills],
            clips=[clip._replace(status=np.maximum(clip.status, Status.UNCHECKED)) for clip in self.clips],
        )

    def save(self, path: Path) -> None:
        header = {
            "stills": [(still.action, still.checked) for still in self.stills],
            "clips": [(len(clip.cells), clip.examples) for clip in self.clips],
            "videos": self.videos,
        }
        arrays = {
            "stills": _packed(np.array([still.cells for still in self.stills])),
            "clips": _packed(np.concatenate([clip.cells for clip in self.clips])),
            "status": np.concatenate([clip.status for clip in self.clips]).astype(np.uint8),
        }
        write_archive(path, "samples", VERSION, header, arrays)


def load_samples(path: Path) -> Samples:
    with read_archive(path, "samples", VERSION) as (header, arrays):
        stills = zip(_unpacked(arrays["stills"]), header["stills"], strict=True)
        ends = np.cumsum([length for length, _ in header["clips"]])[:-1]
        cells, statuses = np.split(_unpacked(arrays["clips"]), ends), np.split(arrays["status"], ends)
        examples = [tuple(Example(*example) for example in listed) for _, listed in header["clips"]]
        clips = [Clip(*parts) for parts in zip(cells, statuses, examples, strict=True)]
        return Samples([Still(pattern, *labels) for pattern, labels in stills], clips, header["videos"])


def _packed(cells: np.ndarray) -> np.ndarray:
    """Two bins to a byte, and each pair in a plane of its own, which compresses best."""
    return np.ascontiguousarray(np.moveaxis(cells[..., ::2] << 4 | cells[..., 1::2], -1, 0))


def _unpacked(planes: np.ndarray) -> np.ndarray:
    return np.stack([half for plane in planes for half in (plane >> 4, plane & 15)], axis=-1)
