"""Turn the frame numbers of labels into seconds."""

from pathlib import Path

import numpy as np

from stdetect.errors import InputError
from stdetect.formats.annotations import LabelledVideo
from stdetect.video.reader import Video

EventTimes = list[tuple[float, float, float]]


def frame_times(path: Path) -> np.ndarray:
    """When each frame of a video is shown."""
    with Video(path) as video:
        return video.frame_times()[:-1]


def event_times(labelled: LabelledVideo) -> EventTimes:
    """Start, keyframe and end of each event, by the video's own timestamps."""
    with Video(labelled.path) as video:
        times = video.frame_times().tolist() if labelled.events else []
    for event in labelled.events:
        if event.last_frame >= len(times) - 1:
            raise InputError(f"{event.where}: last_frame is {event.last_frame}, but the video ends at {len(times) - 2}")
    return [(times[e.first_frame], times[e.keyframe], times[e.last_frame + 1]) for e in labelled.events]
