from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stdetect import InputError
from stdetect.demo.film import FPS, SHOT_FRAMES
from stdetect.verifier.crops import cut_crop, network_input
from stdetect.video.reader import RATE, Frame, Video
from stdetect.video.shots import resumed_stretches, stretches
from stdetect.video.source import read_listing


def write_clock(path, times, *, codec="libx264", rate=24, size=(96, 64), pixels="yuv420p", prepare=None, **options):
    """A film whose left half has the grey level 60 times its time, and whose right half is white."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, options)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = pixels
        if path.suffix != ".avi" and codec != "mpeg2video":
            stream.codec_context.time_base = Fraction(1, 6000)
        if prepare:
            prepare(stream)
        for time in times:
            picture = np.full((size[1], size[0], 3), 255, np.uint8)
            picture[:, : size[0] // 2] = round(60 * (time - times[0]))
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.time_base, frame.pts = Fraction(1, 6000), round(time * 6000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read(path):
    with Video(path) as video:
        return list(video.frames()), video


STEADY = np.arange(72) / 24
CLOCKS = {
    "plain.mp4": (STEADY, {}),
    "no-count.mkv": (STEADY, {}),
    "late-start.ts": (STEADY + 600, {}),
    "b-frames.avi": (STEADY, {"bf": "2"}),
    "xvid.avi": (STEADY, {"codec": "mpeg4", "bf": "2", "b": "2M"}),
    "ten-bit.mp4": (STEADY, {"pixels": "yuv420p10le"}),
    "full-range.mp4": (STEADY, {"pixels": "yuvj420p"}),
    "rgb.mkv": (STEADY, {"codec": "ffv1", "pixels": "bgr0"}),
    "odd-size.mkv": (STEADY, {"codec": "ffv1", "size": (97, 65)}),
    "large.mp4": (STEADY, {"size": (1280, 720), "preset": "superfast"}),
    "large-full-range.mp4": (STEADY, {"size": (1280, 720), "preset": "superfast", "pixels": "yuvj420p"}),
    "interlaced.mp4": (STEADY, {"flags": "+ildct+ilme"}),
    "sixty.mp4": (np.arange(180) / 60, {"rate": 60}),
    "pal.mp4": (np.arange(75) / 25, {"rate": 25}),
    "variable.mp4": (np.concatenate([np.arange(90) / 60, 1.5 + np.arange(23) / 15]), {}),
    "take2: café 映画.mp4": (STEADY, {}),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_frames_are_taken_by_time(name, tmp_path):
    times, options = CLOCKS[name]
    path = write_clock(tmp_path / name, times, **options)
    frames, video = read(path.relative_to(tmp_path))
    assert [frame.slot for frame in frames] == list(range(3 * RATE))
    assert [frame.pixels[20, 10] for frame in frames] == pytest.approx([60 * frame.time_s for frame in frames], abs=2.2)
    assert frames[0].pixels[20, -10] >= 253
    assert video.problems == []
    assert read_listing(path).times[:-1] == pytest.approx(times - times[0], abs=0.002)


def test_rotation_and_wide_pixels_give_the_picture_as_shown(tmp_path):
    def sideways_and_narrow(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    frames, video = read(write_clock(tmp_path / "phone.mp4", STEADY, prepare=sideways_and_narrow))
    assert video.converter.shown_size == (64, 192)
    assert frames[0].pixels.shape == (192, 64)
    assert frames[0].pixels[10, 32] > 250 and frames[0].pixels[-10, 32] < 5


def test_joined_files_keep_time_and_size(tmp_path):
    parts = [write_clock(tmp_path / "part.ts", STEADY, size=size).read_bytes() for size in ((96, 64), (192, 128))]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    frames, _ = read(tmp_path / "joined.ts")
    assert {frame.pixels.shape for frame in frames} == {(64, 96)}
    assert frames[-1].time_s == pytest.approx(6, abs=0.15)
    assert len(frames) == 6 * RATE


def test_an_edit_list_hides_its_lead_in_and_is_no_damage(tmp_path):
    frames, video = read(write_clock(tmp_path / "trimmed.mp4", STEADY - 1))
    assert (len(frames), video.problems) == (2 * RATE, [])
    assert int(frames[0].pixels[20, 10]) == pytest.approx(60, abs=2)
    assert len(read_listing(video.path).times) == 48 + 1


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    def add_sound(stream):
        sound = stream.container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 6 * 8000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        stream.container.mux(sound.encode(silence))

    _, video = read(write_clock(tmp_path / "long-sound.mkv", STEADY, prepare=add_sound))
    assert (video.read_s, video.problems) == (pytest.approx(3, abs=0.01), [])


def test_a_frame_out_of_order_does_not_shift_later_times(tmp_path, monkeypatch):
    decoded = Video._decoded

    def swapped(*arguments):
        pictures = list(decoded(*arguments))
        pictures[10], pictures[14] = pictures[14], pictures[10]
        return iter(pictures)

    monkeypatch.setattr(Video, "_decoded", swapped)
    last = read(write_clock(tmp_path / "clock.mp4", STEADY))[0][-1]
    assert last.pixels[20, 10] == pytest.approx(60 * last.time_s, abs=2.2)


def test_a_film_that_is_cut_off_gives_its_start_and_says_so(unseen_film, tmp_path):
    whole = tmp_path / "whole.mkv"
    with av.open(str(unseen_film)) as source, av.open(str(whole), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    (tmp_path / "cut.mkv").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    frames, video = read(tmp_path / "cut.mkv")
    assert 5 < frames[-1].time_s < 16
    assert f"ends at {video.read_s:.1f} s of 21.2 s" in video.problems[-1]


def test_damage_in_the_middle_is_skipped_and_named(unseen_film, tmp_path):
    data = bytearray(unseen_film.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 6000] = bytes(6000)
    (tmp_path / "holed.mp4").write_bytes(data)
    frames, video = read(tmp_path / "holed.mp4")
    assert frames[-1].time_s > 21
    assert "damaged frames skipped near" in video.problems[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "no such file"),
        ("empty.mp4", b"", "is empty"),
        ("text.mp4", b"A note about a film.\n" * 200, "not a video"),
        ("notes.txt", b"A note about a film.\n" * 200, "not a video"),
        ("still.pgm", b"P5 8 8 255 " + bytes(64), "still picture"),
        ("sound.au", b".snd" + np.array([24, 800, 2, 8000, 1], ">u4").tobytes() + bytes(800), "holds no video"),
    ],
)
def test_what_is_not_a_video_is_refused(name, content, cause, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_cuts_are_found_and_nothing_else(unseen_film):
    starts = [stretch.frames[0].time_s for stretch in stretches(read(unseen_film)[0], 12, 36)]
    assert starts == pytest.approx(np.arange(5) * SHOT_FRAMES / FPS + 0.5 / RATE, abs=0.51 / RATE)


def plain_frames(slots, pixels=None):
    pixels = np.full((18, 32), 99, np.uint8) if pixels is None else pixels
    return [Frame(pixels, pixels[::4, ::4], slot, slot / RATE, (slot + 1) / RATE) for slot in slots]


@given(st.integers(1, 900), st.integers(1, 36), st.integers(1, 96))
def test_each_frame_of_a_long_shot_is_owned_once_and_has_its_context(count, lead, tail):
    owned = []
    for stretch in stretches(plain_frames(range(count)), lead, tail):
        own = [stretch.frames[index].slot for index in stretch.own]
        assert stretch.frames[0].slot == max(own[0] - lead, 0)
        assert stretch.frames[-1].slot == min(own[-1] + tail, count - 1)
        assert len(stretch.frames) <= lead + 12 * RATE + tail
        owned += own
    assert owned == list(range(count))


@given(
    st.lists(st.sampled_from([1] * 60 + [2, 5, 9]), min_size=1, max_size=500), st.integers(1, 12), st.integers(1, 36)
)
def test_stretches_carry_on_from_any_bookmark(steps, lead, tail):
    frames = plain_frames(np.cumsum(steps).tolist())

    def outline(found):
        return [(stretch.bookmark(), stretch.own, len(stretch.frames)) for stretch in found]

    whole = outline(stretches(frames, lead, tail))
    for index, (bookmark, _, _) in enumerate(whole):
        assert outline(stretches(frames, lead, tail, bookmark)) == whole[index:]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("closed.mp4", {}),
        ("open.mkv", {"x264-params": "open-gop=1:b-adapt=0"}),
        ("late.ts", {"codec": "mpeg2video", "bf": "2"}),
    ],
)
def test_skipping_ahead_decodes_less_and_gives_the_same_frames(name, options, tmp_path):
    path = write_clock(tmp_path / name, np.arange(96) / 24 + 7, g="12", **options)
    whole = {frame.time_s: frame.pixels for frame in read(path)[0]}
    with Video(path) as video:
        rest = {frame.time_s: frame.pixels for frame in video.frames(skip_to_s=3.2)}
    assert not any(1.5 < time_s < 2.4 for time_s in rest) and video.problems == []
    np.testing.assert_equal(*({t: pixels for t, pixels in frames.items() if t >= 3.2} for frames in (rest, whole)))


def test_a_bookmark_that_no_longer_fits_is_noticed(unseen_film):
    bookmark = list(stretches(read(unseen_film)[0], 12, 36))[3].bookmark()
    with Video(unseen_film) as video, Video(unseen_film) as again:
        assert next(resumed_stretches(video, 12, 36, bookmark)).bookmark() == bookmark
        assert resumed_stretches(again, 12, 36, bookmark._replace(checksum=0)) is None


@pytest.mark.parametrize(("pixels", "codec"), [("yuv420p", "libx264"), ("yuv420p10le", "libx264"), ("bgr0", "ffv1")])
def test_colour_is_read_where_it_is(pixels, codec, tmp_path):
    picture = np.full((64, 96, 3), 128, np.uint8)
    picture[:, :48] = 200, 90, 60
    picture[18:26] = 255  # or the crop would be brightened
    with av.open(str(tmp_path / "red.mkv"), "w") as container:
        stream = container.add_stream(codec, 12, width=96, height=64, pix_fmt=pixels)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")) + stream.encode(None))
    (frame,) = read(tmp_path / "red.mkv")[0]
    for x, colour in ((20, (200, 90, 60)), (76, (128, 128, 128))):
        seen = network_input(cut_crop(frame.pixels, frame.chroma, np.array([x, 30, 16]), "head"))[112, 112] + 1
        assert seen * 127.5 == pytest.approx(colour, abs=15)  # the range of chroma is not widened


def test_short_gaps_are_filled_and_long_ones_end_the_shot():
    found = [
        [round(f.time_s * RATE) for f in stretch.frames] for stretch in stretches(plain_frames([0, 2, 5, 60, 61]), 1, 1)
    ]
    assert found == [[0, 0, 2, 2, 2, 5], [60, 61]]


def test_bars_are_cropped_but_a_dark_side_is_not():
    picture = np.full((60, 80), 90, np.uint8)
    (barred,) = stretches(plain_frames(range(3), np.pad(picture, ((10, 10), (0, 0)))), 1, 1)
    (dark,) = stretches(plain_frames(range(3), np.pad(picture, ((10, 0), (0, 0)))), 1, 1)
    assert (barred.without_bars().frames[0].pixels.shape, barred.without_bars().offset) == ((60, 80), (0, 10))
    assert dark.without_bars().frames[0].pixels.shape == (70, 80)
