"""Boxes per frame: their files, and frame AP and video AP."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stdetect import Hit, InputError
from stdetect.boxes import iou
from stdetect.evaluation.scoring import Truth
from stdetect.evaluation.tubes import by_frame, by_tube
from stdetect.formats.annotations import read_annotations
from stdetect.formats.hits import read_hits, write_hits

TIMES = {"a": np.arange(100) / 10}


def box(left):
    return left, 0, left + 10, 10


def truth(first, stop, left=0, difficult=False):
    rows = tuple((frame, *box(left)) for frame in (first, stop - 1))
    return Truth("a", "hop", first / 10, first / 10, stop / 10, box(left), difficult, rows)


def hit(score, first, stop, left=0):
    return Hit("a", "hop", score, first / 10, first / 10, stop / 10 - 0.001, box(left))


@pytest.mark.parametrize(
    ("hits", "frame", "video"),
    [
        ([hit(1, 10, 20)], 1, (1, 1)),
        ([hit(1, 10, 14)], 0.4, (1, 0)),
        ([hit(1, 10, 20, left=5)], 0, (1, 0)),  # an IoU of a third
        ([hit(1, 10, 15, left=5)], 0, (0, 0)),  # and half the time
        ([hit(2, 30, 40), hit(1, 10, 20)], np.mean(np.arange(1, 11) / np.arange(11, 21)), (0.5, 0.5)),
        ([hit(2, 50, 60), hit(1, 10, 20), hit(0, 10, 20)], 1, (1, 1)),  # a difficult one, and a late repeat
    ],
)
def test_worked_cases(hits, frame, video):
    truths = [truth(10, 20), truth(50, 60, difficult=True)]
    assert by_frame(hits, truths, TIMES).average_precision == pytest.approx(frame)
    assert tuple(by_tube(hits, truths, TIMES, least).average_precision for least in (0.2, 0.5)) == video


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 15), st.floats(0, 9)), min_size=1, max_size=5)


@given(SPANS, SPANS.filter(lambda spans: len({round(left, 3) for *_, left in spans}) == len(spans)))
def test_frames_are_judged_as_they_would_be_one_by_one(found, true):
    taken, verdicts = set(), []
    for first, count, left in found:
        for frame in range(first, first + count):
            there = [(iou(np.array(box(left)), np.array(box(x))), x) for at, n, x in true if at <= frame < at + n]
            overlap, which = max(there, default=(0, None))
            verdicts.append(bool(overlap >= 0.5) and (frame, which) not in taken)
            taken |= {(frame, which)} if verdicts[-1] else set()
    hits = [hit(-rank, first, first + count, left) for rank, (first, count, left) in enumerate(found)]
    truths = [truth(first, first + count, left) for first, count, left in true]
    assert by_frame(hits, truths, TIMES).right == tuple(verdicts)


def test_runs_of_boxes_become_events():
    rows = [f"a.mp4;Hop;{frame};{frame};0;{frame + 9};9" for frame in (7, 5, 6, 10, 90)]
    Path("mine.csv").write_text("\n".join(["Video;Action;Frame;X0;Y0;X1;Y1", *rows]))
    first, second = read_annotations(Path("mine.csv"))[0].events
    assert (first.first_frame, first.keyframe, first.last_frame, first.box) == (5, 7, 10, (7, 0, 16, 9))
    assert (len(first.boxes), second.first_frame, second.box_kind) == (4, 90, "body")


def test_two_people_in_a_frame_need_an_event_column():
    Path("boxes.csv").write_text("video,action,frame,x0,y0,x1,y1\na.mp4,hop,1,0,0,9,9\na.mp4,hop,1,20,0,29,9")
    with pytest.raises(InputError, match="line 3: is a second box for that frame"):
        read_annotations(Path())


def test_json_has_a_box_for_each_frame_and_reads_back():
    moving = Hit("a", "hop", 1, 1, 1, 1.299, box(0), boxes=np.array([[1, *box(0)], [1.2, *box(20)]]))
    write_hits([moving], Path("hits.json"), TIMES)
    assert read_hits(Path("hits.json"))[0].boxes.tolist() == [[1, *box(0)], [1.1, *box(10)], [1.2, *box(20)]]
    Path("hits.json").write_text(Path("hits.json").read_text().replace("[10, 1.0,", "[10, 9,"))
    with pytest.raises(InputError, match="hit 1: boxes must be rows"):
        read_hits(Path("hits.json"))
