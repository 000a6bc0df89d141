"""Scan one film for several actions in one pass."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from stdetect.boxes import from_poses
from stdetect.detection.merging import merge_hits, peaks
from stdetect.detection.model import Model
from stdetect.detection.search import Candidates, Tube
from stdetect.detection.tracks import find_tracks
from stdetect.detection.unprimed import find_motion
from stdetect.features.patches import Pyramid
from stdetect.formats.hits import Hit
from stdetect.parallel import ordered_map
from stdetect.video.reader import Frame, Video
from stdetect.video.shots import Stretch, stretches


def scan_video(
    video: Video, models: Sequence[Model], *, priming: bool, on_progress: Callable[[float], object]
) -> list[Hit]:
    """All merged hits. This thread decodes and finds the cuts; workers take a stretch each."""
    lead, tail = np.concatenate([model.extents for model in models]).max(axis=0).tolist()
    teams: dict[object, list[Model]] = {}  # actions that share a primer share its tracks and their cells
    for model in models:
        teams.setdefault(model.primer.fingerprint() if priming else model.action, []).append(model)

    def frames() -> Iterator[Frame]:
        for frame in video.frames():
            on_progress(frame.end_s)
            yield frame

    def scan_stretch(stretch: Stretch) -> tuple[int, list[Hit]]:
        stretch = stretch.without_bars()
        pictures = [Pyramid(frame.pixels) for frame in stretch.frames]
        times_s = [frame.time_s for frame in stretch.frames]
        hits: list[Hit] = []
        for team in teams.values():
            tracks = find_tracks(pictures, team[0].primer) if priming else find_motion(pictures, times_s, team[0])
            for track in tracks:
                tube = Tube(pictures, times_s, track)
                for model in team:
                    hits += _hits(tube.search(model), model, stretch, video)
        return stretch.shot, hits

    merged = []
    for _, shot in groupby(ordered_map(scan_stretch, stretches(frames(), lead, tail)), key=lambda result: result[0]):
        merged += merge_hits([hit for _, hits in shot for hit in hits])
    return merged


def _hits(candidates: Candidates, model: Model, stretch: Stretch, video: Video) -> Iterator[Hit]:
    boxes = (from_poses(candidates.poses, model.primer.aspect) + stretch.offset * 2) / video.converter.shrink
    boxes = np.clip(boxes.round(), 0, video.converter.shown_size * 2).astype(int)
    for index in peaks(candidates.scores):
        x0, y0, x1, y1 = boxes[index].tolist()
        if int(candidates.keyframes[index]) in stretch.own and x0 < x1 and y0 < y1:
            yield Hit(
                video=str(video.path),
                action=model.action,
                score=round(float(candidates.scores[index]), 4),
                start_s=_to_ms(stretch.frames[candidates.starts[index]].time_s),
                keyframe_s=_to_ms(stretch.frames[candidates.keyframes[index]].time_s),
                end_s=_to_ms(stretch.frames[candidates.ends[index] - 1].end_s - 0.001),
                box=(x0, y0, x1, y1),
            )


def _to_ms(seconds: float) -> float:
    """Rounded up, so that the time still names the same frame."""
    return float(np.ceil(seconds * 1000 - 1e-6)) / 1000
