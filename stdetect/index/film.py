"""One film's index: its parts, the verifier's vectors, and the hits of each model that was asked."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.errors import InputError
from stdetect.formats.archive import digest, read_archive, write_archive
from stdetect.formats.files import atomic_write
from stdetect.formats.hits import NO_BOXES, Hit
from stdetect.index.folder import ABOUT, Index
from stdetect.index.identity import bytes_digest, code_digest, content_digest, file_state, is_settled
from stdetect.index.parts import Arrays, Part, part_contents, read_part, split
from stdetect.index.timing import keep_listing
from stdetect.video.listing import Listing


@dataclass(frozen=True)
class Answer:
    """One action's hits in one film, best first, not yet named after the video."""

    hits: list[Hit]
    duration_s: float
    problems: list[str]


class FilmIndex:
    """Without an `index` it holds nothing and keeps nothing."""

    def __init__(
        self, index: Index | None, video: Path, context: tuple[int, int], read: Callable[[Path], str] = bytes_digest
    ) -> None:
        self._index, self._video = index, video
        self._keeps_parts = index is not None
        if index:
            self._state, self._settled = file_state(video), is_settled(video)
            self._folder = index.folder / f"{content_digest(video, index, read)}-{digest(code_digest(), context)}"
            with suppress(OSError):
                os.utime(self._folder)

    def load_answer(self, question: str) -> Answer | None:
        def answer(header: dict[str, Any], arrays: Arrays) -> Answer:
            followed = iter(split(arrays["boxes"], arrays["lengths"]))
            action, kind = header["action"], header["box_kind"]
            hits = [
                Hit("", action, score, start_s, keyframe_s, end_s, tuple(box), event, kind, next(followed))
                for score, start_s, keyframe_s, end_s, box, event in header["hits"]
            ]
            return Answer(hits, header["duration_s"], header["problems"])

        return self._load(f"hits-{question}", answer)

    def save_answer(self, question: str, answer: Answer) -> None:
        header = {
            "action": answer.hits[0].action if answer.hits else "",
            "box_kind": answer.hits[0].box_kind if answer.hits else "",
            "hits": [(h.score, h.start_s, h.keyframe_s, h.end_s, h.box, h.event) for h in answer.hits],
            "duration_s": answer.duration_s,
            "problems": answer.problems,
        }
        boxes = [hit.boxes for hit in answer.hits]
        arrays = {"boxes": np.concatenate([NO_BOXES, *boxes]), "lengths": np.array(list(map(len, boxes)), int)}
        self._save(f"hits-{question}", header, arrays)

    def load_parts(self, trackers: Set[str]) -> Iterator[Part]:
        """From the film's start, for as long as all the trackers have them."""
        for number in count():
            loaded = [self._load(f"part-{number}-{tracker}", read_part) for tracker in sorted(trackers)]
            if len(parts := [part for part in loaded if part]) < len(loaded):
                return
            yield replace(parts[0], tubes={tracker: tubes for part in parts for tracker, tubes in part.tubes.items()})

    def save_part(self, part: Part) -> None:
        for tracker in part.tubes:
            # Parts after a missing one are of no use, and would take the room that the hits need.
            if self._keeps_parts:
                self._keeps_parts = self._save(f"part-{part.number}-{tracker}", *part_contents(part, tracker))

    def load_looks(self, part: Part) -> dict[str, np.ndarray]:
        """Vectors by the digest of their crop."""
        looks = self._load(f"looks-{part.number}", lambda h, a: dict(zip(h["crops"], a["vectors"], strict=True)))
        return looks or {}

    def save_looks(self, part: Part, looks: dict[str, np.ndarray]) -> None:
        if looks:
            self._save(f"looks-{part.number}", {"crops": list(looks)}, {"vectors": np.array(list(looks.values()))})

    def save_listing(self, listing: Listing) -> None:
        if self._index and self._settled and self._is_unchanged():
            keep_listing(self._index, self._video, self._state, listing)

    def _is_unchanged(self) -> bool:
        return self._video.is_file() and file_state(self._video) == self._state

    def _load[Loaded](self, name: str, parse: Callable[[dict[str, Any], Arrays], Loaded]) -> Loaded | None:
        if self._index:
            # The archive's checksums catch damage, and what is damaged is made again.
            with suppress(InputError), read_archive(self._folder / f"{name}.npz", "index", 1) as contents:
                return parse(*contents)
        return None

    def _save(self, name: str, header: Mapping[str, Any], arrays: Arrays) -> bool:
        if not self._index:
            return False
        if not self._is_unchanged():
            self._index.note(f"{self._video}: changed while it was scanned, so its hits may be out of date")
            return False
        if not (self._folder / ABOUT).exists():
            self._index.write(self._folder / ABOUT, self._describe)
        write = partial(write_archive, kind="index", version=1, header=header, arrays=arrays, compress=False)
        return self._index.write(self._folder / f"{name}.npz", write)

    def _describe(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(json.dumps({"video": str(self._video.absolute())}).encode())
