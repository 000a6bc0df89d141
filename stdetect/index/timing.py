"""Turn frame numbers into seconds. That takes a reading of the whole file, so a large film's listing is kept."""

import os
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.errors import InputError
from stdetect.formats.annotations import LabelledVideo
from stdetect.formats.archive import digest, read_archive, write_archive
from stdetect.index.folder import Index
from stdetect.index.identity import code_digest, file_state, is_settled
from stdetect.video.listing import Listing
from stdetect.video.source import Source, read_listing

EventTimes = list[tuple[float, float, float]]
_SMALLEST_KEPT = 20e6  # bytes of film


def listing_of(path: Path, cache: bool = True) -> Listing:
    if not (cache and os.path.isfile(path) and path.stat().st_size >= _SMALLEST_KEPT):
        return read_listing(path)
    index, state, settled = Index(), file_state(path), is_settled(path)
    with suppress(InputError), read_archive(kept := _location(index, state), "listing", 1) as (header, arrays):
        with suppress(OSError):
            kept.touch()
        values: dict[str, Any] = {**arrays, **header}
        return Listing(*(values[field.name] for field in fields(Listing)))
    listing = read_listing(path)
    if settled:
        keep_listing(index, path, state, listing)
    return listing


def keep_listing(index: Index, path: Path, state: str, listing: Listing) -> None:
    """`state` is the file's from before it was read."""
    if path.stat().st_size >= _SMALLEST_KEPT:
        values = {field.name: getattr(listing, field.name) for field in fields(Listing)}
        arrays = {name: values.pop(name) for name in list(values) if isinstance(values[name], np.ndarray)}
        write = partial(write_archive, kind="listing", version=1, header=values, arrays=arrays, compress=False)
        index.write(_location(index, state), write)


def _location(index: Index, state: str) -> Path:
    return index.folder / f"{digest(state, code_digest())}.frames"


def frame_times(path: Path, cache: bool = True) -> np.ndarray:
    """When each frame of a video is shown."""
    return listing_of(path, cache).times[:-1]


def event_times(labelled: LabelledVideo, cache: bool = True) -> EventTimes:
    """Start, keyframe and end of each event, by the video's own timestamps."""
    if not labelled.events:
        with Source(labelled.path):  # which refuses what is no video
            return []
    times = listing_of(labelled.path, cache).times.tolist()
    for event in labelled.events:
        if event.last_frame >= len(times) - 1:
            raise InputError(f"{event.where}: last_frame is {event.last_frame}, but the video ends at {len(times) - 2}")
    return [(times[e.first_frame], times[e.keyframe], times[e.last_frame + 1]) for e in labelled.events]
