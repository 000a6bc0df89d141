"""One film's index: its parts, the verifier's vectors, and the hits of each model that was asked."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from stdetect.detection.parts import Part
from stdetect.detection.tubes import Tube
from stdetect.errors import InputError
from stdetect.features.packing import packed, unpacked
from stdetect.formats.archive import digest, read_archive, write_archive
from stdetect.formats.files import atomic_write
from stdetect.formats.hits import Hit
from stdetect.index.folder import ABOUT, Index
from stdetect.index.identity import code_digest, content_digest, file_state
from stdetect.video.shots import Bookmark

Loaded = TypeVar("Loaded")
Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Answer:
    """One action's hits in one film, best first, not yet named after the video."""

    hits: list[Hit]
    duration_s: float
    problems: list[str]


class FilmIndex:
    """Without an `index` it holds nothing and keeps nothing."""

    def __init__(self, index: Index | None, video: Path, context: tuple[int, int]) -> None:
        self._index, self._video = index, video
        if index:
            self._state = file_state(video)
            self._folder = index.folder / f"{content_digest(video, index)}-{digest(code_digest(), context)}"
            with suppress(OSError):
                os.utime(self._folder)

    def load_answer(self, question: str) -> Answer | None:
        def answer(header: dict[str, Any], _: Arrays) -> Answer:
            hits = [
                Hit("", header["action"], score, start_s, keyframe_s, end_s, tuple(box), event)
                for score, start_s, keyframe_s, end_s, box, event in header["hits"]
            ]
            return Answer(hits, header["duration_s"], header["problems"])

        return self._load(f"hits-{question}", answer)

    def save_answer(self, question: str, answer: Answer) -> None:
        header = {
            "action": answer.hits[0].action if answer.hits else "",
            "hits": [(h.score, h.start_s, h.keyframe_s, h.end_s, h.box, h.event) for h in answer.hits],
            "duration_s": answer.duration_s,
            "problems": answer.problems,
        }
        self._save(f"hits-{question}", header, {})

    def load_parts(self, trackers: Set[str]) -> Iterator[Part]:
        """From the film's start, for as long as all the trackers have them."""
        for number in count():
            loaded = [self._load(f"part-{number}-{tracker}", _part) for tracker in sorted(trackers)]
            if len(parts := [part for part in loaded if part]) < len(loaded):
                return
            yield replace(parts[0], tubes={tracker: tubes for part in parts for tracker, tubes in part.tubes.items()})

    def save_part(self, part: Part) -> None:
        for tracker, tubes in part.tubes.items() if self._index else ():
            header = vars(part) | {"tubes": [_tube_header(tube) for tube in tubes], "tracker": tracker}
            self._save(f"part-{part.number}-{tracker}", header, _tube_arrays(tubes) if tubes else {})

    def load_looks(self, part: Part) -> dict[str, np.ndarray]:
        """Vectors by the digest of their crop."""
        looks = self._load(f"looks-{part.number}", lambda h, a: dict(zip(h["crops"], a["vectors"], strict=True)))
        return looks or {}

    def save_looks(self, part: Part, looks: dict[str, np.ndarray]) -> None:
        if looks:
            self._save(f"looks-{part.number}", {"crops": list(looks)}, {"vectors": np.array(list(looks.values()))})

    def _load(self, name: str, parse: Callable[[dict[str, Any], Arrays], Loaded]) -> Loaded | None:
        if self._index:
            # The archive's checksums catch damage, and what is damaged is made again.
            with suppress(InputError), read_archive(self._folder / f"{name}.npz", "index", 1) as contents:
                return parse(*contents)
        return None

    def _save(self, name: str, header: Mapping[str, Any], arrays: Arrays) -> None:
        if not self._index:
            return
        if not self._video.is_file() or file_state(self._video) != self._state:
            self._index.note(f"{self._video}: changed while it was scanned, so its hits may be out of date")
            return
        if not (self._folder / ABOUT).exists():
            self._index.write(self._folder / ABOUT, self._describe)
        write = partial(write_archive, kind="index", version=1, header=header, arrays=arrays, compress=False)
        self._index.write(self._folder / f"{name}.npz", write)

    def _describe(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(json.dumps({"video": str(self._video.absolute())}).encode())


_PER_FRAME = ("times_s", "poses", "confidence")


def _tube_header(tube: Tube) -> list[Any]:
    lengths = len(tube.poses), len(tube.shapes), [len(crop) for crop in tube.crops]
    return [tube.shot, (tube.own.start, tube.own.stop), tube.shown_size, *lengths]


def _tube_arrays(tubes: list[Tube]) -> Arrays:
    return {
        **{name: np.concatenate([getattr(tube, name) for tube in tubes]) for name in _PER_FRAME},
        "shapes": packed(np.concatenate([tube.shapes for tube in tubes])),
        "flow": packed(np.concatenate([tube.flow for tube in tubes])),
        "crops": np.frombuffer(b"".join(crop for tube in tubes for crop in tube.crops), np.uint8),
    }


def _part(header: dict[str, Any], arrays: Arrays) -> Part:
    tubes = []
    if header["tubes"]:
        shots, owns, sizes, frames, keyframes, crop_lengths = zip(*header["tubes"], strict=True)
        per_frame = [_split(arrays[name], frames) for name in _PER_FRAME]
        cells = _split(unpacked(arrays["shapes"]), keyframes), _split(unpacked(arrays["flow"]), frames)
        crops = _split(arrays["crops"], [sum(lengths) for lengths in crop_lengths])
        for index, (shot, own, size) in enumerate(zip(shots, owns, sizes, strict=True)):
            times_s, poses, confidence, shapes, flow = (column[index] for column in (*per_frame, *cells))
            its_crops = [crop.tobytes() for crop in _split(crops[index], crop_lengths[index])]
            tubes.append(Tube(shot, range(*own), tuple(size), times_s, poses, confidence, shapes, flow, its_crops))
    plain = {name: header[name] for name in ("number", "start_s", "end_s", "problems", "sound")}
    return Part(tubes={header["tracker"]: tubes}, next=header["next"] and Bookmark(*header["next"]), **plain)


def _split(array: np.ndarray, lengths: Any) -> list[np.ndarray]:
    return np.split(array, np.cumsum(lengths)[:-1])
