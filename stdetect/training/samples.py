"""Aligned training samples as cells and vectors: all that training needs, and all that is shipped."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stdetect.features.packing import packed, unpacked
from stdetect.formats.archive import MODEL_VERSION, read_archive, write_archive
from stdetect.verifier.head import VECTOR_SHAPE

_LEVELS_PER_SPREAD = 8  # of a stored vector's numbers; finer steps would only keep int8's noise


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


class Look(NamedTuple):
    """A crop for the verifier, and later its vector in place of it. `action` is empty for background."""

    crop: bytes
    action: str
    checked: bool = True
    vector: np.ndarray | None = None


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


class Moment(NamedTuple):
    """A span of a person's track. `action` is empty for background. `look` takes the place of the crops."""

    action: str
    checked: bool
    frames: int
    steady: np.ndarray
    sided: np.ndarray
    crops: tuple[bytes, ...]
    look: np.ndarray | None = None
    video: str = ""  # its fingerprint


def rejection(action: str) -> str:
    """The label of what was found not to be that action. No action can have such a name."""
    return f"-{action}"


def quantised(rows: np.ndarray, levels_per_spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Bytes, and the centre and step of each column."""
    centre = rows.mean(axis=0)
    steps = np.maximum(rows.std(axis=0) / levels_per_spread, np.abs(rows - centre).max(axis=0) / 127) + 1e-9
    return np.round((rows - centre) / steps).astype(np.int8), np.array([centre, steps])


@dataclass
class Samples:
    stills: list[Still] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)  # fingerprints
    looks: list[Look] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)  # for whole-body actions; not saved with the rest

    def extend(self, others: Iterable[Samples]) -> Samples:
        for other in others:
            self.stills += other.stills
            self.clips += other.clips
            self.videos += other.videos
            self.looks += other.looks
            self.moments += other.moments
        return self

    def examples(self, action: str) -> list[Example]:
        return [example for clip in self.clips for example in clip.examples if example.action == action]

    def judged_for(self, action: str) -> Samples:
        """Without what was rejected as another action, which may well be this one."""

        def known(label: str) -> bool:
            return label == rejection(action) or not label.startswith(rejection(""))

        return replace(
            self,
            stills=[still for still in self.stills if known(still.action)],
            looks=[look for look in self.looks if known(look.action)],
            clips=[clip._replace(examples=tuple(e for e in clip.examples if known(e.action))) for clip in self.clips],
        )

    def unchecked(self) -> Samples:
        """The same samples for an action that nobody looked for in them."""
        return replace(
            self,
            stills=[still._replace(checked=False) for still in self.stills],
            looks=[look._replace(checked=False) for look in self.looks],
            clips=[clip._replace(status=np.maximum(clip.status, Status.UNCHECKED)) for clip in self.clips],
        )

    def save(self, path: Path) -> None:
        header = {
            "stills": [(still.action, still.checked) for still in self.stills],
            "clips": [(len(clip.cells), clip.examples) for clip in self.clips],
            "videos": self.videos,
            "looks": [(look.action, look.checked) for look in self.looks],
        }
        vectors = np.array([look.vector for look in self.looks], np.float32).reshape(-1, *VECTOR_SHAPE)
        levels, scale = quantised(vectors, _LEVELS_PER_SPREAD)
        arrays = {
            "stills": packed(np.array([still.cells for still in self.stills])),
            "clips": packed(np.concatenate([clip.cells for clip in self.clips])),
            "status": np.concatenate([clip.status for clip in self.clips]).astype(np.uint8),
            "looks": levels,
            "look_scale": scale,
        }
        write_archive(path, "samples", MODEL_VERSION, header, arrays)


def load_samples(path: Path) -> Samples:
    with read_archive(path, "samples", MODEL_VERSION) as (header, arrays):
        stills = zip(unpacked(arrays["stills"]), header["stills"], strict=True)
        ends = np.cumsum([length for length, _ in header["clips"]])[:-1]
        cells, statuses = np.split(unpacked(arrays["clips"]), ends), np.split(arrays["status"], ends)
        examples = [tuple(Example(*example) for example in listed) for _, listed in header["clips"]]
        clips = [Clip(*parts) for parts in zip(cells, statuses, examples, strict=True)]
        centre, steps = arrays["look_scale"]
        vectors = zip(header["looks"], (arrays["looks"] * steps + centre).astype(np.float16), strict=True)
        looks = [Look(b"", action, checked, vector) for (action, checked), vector in vectors]
        return Samples([Still(pattern, *labels) for pattern, labels in stills], clips, header["videos"], looks)
