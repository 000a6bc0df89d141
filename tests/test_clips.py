from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from numbered import (
    HEIGHT,
    SAMPLE_RATE,
    WIDTH,
    ffmpeg,
    numbers_of,
    pictures_of,
    probe,
    sound_of,
    time_of,
    write_numbered,
)

import stdetect
from stdetect import Hit, InputError
from stdetect.formats.hits import write_hits
from stdetect.video import clip_pictures, clip_sound, clips


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "film.mov", 240, "24", "-c:a", "pcm_s16le")


@pytest.fixture
def short_jumps(monkeypatch):
    """So that ten seconds of film are gone through as hours are."""
    monkeypatch.setattr(clip_pictures, "FAR_S", 3)
    monkeypatch.setattr(clips, "FAR_S", 3)
    monkeypatch.setattr(clip_sound, "_INTERLEAVED_S", 1)


def hit(film, first, last, rate=24, **changes):
    """With its times rounded as a scan does."""
    start_s, end_s = round(first / rate, 3), round((last + 1) / rate - 0.001, 3)
    return replace(Hit(str(film), "drinking", 0.9, start_s, start_s, end_s, (40, 56, 100, 88)), **changes)


ODD_FILES = {
    "plain.mp4": "-c:v copy",
    "surround.mkv": "-c:v copy -c:a flac -ac 6 -ar 44100",
    "late-start.ts": "-c:v copy -c:a aac -output_ts_offset 600",
    "open-gop.ts": "-c:v mpeg2video -q:v 2 -bf 2 -g 12 -c:a aac",
    "open-gop.mkv": "-x264-params open-gop=1:b-adapt=0:keyint=24:scenecut=0 -c:a copy",
    "xvid.avi": "-c:v mpeg4 -q:v 2 -bf 2 -g 12 -c:a copy",
    "h264.avi": "-c:v libx264 -x264-params b-adapt=0:keyint=24 -c:a copy",
    "anamorphic.mp4": "-vf scale=120:96,setsar=4/3",
    "ten-bit.mp4": "-pix_fmt yuv420p10le",
    "full-range.mp4": "-pix_fmt yuvj420p",
    "bt709.mp4": "-vf scale=out_color_matrix=bt709 -colorspace bt709",
    "rgb.mkv": "-c:v ffv1 -pix_fmt bgr0 -c:a copy",
    "interlaced.mp4": "-flags +ildct+ilme",
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_clips_have_the_frames_colour_and_sound_of_their_hits(name, film, short_jumps):
    ffmpeg("-i", film, "-preset", "superfast", "-g", 24, *ODD_FILES[name].split(), name)
    result = stdetect.clips([hit(name, 0, 4), hit(name, 95, 130), hit(name, 227, 239)], reel="reel.mp4")
    pictures, sound = pictures_of("reel.mp4"), sound_of("reel.mp4")
    assert numbers_of(pictures) == [*range(5), *range(95, 131), *range(227, 240)]
    assert pictures[:, 80, 80].mean(axis=0) == pytest.approx([120, 40, 40], abs=6)
    assert time_of(sound[10_000:82_000]) == pytest.approx(95 / 24, abs=0.002)
    assert time_of(sound[82_000:100_000]) == pytest.approx(227 / 24, abs=0.002)
    assert result.warnings == []


def test_a_phone_film_comes_out_upright(film):
    ffmpeg("-i", film, "-t", 2, "-vf", "transpose=clock", "-an", "sideways.mp4")
    with av.open("sideways.mp4") as source, av.open("phone.mp4", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(90)
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    (clip,) = stdetect.clips([hit("phone.mp4", 30, 35)]).clips
    assert numbers_of(pictures_of(clip.path)) == list(range(30, 36))
    assert [(s["width"], s["height"]) for s in probe(clip.path, "streams")["streams"]] == [(WIDTH, HEIGHT)]


def test_a_variable_rate_is_kept(film):
    ffmpeg("-i", film, "-vf", "select='lt(n,48)+not(mod(n,4))'", "-vsync", "vfr", "-c:a", "copy", "variable.mkv")
    (clip,) = stdetect.clips([hit("variable.mkv", 45, 59)]).clips
    assert numbers_of(pictures_of(clip.path)) == [45, 46, 47, 48, 52, 56]
    found = probe(clip.path, "packets", "streams")
    times = [float(packet["pts_time"]) for packet in found["packets"] if packet["codec_type"] == "video"]
    assert times == pytest.approx(np.array([0, 1, 2, 3, 7, 11]) / 24, abs=0.002)
    assert [float(stream["duration"]) for stream in found["streams"]] == pytest.approx([15 / 24] * 2, abs=0.002)


def test_handles_at_23_976_are_whole_frames_and_stop_at_the_ends(tmp_path):
    film = write_numbered(tmp_path / "ntsc.mkv", 120, "24000/1001", sound=False)
    hits = [hit(film, first, first + 3, 24000 / 1001) for first in (5, 50, 110)]
    cut = stdetect.clips(hits, handles_s=0.5).clips
    frames = [numbers_of(pictures_of(clip.path)) for clip in cut]
    assert frames == [list(range(21)), list(range(38, 66)), list(range(98, 120))]
    assert [stream["avg_frame_rate"] for stream in probe(cut[1].path, "streams")["streams"]] == ["24000/1001"]


def test_sound_that_starts_late_stays_in_step(film, short_jumps):
    ffmpeg("-i", film, "-itsoffset", 1, "-i", film, "-map", "0:v", "-map", "1:a", "-c", "copy", "late.mkv")
    (clip,) = stdetect.clips([hit("late.mkv", 12, 47)]).clips
    sound = sound_of(clip.path)
    assert abs(sound[: SAMPLE_RATE * 4 // 10]).max() < 0.01
    assert time_of(sound[SAMPLE_RATE:]) == pytest.approx(0.5, abs=0.002)


def test_files_joined_end_to_end_keep_picture_and_sound_together(film, short_jumps):
    for start in (0, 5):
        ffmpeg("-ss", start, "-t", 4, "-i", film, "-bf", 0, "-c:a", "aac", f"{start}.ts")
    Path("joined.ts").write_bytes(Path("0.ts").read_bytes() + Path("5.ts").read_bytes())
    (clip,) = stdetect.clips([hit("joined.ts", 144, 155)]).clips
    assert numbers_of(pictures_of(clip.path)) == list(range(168, 180))
    assert time_of(sound_of(clip.path)) == pytest.approx(7, abs=0.002)


def test_boxes_show_only_while_their_hit_lasts(film):
    (clip,) = stdetect.clips([hit(film, 30, 32)], handles_s=2 / 24, boxes=True).clips
    pictures = pictures_of(clip.path)
    for y, x in ((56, 70), (88, 70), (72, 40), (72, 100)):
        assert (pictures[:, y, x, 1] > 150).tolist() == [False] * 2 + [True] * 3 + [False] * 2
    assert pictures[:, 72, 70, 1].max() < 60


def test_an_event_across_a_cut_is_one_clip_and_overlapping_events_are_whole(film):
    hits = [
        hit(film, 10, 19, event="a"),
        hit(film, 20, 25, event="a", score=0.2),
        hit(film, 15, 30, event="b", score=0.8),
        hit(film, 100, 110, event="c", score=0.3),
    ]
    result = stdetect.clips(hits)
    assert [numbers_of(pictures_of(clip.path)) for clip in result.clips] == [list(range(10, 26)), list(range(15, 31))]
    assert [clip.path.name for clip in result.clips] == ["film_0h00m00s_drinking.mp4", "film_0h00m00s_drinking_2.mp4"]
    assert result.left_out == 1
    stdetect.clips(hits, reel="reel.mp4")
    assert numbers_of(pictures_of("reel.mp4")) == list(range(10, 31))


def test_a_reel_fits_other_films_in_and_has_chapters(film, tmp_path):
    ffmpeg("-i", film, "-t", 2, "-an", "-vf", "scale=48:48,setsar=1", "-r", 12, square := film.with_name("square.mp4"))
    stdetect.clips([hit(film, 24, 47), hit(square, 0, 11, 12, action="smoking")], reel="reel.mp4")
    pictures, sound = pictures_of("reel.mp4"), sound_of("reel.mp4")
    assert len(pictures) == 24 + 12
    assert pictures[-1, 80, [20, 80, 140], 0] == pytest.approx([0, 120, 0], abs=5)
    assert abs(sound[50_000:96_000]).max() < 0.01 < abs(sound[:48_000]).mean()
    chapters = [(float(c["start_time"]), c["tags"]["title"]) for c in probe("reel.mp4", "chapters")["chapters"]]
    assert chapters == [(0, "drinking 0.90"), (1, "smoking 0.90")]


def test_only_the_frames_near_a_hit_are_decoded(film, monkeypatch):
    decoded = []
    original = clip_pictures.PictureReader._decoded

    def counted(reader, skip_to_s):
        for frame in original(reader, skip_to_s):
            decoded.append(frame.time)
            yield frame

    monkeypatch.setattr(clip_pictures.PictureReader, "_decoded", counted)
    stdetect.clips([hit(film, 100, 104), hit(film, 220, 224)])
    assert 10 < len(decoded) < 100


def test_damage_is_named_and_the_clip_keeps_its_length(film):
    ffmpeg("-i", film, "-an", "-c:v", "mjpeg", "-t", 3, "holed.mov")
    packet = probe("holed.mov", "packets")["packets"][30]
    with Path("holed.mov").open("r+b") as file:
        file.seek(int(packet["pos"]))
        file.write(bytes(int(packet["size"])))
    result = stdetect.clips([hit("holed.mov", 28, 33)])
    assert numbers_of(pictures_of(result.clips[0].path)) == [28, 29, 31, 32, 33]
    assert float(probe(result.clips[0].path, "format")["format"]["duration"]) == pytest.approx(6 / 24, abs=0.002)
    assert "1 frames from 1.17 s to 1.42 s are damaged" in result.warnings[0]


def test_bad_input_is_refused_before_anything_is_written(film):
    good = hit(film, 0, 3)
    for hits, options, message in [
        ([good, hit("gone.mp4", 0, 3)], {}, "cannot find its film 'gone.mp4'"),
        ([good, hit(film, 500, 503)], {}, "ends at 10.00 s, so it has nothing at 20.83 s"),
        ([replace(good, score=0.2)], {}, "no hit scores 0.5 or more, the best 0.2"),
        ([good], {"handles_s": -1}, "handles are from 0"),
        ([good], {"output": "all.mp4"}, "for one file use --reel"),
        ([good], {"reel": "reel.avi"}, "must end in .mp4"),
    ]:
        with pytest.raises(InputError, match=message):
            stdetect.clips(hits, **options)
    assert list(Path().iterdir()) == []


def test_nothing_is_replaced_unasked_and_never_the_film(film):
    ffmpeg("-i", film, "-t", 1, "own.mp4")
    Path("reel.mp4").write_text("someone's work")
    with pytest.raises(InputError, match="already exists"):
        stdetect.clips([hit(film, 0, 3)], reel="reel.mp4")
    with pytest.raises(InputError, match="is being read"):
        stdetect.clips([hit("own.mp4", 0, 3)], reel="own.mp4", overwrite=True)
    assert Path("reel.mp4").read_text() == "someone's work"
    stdetect.clips([hit(film, 0, 3)], reel="reel.mp4", overwrite=True)
    assert len(pictures_of("reel.mp4")) == 4


def test_the_command_finds_films_that_have_moved(command, film):
    write_hits([hit("old/place/film.mov", 30, 35)], Path("hits.csv"))
    run = command("clips", "hits.csv", "--videos", film.parent)
    assert run.stdout.splitlines()[1].split()[:2] == ["0:00:01.25", "0:00:01.50"], run.stderr
    assert numbers_of(pictures_of("clips/film_0h00m01s_drinking.mp4")) == list(range(30, 36))
