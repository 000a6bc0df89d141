"""Which label, if any, has already settled each hit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stdetect.boxes import iou
from stdetect.errors import InputError
from stdetect.evaluation.scoring import SLACK_S
from stdetect.formats.hits import Hit
from stdetect.formats.labels import Label
from stdetect.video.seeking import SeekableFilm

_SAME_PERSON_IOU = 0.3


class Settled(NamedTuple):
    label: Label
    is_own: bool  # made from this hit, and not just at the same place and time


def hit_name(hit: Hit) -> str:
    """What a label calls the hit that it was made from."""
    place = f" x {hit.box[0]:.0f} y {hit.box[1]:.0f}" if hit.box else ""
    return f"{hit.action} at {hit.keyframe_s:.3f} s{place}"


def event_names(ranked: Mapping[int, Hit]) -> dict[int, str]:
    """Each hit's event in one film, named after its best hit, as the numbers in `event` differ from scan to scan."""
    names: dict[tuple[str, str | int], str] = {}
    return {n: names.setdefault((hit.action, hit.event or n), hit_name(hit)) for n, hit in ranked.items()}


def label_span_s(label: Label, film: SeekableFilm) -> tuple[float, float]:
    event = label.event
    if event.last_frame >= film.frame_count:
        ends = f"the video ends at {film.frame_count - 1}"
        raise InputError(f"{event.where}: last_frame is {event.last_frame}, but {ends}")
    return float(film.times[event.first_frame]), float(film.times[event.last_frame + 1])


def settle(hits: Mapping[int, Hit], labels: Sequence[Label], film: SeekableFilm) -> dict[int, Settled]:
    """For the hits and labels of one film. Labels made otherwise count too, so that no event is labelled twice."""
    own = {label.from_hit: label for label in reversed(labels)}
    nearby = defaultdict(list)  # by action and second, which keeps long films linear
    for label in labels:
        start_s, end_s = label_span_s(label, film)
        if label.verdict == "rejected":  # says little about any moment but the one that was looked at
            keyframe_s = float(film.times[label.event.keyframe])
            start_s, end_s = keyframe_s - SLACK_S, keyframe_s + SLACK_S
        for second in range(int(start_s), int(end_s) + 1):
            nearby[label.event.action, second].append((start_s, end_s, label))
    settled = {}
    for number, hit in hits.items():
        if mine := own.get(hit_name(hit)):
            settled[number] = Settled(mine, True)
            continue
        time_s = float(film.times[film.frame_at(hit.keyframe_s)])
        for start_s, end_s, label in nearby.get((hit.action, int(time_s)), ()):
            if start_s <= time_s < end_s and _same_person(hit, label):
                settled[number] = Settled(label, False)
                break
    return settled


def _same_person(hit: Hit, label: Label) -> bool:
    if hit.box is None:
        return label.verdict == "confirmed"
    return bool(iou(np.array(hit.box), np.array(label.event.box)) > _SAME_PERSON_IOU)
