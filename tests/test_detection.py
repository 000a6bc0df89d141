"""The whole path of the boosted engine, on drawn films."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import stdetect
from stdetect import Hit
from stdetect.api.evaluate import video_truths
from stdetect.boxes import iou
from stdetect.demo.film import FPS, SHOT_FRAMES
from stdetect.detection.merging import Candidate, merge_candidates
from stdetect.formats.annotations import read_annotations
from stdetect.video.writer import write_video

scan_alone = partial(stdetect.scan, verify=False)


def test_the_best_hits_are_the_drinks_in_time_and_place(unseen_film, unseen_hits):
    truths = video_truths(*read_annotations(unseen_film.parent))
    best = sorted(unseen_hits[: len(truths)], key=lambda hit: hit.keyframe_s)
    for hit, truth in zip(best, truths, strict=True):
        assert hit.keyframe_s == pytest.approx(truth.keyframe_s + 0.2, abs=0.5)
        assert (hit.start_s, hit.end_s) == pytest.approx((truth.start_s, truth.end_s), abs=0.7)
        assert iou(np.array(hit.box), np.array(truth.box)) > 0.5


def test_every_hit_stays_within_one_shot(unseen_hits):
    for hit in unseen_hits:
        assert hit.start_s <= hit.keyframe_s < hit.end_s
        assert hit.start_s * FPS // SHOT_FRAMES == hit.end_s * FPS // SHOT_FRAMES


def test_scanning_without_priming_finds_the_drinks_too(unseen_film, drawn_model, unseen_hits):
    hits = scan_alone(unseen_film, models=drawn_model, priming=False).hits
    assert hits != unseen_hits
    assert stdetect.evaluate(hits, annotations=unseen_film.parent).curves["drinking"]["cuboid"].average_precision > 0.75


def test_scans_repeat_and_top_counts_over_all_videos(unseen_film, drawn_model, unseen_hits):
    shutil.copy(unseen_film, "copy.mp4")
    hits = scan_alone([unseen_film, "copy.mp4", unseen_film], models=drawn_model, top=3).hits
    assert hits == [
        replace(unseen_hits[0], video="copy.mp4", event="drinking-1"),
        replace(unseen_hits[0], event="drinking-2"),
        replace(unseen_hits[1], video="copy.mp4", event="drinking-3"),
    ]


def test_evaluate_scans_and_says_when_the_model_has_seen_the_video(training_film, unseen_film, drawn_model):
    unseen = stdetect.evaluate(annotations=unseen_film.parent, models=drawn_model, verify=False)
    assert unseen.curves["drinking"]["cuboid"].average_precision == 1
    assert unseen.warnings == []
    assert (
        "trained on 1 of"
        in stdetect.evaluate(annotations=training_film.parent, models=drawn_model, verify=False).warnings[0]
    )


@pytest.mark.parametrize("size", [(2, 2), (16, 16), (700, 4), (4, 700), (90, 160)])
@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize("priming", [True, False])
def test_tiny_and_odd_films_scan(size, frames, priming, tmp_path):
    pictures = np.random.default_rng(0).integers(0, 256, (1, size[1], size[0], 3), np.uint8).repeat(frames, axis=0)
    with (tmp_path / "tiny.mp4").open("wb") as file:
        write_video(file, pictures, size, 12)
    result = scan_alone("tiny.mp4", priming=priming)
    assert result.duration_s == pytest.approx(frames / 12)
    assert all(0 <= hit.box[0] < hit.box[2] <= size[0] and np.isfinite(hit.score) for hit in result.hits)


def test_merging_keeps_other_people_times_and_shots():
    best = Hit("a", "drinking", 5, 10, 11, 13, (0, 0, 10, 10))
    others = [
        replace(best, score=4, box=(20, 0, 30, 10)),
        replace(best, score=2, start_s=12.5, keyframe_s=13.5, end_s=15),
    ]
    repeats = [replace(best, score=4.5, box=(2, 2, 9, 9)), replace(best, score=1, start_s=12, keyframe_s=12.5)]
    candidates = [Candidate(hit, 0, b"") for hit in (*repeats, *others, best)] + [Candidate(repeats[1], 1, b"")]
    assert [candidate.hit for candidate in merge_candidates(candidates)] == [best, *others, repeats[1]]


def test_the_shipped_primer_finds_heads_in_film_that_it_never_saw(shared):
    videos = [video for video in read_annotations(shared / "data" / "film") if video.events]
    hits = scan_alone([video.path for video in videos], actions="smoking").hits
    truths = [truth for video in videos for truth in video_truths(video) if not truth.difficult]
    for truth in truths:
        during = [h for h in hits if h.video == truth.video and h.start_s < truth.end_s and h.end_s > truth.start_s]
        assert max(iou(np.array(hit.box), np.array(truth.box)) for hit in during) > 0.3, truth
