"""The text subtitle tracks inside a film."""

from contextlib import suppress
from pathlib import Path

import av
from av.subtitles.subtitle import AssSubtitle

from stdetect.errors import InputError
from stdetect.video.reader import Video
from stdetect.video.source import open_container

Track = list[tuple[float, float, str]]  # start and end in seconds from the first frame, and text with ASS tags


def subtitle_tracks(path: Path) -> list[Track]:
    with Video(path) as video:
        origin_s = video.first_frame().time or 0
    tracks: dict[int, Track] = {}
    with open_container(path) as container:
        if not container.streams.subtitles:
            raise InputError(f"{path}: has no subtitle track; name a subtitle file with --subtitles")
        streams = tuple(stream for stream in container.streams.subtitles if _is_text(stream))
        with suppress(av.FFmpegError):  # a file that is cut off
            for packet in container.demux(streams) if streams else ():
                if packet.pts is None or not packet.time_base:
                    continue
                start_s = packet.pts * float(packet.time_base) - origin_s
                end_s = start_s + (packet.duration or 0) * float(packet.time_base)
                with suppress(av.FFmpegError):  # one damaged cue
                    texts = [_text(part) for part in packet.decode() if isinstance(part, AssSubtitle)]
                    tracks.setdefault(packet.stream_index, []).extend((start_s, end_s, text) for text in texts)
    if not any(tracks.values()):
        raise InputError(f"{path}: its subtitles are pictures or empty; name a subtitle file with --subtitles")
    return list(tracks.values())


def _is_text(stream: av.subtitles.stream.SubtitleStream) -> bool:
    return bool(stream.codec_context and stream.codec_context.codec.text_sub)


def _text(subtitle: AssSubtitle) -> str:
    """FFmpeg gives every kind of text as an ASS event, whose ninth field it is."""
    return subtitle.ass.decode(errors="replace").split(",", 8)[-1]
