import csv
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from barred import write_numbered
from hypothesis import given
from hypothesis import strategies as st

import stdetect
from stdetect import Hit, InputError
from stdetect.formats.hits import write_hits
from stdetect.review.tally import covered_s

LEFT, RIGHT = (5, 5, 40, 50), (80, 5, 120, 50)
HITS = [
    Hit("=film.mp4", "smoking", 0.9, 1.0, 1.5, 2.0, LEFT, "smoking-1"),  # labelled below
    Hit("=film.mp4", "smoking", 0.9, 2.0, 2.0, 2.5, LEFT, "smoking-1"),  # the same event, after a cut
    Hit("=film.mp4", "smoking", 0.8, 1.0, 1.5, 2.0, RIGHT, "smoking-2"),  # someone else, at the same time
    Hit("=film.mp4", "smoking", 0.7, 4.0, 4.5, 5.0, LEFT, "smoking-3"),
    Hit("=film.mp4", "smoking", 0.6, 5.0, 5.0, 6.0, LEFT, "smoking-3"),
    Hit("=film.mp4", "smoking", 0.6, 7.0, 7.5, 8.0, LEFT, "smoking-4"),  # rejected below
    Hit("=film.mp4", "smoking", 0.2, 9.0, 9.5, 10.0, LEFT, "smoking-5"),
    Hit("=film.mp4", "drinking", 0.9, 1.0, 1.5, 2.0, LEFT, "drinking-1"),
]
HEADER = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"


@pytest.fixture(autouse=True)
def study(own_home):
    write_numbered(Path("=film.mp4"), np.arange(120) / 10, rate=10)
    write_hits(HITS, Path("hits.csv"))
    Path("annotations").mkdir()
    Path("annotations/events.csv").write_text(f"{HEADER}\n../=film.mp4,smoking,8,14,19,6,6,42,48\n")
    Path("annotations/rejected.csv").write_text(f"{HEADER}\n../=film.mp4,smoking,70,75,79,5,5,40,50\n")


def test_confirmed_and_unreviewed_events_are_counted_apart():
    drinking, smoking = stdetect.summary("hits.csv")
    assert astuple(drinking)[1:] == pytest.approx(("drinking", 12, 0, 0, 0, 1, 1, 300, 0, 0))
    assert astuple(smoking)[1:] == pytest.approx(("smoking", 12, 1, 1.2, 300, 2, 3.5, 600, 1, 1))
    assert stdetect.summary(HITS, actions="smoking", min_score=0.1)[0].unreviewed == 3


def test_without_hits_the_labels_are_counted():
    with Path("annotations/events.csv").open("w") as file:
        print(f"{HEADER},from_event", file=file)
        for first, event in ((10, "a sip"), (20, "a sip"), (50, ""), (60, "")):
            print(f"../=film.mp4,drinking,{first},{first},{first + 9},5,5,40,50,{event}", file=file)
    (drinking,) = stdetect.summary(actions="drinking")
    assert (drinking.confirmed, drinking.confirmed_s, drinking.unreviewed) == (3, 4, 0)


def test_the_command_writes_a_table_that_stays_text(command):
    run = command("summary", "hits.csv", "--output", "counts.csv")
    assert run.stdout.splitlines()[2].split()[2:] == ["smoking", "1", "1.2", "300.0", "2", "3.5", "600.0", "1"]
    assert "1 unreviewed hit with a score under 0.5" in run.stderr
    with Path("counts.csv").open() as file:
        assert [(row["video"], row["confirmed"]) for row in csv.DictReader(file)][1] == ("'=film.mp4", "1")


def test_namesakes_are_told_apart():
    Path("other").mkdir()
    write_numbered(Path("other/=film.mp4"), np.arange(30) / 10, rate=10)
    tallies = stdetect.summary([HITS[0], replace(HITS[0], video="other/=film.mp4")])
    assert {row.video: row.confirmed for row in tallies} == {f"{Path.cwd().name}/=film.mp4": 1, "other/=film.mp4": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"output": "hits.csv"}, "hits.csv: exists and is not a summary"),
        ({"annotations": "typo"}, "events.csv: no such file"),
        ({"videos": "annotations/elsewhere"}, "line 2: there is no .*film.mp4"),
        ({"hits": [replace(HITS[0], video="gone.mp4")]}, "cannot find the film 'gone.mp4'"),
        ({"hits": []}, "nothing to count"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        stdetect.summary(**{"hits": "hits.csv"} | arguments)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 8))))
def test_each_second_counts_once(spans):
    seconds = {second for start, length in spans for second in range(start, start + length)}
    assert covered_s((start, start + length) for start, length in spans) == len(seconds)
