"""Turn labelled videos and photos into samples, aligned as the scan will see them: by the primer's boxes."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import cv2
import numpy as np

from stdetect.bodies.primer import PersonPrimer
from stdetect.boxes import containment, from_poses, iou, to_poses
from stdetect.detection.primer import Canvas, Primer
from stdetect.detection.tracks import Track, find_tracks
from stdetect.detection.windows import cuboid_cells, keyframe_cells
from stdetect.errors import InputError
from stdetect.features.patches import Pyramid
from stdetect.formats.annotations import LabelledVideo, Photo, check_on_picture
from stdetect.index.timing import EventTimes
from stdetect.parallel import ordered_map
from stdetect.progress import progress_bar
from stdetect.training.footage import PlacedEvent, labelled_stretches
from stdetect.training.moments import stretch_moments
from stdetect.training.primer import BoxedPicture, dimmed
from stdetect.training.samples import Clip, Example, Look, Samples, Status, Still
from stdetect.verifier.crops import cut_crop
from stdetect.video.photos import read_chroma, read_photo
from stdetect.video.reader import RATE, fingerprint
from stdetect.video.shots import Stretch

_STILLS_PER_EVENT = 4
_BACKGROUND_STEP = 8  # frames between background stills; closer ones are near copies
_NEAR_EVENT = RATE // 2
_MOST_MOMENTS = 200  # of background, for whole bodies; each costs two runs of the verifier
_SEARCHED_SHARE = 0.2  # after this share of that many stretches without events, ever fewer are searched for people
_MOST_BACKGROUND = 20_000  # frames along tracks, about a quarter of an hour of film


def boxed_photo(photo: Photo) -> BoxedPicture:
    try:
        pixels, shrink = read_photo(photo.path)
    except InputError as error:
        raise InputError(f"{photo.where}: {error}") from error
    check_on_picture(photo.box, (round(pixels.shape[1] / shrink), round(pixels.shape[0] / shrink)), photo.where)
    return BoxedPicture(pixels, np.multiply([photo.box], shrink))


def photo_samples(photos: Sequence[Photo], primer: Primer, *, seed: int, progress: bool) -> Samples:
    def samples_of(numbered: tuple[int, Photo]) -> Samples:
        number, photo = numbered
        boxed = boxed_photo(photo)
        picture, marked = Pyramid(boxed.pixels), to_poses(boxed.boxes[0], primer.aspect)
        found = np.vstack([primer.find(Canvas(picture), 4).poses, marked])
        seen = found[(iou(from_poses(found, primer.aspect), boxed.boxes[0]) > 0.5).argmax()]
        rng = np.random.default_rng([seed, number])
        views = [keyframe_cells(picture, seen), *(_jittered(boxed.pixels, pose, rng) for pose in (marked, seen))]
        chroma = read_chroma(photo.path) if rng.random() < 0.5 else None  # so that colour tells the verifier no source
        look = Look(cut_crop(boxed.pixels, chroma, seen, "head"), photo.action)
        return Samples([Still(cells, photo.action) for cells in views], looks=[look])

    samples = Samples()
    with progress_bar("Reading photos", len(photos), "photos", progress) as bar:
        for found in ordered_map(samples_of, enumerate(photos)):
            samples.extend([found])
            bar.update()
    return samples


def video_samples(
    videos: Sequence[LabelledVideo],
    times: Sequence[EventTimes],
    primer: Primer | None,
    on_problem: Callable[[str], object],
    people: PersonPrimer | None = None,
    *,
    box_kind: str = "head",
    most_moments: int = _MOST_MOMENTS,
    seed: int,
    progress: bool,
) -> Samples:
    """Every example, and a draw from the background, so that memory is bounded however long the videos are.

    `primer` is for the boosted engine's samples, and `people` for whole-body moments.
    """
    rng, keys = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    samples = Samples(videos=[fingerprint(video.path) for video in videos])

    def jobs() -> Iterator[Callable[[], list[Samples]]]:
        quiet = 0
        with progress_bar("Reading videos", len(videos), "videos", progress) as bar:
            for video, its_times, mark in zip(videos, times, samples.videos, strict=True):
                for stretch, events in labelled_stretches(video, its_times, on_problem):
                    job = stretch, events, video.complete
                    if primer:
                        yield partial(_stretch_samples, *job, primer, rng.spawn(1)[0], box_kind)
                    quiet += not events
                    own = keys.spawn(1)[0]
                    if people and (events or own.random() * quiet < most_moments * _SEARCHED_SHARE):
                        yield partial(stretch_moments, *job, people, own, mark)
                    bar.set_postfix_str(f"at {stretch.frames[-1].end_s:.0f} s", refresh=False)
                    bar.update(0)
                bar.update()

    tracks: list[tuple[float, Samples]] = []
    moments: list[tuple[float, Samples]] = []
    held = 0
    for found in chain.from_iterable(ordered_map(lambda job: job(), jobs())):
        if any(clip.examples for clip in found.clips) or any(moment.action for moment in found.moments):
            samples.extend([found])
        elif found.moments:
            bisect.insort(moments, (keys.random(), found), key=lambda entry: entry[0])
            del moments[most_moments:]
        else:
            bisect.insort(tracks, (rng.random(), found), key=lambda entry: entry[0])
            held += len(found.clips[0].cells)
            while held > _MOST_BACKGROUND:
                held -= len(tracks.pop()[1].clips[0].cells)
    return samples.extend(found for _, found in (*tracks, *moments))


def _stretch_samples(
    stretch: Stretch, events: list[PlacedEvent], complete: bool, primer: Primer, rng: np.random.Generator, box_kind: str
) -> list[Samples]:
    pictures = [Pyramid(frame.pixels) for frame in stretch.frames]
    times_s = [frame.time_s for frame in stretch.frames]
    tracks = find_tracks(pictures, primer)
    shown: list[list[PlacedEvent]] = [[] for _ in tracks]
    for event in (event for event in events if event.is_example and event.event.box_kind == box_kind):
        fits = [_overlap(track, event, primer) for track in tracks]
        if max(fits, default=0) > 0.35:
            shown[int(np.argmax(fits))].append(event)
        else:  # the primer missed this one, so the labelled box stands in for a track
            frames = range(max(event.start - RATE, 0), min(event.end + RATE, len(pictures)))
            tracks.append(Track.fixed(frames, to_poses(event.box, primer.aspect)))
            shown.append([event])

    def crop(track: Track, index: int) -> bytes:
        frame = stretch.frames[track.first + index]
        return cut_crop(frame.pixels, frame.chroma, track.poses[index], box_kind)

    samples = []
    for track, examples in zip(tracks, shown, strict=True):
        status = _statuses(track, events, complete, primer)
        quiet = [i for i in range(_BACKGROUND_STEP // 2, len(status), _BACKGROUND_STEP) if status[i] != Status.BUSY]
        stills = [Still(keyframe_cells(pictures[track.first + i], track.poses[i]), "", complete) for i in quiet]
        looks = [Look(crop(track, index), "", complete) for index in quiet]
        placed = []
        for event in examples:
            start, keyframe, end = np.clip(
                np.subtract((event.start, event.keyframe, event.end), track.first), 0, len(status)
            ).tolist()
            placed.append(Example(event.event.action, start, keyframe, end))
            # The pose of the keyframe lasts for about the first half of what follows it.
            for index in np.linspace(keyframe, (keyframe + end - 1) / 2, _STILLS_PER_EVENT).astype(int):
                frame, pose = track.first + index, track.poses[index]
                views = keyframe_cells(pictures[frame], pose), _jittered(stretch.frames[frame].pixels, pose, rng)
                stills += [Still(cells, event.event.action) for cells in views]
                looks.append(Look(crop(track, index), event.event.action))
        clip = Clip(cuboid_cells(pictures, times_s, track), status, tuple(placed))
        samples.append(Samples(stills, [clip], looks=looks))
    return samples


def _overlap(track: Track, event: PlacedEvent, primer: Primer) -> float:
    if event.keyframe not in track.frames:
        return 0.0
    return float(iou(from_poses(track.poses[event.keyframe - track.first], primer.aspect), event.box))


def _statuses(track: Track, events: list[PlacedEvent], complete: bool, primer: Primer) -> np.ndarray:
    status = np.full(len(track.poses), Status.BACKGROUND if complete else Status.UNCHECKED, np.uint8)
    frames, boxes = np.array(track.frames), from_poses(track.poses, primer.aspect)
    for event in events:
        during = (frames >= event.start - _NEAR_EVENT) & (frames < event.end + _NEAR_EVENT)
        if (containment(boxes[during], event.box) > 0.2).any():
            status[during] = Status.BUSY
    return status


def _jittered(pixels: np.ndarray, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cells after a slight turn, stretch, shift and dimming, so that a model learns none of these from its sources."""
    turn = cv2.getRotationMatrix2D(tuple(pose[:2].tolist()), rng.normal(0, 6), 2 ** rng.normal(0, 0.08))
    stretch = 2 ** rng.normal(0, 0.12)
    turn[0] = turn[0] * stretch + (0, 0, pose[0] * (1 - stretch))
    turn[:, 2] += rng.normal(0, 0.03, 2) * pose[2]
    turned = cv2.warpAffine(pixels, turn, pixels.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return keyframe_cells(Pyramid(dimmed(turned, rng)), pose)
