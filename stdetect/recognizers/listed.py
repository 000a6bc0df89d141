"""Read the clips of a list and describe them, a few at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np

from stdetect.errors import InputError
from stdetect.formats import arrays
from stdetect.formats.clip_lists import ListedClip, Source
from stdetect.parallel import ordered_map
from stdetect.recognizers.background import subtract_background
from stdetect.recognizers.base import ClipError, Recognizer, check_layout
from stdetect.recognizers.clips import MOST_FRAMES, shrunk
from stdetect.video.photos import read_photo
from stdetect.video.reader import Video

_MOST_FPS = 35  # faster video is thinned out, as the methods count time in frames
_PHOTOS = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
Warn = Callable[[str], None]


def describe_clips(
    recognizer: Recognizer, clips: Sequence[ListedClip], warn: Warn, layout: tuple[int, ...] | None = None
) -> Iterator[np.ndarray]:
    """All must have one layout: that given, or the first clip's."""

    def read(clip: ListedClip) -> tuple[np.ndarray, np.ndarray | None]:
        if recognizer.takes in ("skeletons", "depth") and clip.source.path.suffix.lower() not in arrays.SUFFIXES:
            advice = "; stdetect pose makes them from video" * (recognizer.takes == "skeletons")
            raise InputError(f"{clip.source}: this method needs {recognizer.takes} as .npy, .npz or .mat{advice}")
        if not clip.background or recognizer.takes != "silhouettes":
            return _read(clip.source, reader, warn), None
        is_photo = clip.background.path.suffix.lower() in _PHOTOS
        scene = read_photo(clip.background.path)[0] if is_photo else _read(clip.background, reader, warn)
        return _read(clip.source, reader, warn), scene

    def describe(job: tuple[np.ndarray, np.ndarray | None]) -> np.ndarray | ClipError:
        frames, scene = job
        try:
            return recognizer.describe(frames if scene is None else subtract_background(frames, scene))
        except ClipError as error:
            return error

    with closing(arrays.ArrayReader()) as reader:
        for clip, description in zip(clips, ordered_map(describe, map(read, clips)), strict=True):
            try:
                if isinstance(description, ClipError):
                    raise description
                check_layout(description, layout := layout or description.shape[1:])
            except ClipError as error:
                raise InputError(f"{clip.where}: {clip.name} {error}") from error
            yield description


def _read(source: Source, reader: arrays.ArrayReader, warn: Warn) -> np.ndarray:
    if source.path.suffix.lower() in arrays.SUFFIXES:
        return reader.read(source.path, source.key)
    frames: list[np.ndarray] = []
    with Video(source.path) as video:
        due_s = 0.0
        for picture, time_s in video.pictures():
            if time_s < due_s:
                continue
            due_s = time_s + 1 / _MOST_FPS * (video.fps > _MOST_FPS)
            frames.append(shrunk(picture))
            # The header may count the sound, or be wrong, so it is believed only where it is far over.
            if len(frames) > MOST_FRAMES or (video.promised_s or 0) * min(video.fps, 25) > 2 * MOST_FRAMES:
                raise InputError(
                    f"{source}: has over {MOST_FRAMES} frames, the limit for a clip; trim it to one action"
                )
        for problem in video.problems:
            warn(f"{source}: {problem}")
    return np.array(frames)
