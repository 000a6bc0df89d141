"""OpenTimelineIO: the shots one after another, with a marker at each hit's keyframe."""

from collections.abc import Sequence

from opentimelineio import adapters, schema
from opentimelineio.opentime import RationalTime, TimeRange

from stdetect.exchange.job import Job
from stdetect.exchange.timecode import Shot, asked_rate, shots
from stdetect.formats.documents import one_line
from stdetect.formats.hits import Hit


def write(hits: Sequence[Hit], job: Job) -> str:
    found = shots(hits, job, asked_rate(job))
    timeline = schema.Timeline(one_line(job.output.stem), global_start_time=RationalTime(0, found[0].rate))
    pictures = [_clip(shot, [_marker(hit, shot) for hit in shot.span.hits]) for shot in found]
    timeline.tracks.append(schema.Track("V1", pictures, kind=schema.TrackKind.Video))
    if any(shot.film.has_sound for shot in found):
        sounds = [
            _clip(shot, []) if shot.film.has_sound else schema.Gap(source_range=_range(0, shot.stop - shot.start, shot))
            for shot in found
        ]
        timeline.tracks.append(schema.Track("A1", sounds, kind=schema.TrackKind.Audio))
    return adapters.write_to_string(timeline, "otio_json")


def _clip(shot: Shot, markers: list[schema.Marker]) -> schema.Clip:
    whole = _range(shot.origin, max(shot.origin + round(shot.film.times[-1] * shot.rate), shot.stop), shot)
    media = schema.ExternalReference(shot.film.path.absolute().as_uri(), whole)
    media.name = one_line(shot.film.path.name)
    clip = schema.Clip(shot.span.title, media, _range(shot.start, shot.stop, shot))
    clip.markers.extend(markers)
    return clip


def _marker(hit: Hit, shot: Shot) -> schema.Marker:
    frame = shot.origin + round(shot.film.times[shot.film.frame_at(hit.keyframe_s)] * shot.rate)
    frame = min(max(frame, shot.start), shot.stop - 1)
    about = {"score": hit.score, "event": hit.event, "box": list(hit.box or ()), "box_kind": hit.box_kind}
    return schema.Marker(hit.action, _range(frame, frame + 1, shot), metadata={"stdetect": about})


def _range(start: int, stop: int, shot: Shot) -> TimeRange:
    return TimeRange(RationalTime(start, shot.rate), RationalTime(stop - start, shot.rate))
