import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import stdetect
from stdetect import Hit, InputError
from stdetect.api.evaluate import video_truths
from stdetect.evaluation.scoring import Truth, by_cuboid, by_moment
from stdetect.formats.annotations import read_annotations
from stdetect.formats.hits import write_hits

BOX = (0, 0, 10, 10)
TRUTHS = [Truth("a.mp4", "drinking", start, start + 1, start + 2, BOX, start == 90) for start in (10, 59, 70, 90)]


def hits_at(*keyframes, box=BOX, video="a.mp4"):
    return [Hit(video, "drinking", -rank, time - 1, time, time + 1, box) for rank, time in enumerate(keyframes)]


@pytest.mark.parametrize(
    ("keyframes", "moment", "cuboid"),
    [
        ((11, 60, 71), 1, 1),
        ((), 0, 0),
        ((11, 30, 60), (1 + 2 / 3) / 3, (1 + 2 / 3) / 3),
        ((30, 40, 11, 60, 71), (1 / 3 + 2 / 4 + 3 / 5) / 3, (1 / 3 + 2 / 4 + 3 / 5) / 3),
        ((11, 11.1, 60), 2 / 3, (1 + 2 / 3) / 3),  # a repeat is passed over by moment, and false by cuboid
        ((91, 91, 11), 1 / 3, 1 / 3),  # a difficult event counts neither way
        ((12.2,), 1 / 3, 1 / 3),
        ((12.3,), 0, 1 / 3),  # past the slack, with an IoU of 0.7 / 3.3
        ((12.4,), 0, 0),
    ],
)
def test_worked_cases(keyframes, moment, cuboid):
    assert by_moment(hits_at(*keyframes), TRUTHS).average_precision == pytest.approx(moment)
    assert by_cuboid(hits_at(*keyframes), TRUTHS).average_precision == pytest.approx(cuboid)


def test_the_wrong_person_is_right_by_moment_only():
    hits = hits_at(11, box=(7, 0, 17, 10))
    assert (by_moment(hits, TRUTHS).right, by_cuboid(hits, TRUTHS).right) == ((True,), (False,))


def test_precision_and_recall_of_the_best_hits():
    assert by_moment(hits_at(11, 30, 40, 60, 71), TRUTHS).at(4) == pytest.approx((2 / 4, 2 / 3))


@pytest.fixture
def namesakes(tmp_path):
    header = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1\n"
    (tmp_path / "events.csv").write_text(header + "one/a.mp4,drinking,100,110,119,0,0,10,10\n")
    (tmp_path / "videos.csv").write_text("video,fps\none/a.mp4,10\ntwo/a.mp4,10\n")
    return tmp_path


def test_videos_of_one_name_are_told_apart_by_folder(namesakes):
    def right(video):
        return stdetect.evaluate(hits_at(11, video=video), annotations=namesakes).curves["drinking"]["moment"].right

    assert (right("/films/one/a.mp4"), right("/films/two/a.mp4")) == ((True,), (False,))
    with pytest.raises(InputError, match="could be any of 2"):
        right("/films/a.mp4")


def test_hits_in_unlabelled_videos_are_no_false_alarms(namesakes):
    hits = hits_at(5, video="b.mp4") + hits_at(11, video="one/a.mp4")
    result = stdetect.evaluate(hits, annotations=namesakes)
    assert result.curves["drinking"]["moment"].right == (True,)
    assert "b.mp4" in result.warnings[0]


def test_hits_without_boxes_are_scored_by_moment_and_plotted(namesakes):
    (namesakes / "peer.csv").write_text("video,action,score,keyframe_s\none/a.mp4,drinking,0.5,3\n")
    result = stdetect.evaluate("peer.csv", annotations=namesakes, plot="curves.png")
    assert list(result.curves["drinking"]) == ["moment"]
    assert (namesakes / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["film", "web"])
@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_the_independent_scorer(shared, name, seed, tmp_path):
    rng, folder = np.random.default_rng(seed), shared / "data" / name
    hits = []
    for truth in [truth for video in read_annotations(folder) for truth in video_truths(video)] * 4:
        start, keyframe, end = (
            np.sort(rng.normal((truth.start_s, truth.keyframe_s, truth.end_s), 1.2)).round(2).tolist()
        )
        box = tuple((truth.box + np.tile(rng.integers(-30, 30, 2), 2)).tolist())
        hit = Hit(truth.video, truth.action, round(rng.random(), 2), start, keyframe, end, box)
        hits.append(hit if rng.random() < 0.8 else replace(hit, action="drinking"))
    write_hits(hits, tmp_path / "hits.csv")
    call = [sys.executable, shared / "tools" / "score", folder / "events.csv", tmp_path / "hits.csv"]
    theirs = re.findall(r"(\w+) (\w+) AP ([\d.]+), (\d+) of", subprocess.check_output(call, text=True))
    ours = [
        (action, measure, f"{curve.average_precision:.3f}", str(sum(curve.right[:20])))
        for action, curves in stdetect.evaluate("hits.csv", annotations=folder).curves.items()
        for measure, curve in curves.items()
    ]
    assert ours == theirs
