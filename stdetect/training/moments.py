"""Samples for whole-body actions: spans of people's tracks, cut as the scan will see them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stdetect.bodies.model import LONGEST_SPAN, SHORTEST_SPAN
from stdetect.bodies.motion import describe
from stdetect.bodies.primer import PersonPrimer
from stdetect.bodies.search import spans_within
from stdetect.bodies.tracks import Person, body_cells, body_crops, effort_for, track_people
from stdetect.boxes import interpolated, iou
from stdetect.features.patches import Pyramid
from stdetect.formats.archive import MODEL_VERSION, read_archive, write_archive
from stdetect.progress import progress_bar
from stdetect.training.footage import PlacedEvent
from stdetect.training.samples import Moment, Samples, quantised
from stdetect.verifier.network import Network
from stdetect.video.reader import RATE
from stdetect.video.shots import Stretch

_EXAMPLE_CROPS, _BACKGROUND_CROPS = 4, 2  # even, for as many close ones as wide ones
_MOST_SPANS = 3  # of one event, and of background on one track
_LEAST_FIT = 0.4  # mean IoU of a track with the event that it shows


def stretch_moments(
    stretch: Stretch,
    events: list[PlacedEvent],
    complete: bool,
    primer: PersonPrimer,
    rng: np.random.Generator,
    video: str,
) -> list[Samples]:
    """One moment in each. `video` is the fingerprint of the stretch's."""
    frames, pictures = stretch.frames, [Pyramid(frame.pixels) for frame in stretch.frames]
    people = track_people(frames, primer, effort_for(4 * len(frames) / RATE))
    wanted: list[list[tuple[str, range]]] = [_background(person, events, rng) for person in people]
    for event in (event for event in events if event.is_example and event.event.box_kind == "body"):
        during = range(event.start, min(event.end, len(frames)))
        fits = [_fit(person, event, during) for person in people]
        if max(fits, default=0) < _LEAST_FIT:  # the primer missed this one, so the labels stand in for a track
            people.append(Person(during.start, interpolated(event.boxes, np.array(during)), np.zeros(len(during))))
            wanted.append([])
            fits.append(1)
        person = people[best := int(np.argmax(fits))]
        own = range(max(during.start - person.first, 0), min(during.stop - person.first, len(person.boxes)))
        spans = spans_within(own, LONGEST_SPAN)
        wanted[best] += [(event.event.action, spans[i]) for i in rng.permutation(len(spans))[:_MOST_SPANS]]

    samples = []
    for person, listed in zip(people, wanted, strict=True):
        if listed:
            motion = describe(body_cells(person, frames, pictures), person.boxes, [span for _, span in listed])
            for (action, span), steady, sided in zip(listed, *motion, strict=True):
                crops = body_crops(person, frames, span, _EXAMPLE_CROPS if action else _BACKGROUND_CROPS)
                moment = Moment(action, complete, len(span), steady, sided, tuple(crops.values()), None, video)
                samples.append(Samples(moments=[moment]))
    return samples


def _fit(person: Person, event: PlacedEvent, during: range) -> float:
    """Over the frames that have a labelled box."""
    frames = np.array(during if len(event.boxes) > 1 else [min(event.keyframe, during[-1])])
    frames, count = frames[np.isin(frames, person.frames)], len(frames)
    return float(iou(person.boxes[frames - person.first], interpolated(event.boxes, frames)).sum() / count)


def _background(person: Person, events: list[PlacedEvent], rng: np.random.Generator) -> list[tuple[str, range]]:
    """Spans in which the person is nowhere near a labelled box."""
    frames, busy = np.array(person.frames), np.zeros(len(person.boxes), bool)
    for event in events:
        during = (frames >= event.start - RATE // 2) & (frames < event.end + RATE // 2)
        busy |= during & (iou(person.boxes, interpolated(event.boxes, frames)) > 0.15).any(where=during)
    spans = spans_within(range(len(frames)), int(rng.integers(RATE + 2, 2 * RATE)))[::2]
    quiet = [span for span in spans if len(span) >= SHORTEST_SPAN and not busy[span].any()]
    return [("", quiet[index]) for index in rng.permutation(len(quiet))[:_MOST_SPANS]]


def with_vectors(moments: Sequence[Moment], network: Network, progress: bool) -> list[Moment]:
    """The moments with the mean vector of their crops in place of those."""
    vectors = network.embed(crop for moment in moments for crop in moment.crops)
    done = []
    with progress_bar("Showing the verifier", len(moments), "moments", progress) as bar:
        for moment in moments:
            look = np.array([next(vectors).ravel() for _ in moment.crops], np.float32).mean(axis=0)
            done.append(moment._replace(crops=(), look=look))
            bar.update()
    return done


def save_background(moments: Sequence[Moment], path: Path) -> None:
    arrays = {}
    for name in ("steady", "sided", "look"):
        arrays[name], arrays[f"{name}_scale"] = quantised(np.array([getattr(moment, name) for moment in moments]), 3)
    write_archive(path, "background", MODEL_VERSION, {"videos": [moment.video for moment in moments]}, arrays)


def load_background(path: Path) -> list[Moment]:
    """Nobody has said what these people do, so any of them may show the action."""
    with read_archive(path, "background", MODEL_VERSION) as (header, arrays):
        scales = {name: arrays[f"{name}_scale"] for name in ("steady", "sided", "look")}
        columns = (arrays[name] * steps + centre for name, (centre, steps) in scales.items())
        rows = zip(*columns, header["videos"], strict=True)
        return [Moment("", False, RATE, steady, sided, (), look, video) for steady, sided, look, video in rows]
