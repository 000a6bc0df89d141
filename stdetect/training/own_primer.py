"""A primer from a user's own labels, for boxes that the shipped one does not know: bodies, puppets, drawings."""

from collections.abc import Sequence

import numpy as np

from stdetect.detection.primer import Primer
from stdetect.errors import InputError
from stdetect.formats.annotations import LabelledVideo, Photo, is_action_name
from stdetect.index.timing import EventTimes
from stdetect.training.extraction import boxed_photo
from stdetect.training.footage import labelled_stretches
from stdetect.training.primer import BoxedPicture, train_primer


def train_own_primer(
    videos: Sequence[LabelledVideo],
    times: Sequence[EventTimes],
    photos: Sequence[Photo],
    box_kind: str,
    *,
    seed: int,
    progress: bool,
) -> Primer:
    pictures = [boxed_photo(photo) for photo in photos]
    for video, its_times in zip(videos, times, strict=True):
        for stretch, events in labelled_stretches(video, its_times, lambda _: None) if video.events else ():
            for placed in events:
                if placed.is_example and placed.event.box_kind == box_kind and is_action_name(placed.event.action):
                    frames = np.clip([placed.start, placed.keyframe], 0, len(stretch.frames) - 1)
                    pictures += [BoxedPicture(stretch.frames[frame].pixels, placed.box[None]) for frame in frames]
    if not pictures:
        raise InputError("a primer of your own needs annotations or photos of your own")
    return train_primer(pictures, seed=seed, progress=progress)
