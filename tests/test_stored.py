"""Files of each format version still open, whole. Those in stored/ are never rewritten; a new version gets a folder."""

import shutil
from pathlib import Path

import drawn_clips
import pytest
from moving_figure import draw

import stdetect
from stdetect.formats.annotations import read_annotations
from stdetect.formats.hits import read_hits
from stdetect.recognizers.methods import METHODS, load_recognizer

STORED = Path(__file__).parent / "stored" / "1"


@pytest.mark.parametrize("verify", [False, True])
def test_a_model_of_heads(verify, unseen_film, request):
    if verify:
        request.getfixturevalue("network")
    result = stdetect.scan(unseen_film, models=STORED / "head-model.npz", verify=verify)
    scored = stdetect.evaluate(result.hits, annotations=unseen_film.parent)
    assert scored.curves["drinking"]["cuboid"].average_precision == 1 and result.warnings == []


@pytest.mark.parametrize("verify", [False, True])
def test_a_model_of_bodies(verify, bright_is_a_person, request):
    if verify:
        request.getfixturevalue("network")
    draw(Path("film.mp4"), ["stride", "hop", "stand"], 5)
    best, other = stdetect.scan("film.mp4", models=STORED / "body-model.npz", verify=verify, top=2).hits
    assert (best.action, best.start_s) == ("hop", 1.5) and best.score > 0.9 > other.score


@pytest.mark.parametrize("method", METHODS)
def test_a_recogniser(method):
    recognizer = load_recognizer(STORED / f"{method}.npz")
    clips, actions, _ = drawn_clips.clips(recognizer.takes, [0])
    assert recognizer.predict(clips).tolist() == actions


def test_hits():
    hits = read_hits(STORED / "hits.json")
    second = "film.mp4", "drinking", 0.999999941159, 5.417, 6.084, 7.124, (311, 66, 362, 129), "drinking-2", "head"
    assert hits == read_hits(STORED / "hits.csv") and len(hits) == 3 and hits[1] == stdetect.Hit(*second)
    assert hits[1].boxes.shape == (41, 5) and hits[1].boxes[0].tolist() == [5.417, 313, 71, 364, 133]


def test_labels_and_verdicts(unseen_film):
    (video,) = read_annotations(STORED)
    assert video.complete and [event.keyframe for event in (*video.events, *video.rejected)] == [36, 146, 452]
    assert (video.events[1].first_frame, video.events[1].last_frame) == (130, 170)
    assert video.events[1].box == (311, 66, 362, 129)
    shutil.copytree(STORED, "stored", ignore=shutil.ignore_patterns("*.npz"))
    shutil.copy(unseen_film, "stored")
    (tally,) = stdetect.summary("stored/hits.csv", annotations="stored")
    assert (tally.confirmed, tally.unreviewed, tally.rejected) == (2, 0, 1)
