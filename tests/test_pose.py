import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import stdetect
from stdetect import InputError
from stdetect.cli.pose import pose as pose_command
from stdetect.recognizers.pose import weights
from stdetect.video.reader import Video
from stdetect.video.writer import write_video


def write_film(name, pictures):
    with Path(name).open("wb") as file:
        write_video(file, pictures, pictures[0].shape[1::-1], 20)
    return Path(name)


@pytest.fixture
def empty_film():
    return write_film("empty.mp4", np.full((3, 64, 96, 3), 128, np.uint8))


@pytest.fixture(scope="module")
def extra():
    pytest.importorskip("ai_edge_litert", reason="needs the pose extra")
    try:
        weights.networks()
    except InputError as error:
        pytest.skip(f"needs the pose network: {error}")


def test_joints_lie_on_the_depth_sensors_dots(extra, shared, command):
    source = shared / "data/florence/videos/wave_actor03_g001.mp4"
    with Video(source) as video:
        pictures = [picture for picture, _ in video.pictures(colour=True)][:6]
    # Twice the size, as the reader then shrinks the pictures; and with a frame in which nobody is.
    pictures = [picture.repeat(2, axis=0).repeat(2, axis=1) for picture in pictures]
    pictures[3] = pictures[3] * 0
    run = command("pose", write_film("waving.mp4", pictures))
    assert run.stdout == "waving.npy: a person in 5 of 6 frames\n", run.stderr
    joints = np.load("waving.npy")
    assert joints.shape == (6, 33, 4) and np.isnan(joints[3]).all()
    for frame in (0, 5):
        red, green, blue = np.moveaxis(pictures[frame].astype(int), 2, 0)
        dots = np.argwhere(np.minimum(red, green) - blue > 140)[:, ::-1]
        shoulders_knees_and_ankles = joints[frame, [11, 12, 25, 26, 27, 28], :2]
        assert np.linalg.norm(shoulders_knees_and_ankles[:, None] - dots, axis=2).min(axis=1).max() < 30
        assert joints[frame, 0, 1] < joints[frame, 11, 1] < joints[frame, 25, 1] < joints[frame, 27, 1]


def test_a_video_of_nobody_is_refused(extra, empty_film):
    with pytest.raises(InputError, match=r"empty\.mp4: no person was found"):
        stdetect.pose(empty_film, output="joints.npy")
    assert not Path("joints.npy").exists()


def test_the_extra_is_named(monkeypatch, empty_film):
    monkeypatch.setitem(sys.modules, "ai_edge_litert", None)
    with pytest.raises(InputError, match=r'pip install "\.\[pose\]"'):
        stdetect.pose(empty_film)


def test_other_weights_are_refused(empty_film):
    with zipfile.ZipFile("other.whl", "w") as wheel:
        wheel.writestr("mediapipe/modules/pose_detection/pose_detection.tflite", "other")
        wheel.writestr("mediapipe/modules/pose_landmark/pose_landmark_full.tflite", "other")
    for path in (Path("other.whl"), empty_film):
        with pytest.raises(InputError, match="damaged, or not a wheel of mediapipe"):
            weights.networks(path)


def test_a_failed_download_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(weights, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(InputError, match=r"pip cannot fetch the pose network .* --weights"):
        weights.networks()


def test_two_videos_never_share_a_file():
    with pytest.raises(InputError, match=r"take\.npy: 2 videos"):
        pose_command([Path("take.mp4"), Path("take.avi")])
