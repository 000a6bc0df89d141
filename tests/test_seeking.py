import shutil
import subprocess
from dataclasses import astuple

import numpy as np
import pytest
from barred import SIZE, number_in, write_numbered

from stdetect.video.reader import Video
from stdetect.video.seeking import SeekableFilm
from stdetect.video.source import read_listing

STEADY = np.arange(60) / 24
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}
OPEN_GOP = {"x264-params": "bframes=3:b-adapt=0:scenecut=0:open-gop=1"}
FILMS = {
    "plain.mp4": (STEADY, B_FRAMES),
    "open-gop.mkv": (STEADY, OPEN_GOP),
    "variable.mp4": (np.cumsum(np.random.default_rng(0).choice([1 / 60, 1 / 24, 1 / 5], 60)), B_FRAMES),
    "late-start.ts": (STEADY + 600, OPEN_GOP),
    "b-frames.avi": (STEADY, B_FRAMES),
    "open-gop.avi": (STEADY, OPEN_GOP),
    "xvid.avi": (STEADY, {"codec": "mpeg4", "bf": "2"}),
    "stills.avi": (STEADY, {"codec": "mjpeg"}),
    "dvd.mpg": (STEADY, {"codec": "mpeg2video", "bf": "2"}),
    "raw.h264": (STEADY, B_FRAMES),
    "vp9.webm": (STEADY, {"codec": "libvpx-vp9", "cpu-used": "8"}),
}


def seekable(path):
    return SeekableFilm(path, read_listing(path))


def shown(film, numbers):
    return [number_in(picture[10, :, 1]) for picture in film.pictures(numbers, 10**6)]


def check_every_frame(path, expected):
    film = seekable(path)
    assert film.frame_count == len(expected)
    assert [shown(film, [number])[0] for number in range(len(expected))] == expected
    assert shown(film, range(7, len(expected), 3)) == expected[7::3]
    with Video(path) as video:
        for _ in video.frames():
            pass
    np.testing.assert_equal(astuple(video.listing), astuple(read_listing(path)))  # as a scan leaves it


@pytest.mark.parametrize("name", FILMS)
def test_each_frame_is_found_by_its_number(name, tmp_path):
    times, options = FILMS[name]
    check_every_frame(write_numbered(tmp_path / name, times, **options), list(range(60)))


def test_files_joined_end_to_end(tmp_path):
    parts = [write_numbered(tmp_path / f"{first}.ts", np.arange(72) / 24, first=first, **B_FRAMES) for first in (0, 72)]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    check_every_frame(joined, list(range(144)))
    assert read_listing(joined).times == pytest.approx(np.arange(144 + 1) / 24)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_frames_that_an_edit_list_hides_have_no_number(tmp_path):
    whole = write_numbered(tmp_path / "whole.mp4", STEADY, **B_FRAMES)
    subprocess.run(["ffmpeg", "-v", "error", "-ss", "0.75", "-i", whole, "-c", "copy", "cut.mp4"], check=True)
    check_every_frame(tmp_path / "cut.mp4", list(range(18, 60)))


@pytest.mark.parametrize("damage", ["start", "middle"])
def test_a_damaged_film_shows_what_a_scan_sees_at_that_time(damage, tmp_path):
    whole = write_numbered(tmp_path / "whole.ts", STEADY, bf="0", sc_threshold="0").read_bytes()
    cut = len(whole) // 188 // 3 * 188
    (path := tmp_path / "damaged.ts").write_bytes(
        whole[cut:] if damage == "start" else whole[:cut] + whole[cut + 940 :]
    )
    film = seekable(path)
    with Video(path) as video:
        frames = list(video.frames())[-8:]
    assert [shown(film, [film.frame_at(f.time_s)])[0] for f in frames] == [number_in(f.pixels[10]) for f in frames]
    assert len(shown(film, range(film.frame_count))) == film.frame_count


def test_pictures_are_upright_and_no_larger_than_asked(tmp_path):
    path = write_numbered(tmp_path / "turned.mp4", STEADY, prepare=lambda stream: stream.set_display_rotation(90))
    film = seekable(path)
    (picture,) = film.pictures([37], SIZE[0] * SIZE[1] // 4)
    assert (film.size, picture.shape) == (SIZE[::-1], (64, 36, 3))
    assert number_in(picture[::-1, 10, 1]) == 37


def test_times_rounded_as_in_hits_give_back_their_frames(tmp_path):
    film = seekable(write_numbered(tmp_path / "film.mp4", FILMS["variable.mp4"][0]))
    times = film.times.round(3)
    assert [film.span(times[n], times[n + 1], times[n + 3]) for n in range(58)] == [
        (n, n + 1, n + 2) for n in range(58)
    ]
    assert film.span(-5, 1e9, 1e9) == (0, 59, 59)
