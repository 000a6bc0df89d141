"""The moving pictures of hits that a report holds."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stdetect.parallel import ordered_map
from stdetect.progress import progress_bar
from stdetect.review.films import Films
from stdetect.review.html import jpeg
from stdetect.video.seeking import SeekableFilm

_MOST_IN_A_PASS = 24  # whose pictures are held together
_PREVIEW_PIXELS = 384 * 216
PREVIEW_RATE = 8
_MOST_BEFORE_S, _MOST_AFTER_S, _SHORTEST_S = 1.0, 1.5, 1.0

Item = dict[str, Any]  # what `hit_data` gives, and what a report adds to that


class _Pass(NamedTuple):
    film: SeekableFilm
    wanted: list[tuple[Item, list[int]]]  # with its frames


def add_previews(films: Films, items: Sequence[Item], progress: bool) -> None:
    with progress_bar("Making previews", len(items), "hits", progress) as bar:
        for count in ordered_map(_make, _passes(films, items)):
            bar.update(count)


def _passes(films: Films, items: Sequence[Item]) -> list[_Pass]:
    """Previews that would be decoded from the same keyframe are made together."""
    passes: list[_Pass] = []
    for item in sorted(items, key=lambda item: (item["film"], item["keyframe_s"])):
        numbers = _preview_frames(film := films[item["film"]], item)
        last = passes[-1].wanted if passes and passes[-1].film is film else []
        if 0 < len(last) < _MOST_IN_A_PASS and film.decoding_starts(numbers[0]) <= last[-1][1][-1]:
            last.append((item, numbers))
        else:
            passes.append(_Pass(film, [(item, numbers)]))
    return passes


def _make(job: _Pass) -> int:
    """Each is the frames around the keyframe, one under the other in a single picture. Gives how many."""
    film, needed = job.film, sorted({number for _, numbers in job.wanted for number in numbers})
    pictures = dict(zip(needed, film.pictures(needed, _PREVIEW_PIXELS), strict=True))
    for item, numbers in job.wanted:
        strip = jpeg(np.concatenate([pictures[number] for number in numbers]), 70)
        item["preview"] = {
            "strip": f"data:image/jpeg;base64,{base64.b64encode(strip).decode()}",
            "times": film.times[numbers].round(3).tolist(),
            "keyframe": numbers.index(film.frame_at(item["keyframe_s"])),
            "size": film.size,
        }
    return len(job.wanted)


def _preview_frames(film: SeekableFilm, item: Item) -> list[int]:
    keyframe_s = item["keyframe_s"]
    padding_s = max(_SHORTEST_S - (item["end_s"] - item["start_s"]), 0) / 2
    before_s = np.clip(keyframe_s - item["start_s"] + padding_s, 0, _MOST_BEFORE_S)
    after_s = np.clip(item["end_s"] - keyframe_s + padding_s - 0.01, 0, _MOST_AFTER_S)
    steps = range(-int(before_s * PREVIEW_RATE), int(after_s * PREVIEW_RATE) + 1)
    return sorted({film.frame_at(keyframe_s + step / PREVIEW_RATE) for step in steps})
