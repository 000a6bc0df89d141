"""Decode a film into parts: about a minute of tubes each, which can be stored and carried on from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.primer import PersonPrimer
from stdetect.bodies.tracks import effort_for, follow_person, track_people
from stdetect.detection.model import Model
from stdetect.detection.tracks import find_tracks, without_doubtful
from stdetect.detection.tubes import Tube, follow, own_frames
from stdetect.detection.unprimed import find_motion
from stdetect.detection.windows import LONGEST_EXTENT
from stdetect.features.patches import Pyramid
from stdetect.index.parts import Part
from stdetect.models import AnyModel
from stdetect.parallel import ordered_map
from stdetect.video.listing import Listing
from stdetect.video.reader import RATE, Video
from stdetect.video.shots import RUN_UP_S, Bookmark, Stretch, resumed_stretches, stretches

PEOPLE = "people"  # the tracker of all whole-body models
_PART_S = 60
REEL_S = 300  # the first cut after each multiple of this starts a reel, which needs nothing from those before it
_USUAL_CONTEXT = (RATE, 3 * RATE)


def tracker_of(model: AnyModel, priming: bool) -> str:
    """Models with the same tracker share their tubes."""
    if isinstance(model, BodyModel):
        return PEOPLE
    return f"{model.box_kind}-{model.primer.fingerprint}" if priming else f"unprimed-{model.fingerprint}"


def context_for(models: Sequence[AnyModel]) -> tuple[int, int]:
    """Frames that stretches need before and after their own. One of two, so that most actions share an index."""
    usual = all(np.all(model.extents <= _USUAL_CONTEXT) for model in models if isinstance(model, Model))
    return _USUAL_CONTEXT if usual else LONGEST_EXTENT


def reel_stretches(video: Video, context: tuple[int, int], reel: int) -> Iterator[Stretch]:
    """Those from the reel's start to the film's end. None at all if a longer shot leaves no room for that reel."""
    found = stretches(video.frames(skip_to_s=reel * REEL_S - RUN_UP_S), *context)
    for stretch in found:
        if (its_reel := int(stretch.start_s // REEL_S)) > reel:
            return
        if its_reel == reel and stretch.starts_shot:
            yield stretch
            yield from found


def decode_parts(
    path: Path,
    models: Sequence[AnyModel],
    people: PersonPrimer | None,
    context: tuple[int, int],
    after: Part | None,
    *,
    priming: bool,
    on_progress: Callable[[float], object],
    on_listing: Callable[[Listing], object],
) -> Iterator[Part]:
    """The whole film, or what comes `after` a part. Reading all of it gives its listing for nothing."""
    start = after.next if after else None
    with ExitStack() as stack:
        video = stack.enter_context(Video(path))
        # Damage is found by decoding, so a damaged film is not skipped through.
        if not (after and start and after.sound and (found := resumed_stretches(video, *context, start))):
            video = stack.enter_context(Video(path)) if video.read_s else video
            found = stretches(video.frames(), *context, start)
        first = (after.number + 1, after.end_s, after.next_reel) if after else (0, 0.0, 0)
        yield from parts_of(video, found, models, people, *first, priming=priming, on_progress=on_progress)
        if video.listing:
            on_listing(video.listing)


def parts_of(
    video: Video,
    found: Iterator[Stretch],
    models: Sequence[AnyModel],
    people: PersonPrimer | None,
    number: int,
    start_s: float,
    reel: int,
    *,
    priming: bool,
    on_progress: Callable[[float], object],
) -> Iterator[Part]:
    """Given the first part's number, start and reel. This thread decodes; workers take a stretch each."""
    trackers = {tracker_of(model, priming): model for model in models}

    def observe(whole: Stretch) -> tuple[Bookmark, float, dict[str, list[Tube]]]:
        stretch = whole.without_bars()
        pictures = [Pyramid(frame.pixels) for frame in stretch.frames]
        times_s = [frame.time_s for frame in stretch.frames]
        tubes = {}
        for tracker, model in trackers.items():
            if isinstance(model, BodyModel):
                assert people
                effort = effort_for(video.promised_s)
                persons = [p for p in track_people(stretch.frames, people, effort) if own_frames(p.frames, stretch)]
                tubes[tracker] = [follow_person(p, stretch, pictures, video.converter, effort) for p in persons]
                continue
            tracks = find_tracks(pictures, model.primer) if priming else find_motion(pictures, times_s, model)
            owned = [track for track in without_doubtful(tracks) if own_frames(track.frames, stretch)]
            tubes[tracker] = [follow(track, stretch, pictures, video.converter, model.box_kind) for track in owned]
        return whole.bookmark(), whole.start_s, tubes

    def reported(found: Iterator[Stretch]) -> Iterator[Stretch]:
        for stretch in found:
            on_progress(stretch.frames[stretch.own[-1]].end_s)
            yield stretch

    held: dict[str, list[Tube]] = {tracker: [] for tracker in trackers}
    for bookmark, time_s, tubes in ordered_map(observe, reported(found)):
        next_reel = reel if bookmark.first_own else int(time_s // REEL_S)
        if time_s >= start_s + _PART_S or next_reel > reel:
            yield Part(number, held, start_s, time_s, bookmark, [], not video.is_damaged, next_reel)
            number, start_s, reel, held = number + 1, time_s, next_reel, {tracker: [] for tracker in trackers}
        for tracker in trackers:
            held[tracker] += tubes[tracker]
    yield Part(number, held, start_s, video.read_s, None, video.problems, not video.is_damaged, reel)
