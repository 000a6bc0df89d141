"""Whole-body actions, on films of a bright figure that hops, strides or stands, and with the real primer."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_figure import FRAMES, draw
from sklearn.linear_model import Ridge

import stdetect
from stdetect import InputError
from stdetect.bodies.motion import describe
from stdetect.bodies.primer import PersonPrimer
from stdetect.bodies.search import Span, grown, spans_within
from stdetect.boxes import iou
from stdetect.features.hof import mirror_hof
from stdetect.formats.annotations import read_annotations
from stdetect.formats.hits import read_hits
from stdetect.models import load_model
from stdetect.training import ridge
from stdetect.video.reader import Video


def labelled_film(folder, moves, seed):
    folder.mkdir()
    rows = [row for row in draw(folder / "film.mp4", moves, seed) if row[1] not in ("stand", "sway")]
    with (folder / "boxes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["video", "action", "frame", "x0", "y0", "x1", "y1", "event"], *rows])
    (folder / "videos.csv").write_text("video\nfilm.mp4\n")
    return folder


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bodies")
    training = labelled_film(folder / "training", ["hop", "stride", "stand"] * 5, 0)
    return training, labelled_film(folder / "unseen", ["stand", "stride", "hop", "stand", "hop", "stride"], 1)


def train(labels, actions=None):
    return [r.path for r in stdetect.train_together(actions, annotations=labels, shipped=False, verify=False)]


def test_five_examples_teach_actions_whose_boxes_follow_the_actor(bright_is_a_person, films, monkeypatch):
    decoded, frames = [], Video.frames
    monkeypatch.setattr(Video, "frames", lambda video, **how: decoded.append(video.path) or frames(video, **how))
    assert [path.name for path in train(films[0])] == ["hop.npz", "stride.npz"] and len(decoded) == 1

    film = films[1] / "film.mp4"
    result = stdetect.scan(film, actions=["hop", "stride"], verify=False, output="hits.json")
    assert result.likely_events == {"hop": 2, "stride": 2}
    scored = stdetect.evaluate("hits.json", annotations=films[1])
    assert scored.mean_average_precision("video@0.5") == 1 and scored.mean_average_precision("frame") > 0.7

    best = next(hit for hit in json.loads(Path("hits.json").read_text()) if hit["action"] == "stride")
    first = best["boxes"][0][0]
    assert [row[0] for row in best["boxes"]] == list(range(first, first + len(best["boxes"])))
    assert len(best["boxes"]) >= FRAMES - 2 and abs(best["boxes"][0][2] - best["boxes"][-1][2]) > 60

    again = stdetect.scan(film, actions=["hop", "stride"], verify=False).hits
    assert again == result.hits and len(decoded) == 2
    np.testing.assert_equal(*([hit.boxes for hit in hits] for hits in (again, result.hits)))


def test_a_box_at_the_keyframe_is_enough(bright_is_a_person, films):
    rows = [
        f"film.mp4,{e.action},{e.first_frame},{e.keyframe},{e.last_frame},{str(e.box)[1:-1]}"
        for e in read_annotations(films[0])[0].events
    ]
    Path("events.csv").write_text(
        "\n".join(["video,action,first_frame,keyframe,last_frame,body_x0,body_y0,body_x1,body_y1", *rows])
    )
    model = stdetect.train("hop", annotations=".", videos=films[0], verify=False).path
    scored = stdetect.evaluate(annotations=films[1], models=model, verify=False)
    assert scored.curves["hop"]["video@0.5"].average_precision == 1


def test_rejected_hits_are_learnt_as_not_that_action(bright_is_a_person, tmp_path):
    labels = labelled_film(tmp_path / "labels", ["stride", "stand"] * 5, 0)
    rows = draw(labels / "swaying.mp4", ["sway"] * 3, 2)[FRAMES // 2 :: FRAMES]
    draw(unseen := tmp_path / "unseen.mp4", ["sway"], 3)
    before = stdetect.scan(unseen, models=train(labels), verify=False).hits[0].score
    lines = [f"{video},stride,{at - 18},{at},{at + 17},{str(box[:4])[1:-1]}" for video, _, at, *box in rows]
    header = "video,action,first_frame,keyframe,last_frame,body_x0,body_y0,body_x1,body_y1"
    (labels / "rejected.csv").write_text("\n".join([header, *lines]))
    result = stdetect.train("stride", annotations=labels, shipped=False, verify=False)
    assert (result.own_events, result.rejected) == (5, 3)
    assert stdetect.scan(unseen, models=result.path, verify=False).hits[0].score < before / 2


def test_a_little_background_is_not_drowned_out(bright_is_a_person, films):
    draw(Path("film.mp4"), ["stride", "hop", "stand"], 5)
    possible = stdetect.scan("film.mp4", models=train(films[0], ["hop"]), verify=False, min_score=0.1).hits
    assert [hit.start_s for hit in possible] == [1.5]


def test_a_damaged_body_model_is_refused_and_a_sound_one_explained(bright_is_a_person, films):
    model = load_model(path := train(films[0], ["hop"])[0])
    assert stdetect.explain("hop", output="hop.png")[0].weights.sum() == pytest.approx(1)
    replace(model, alone=replace(model.alone, sided=model.alone.sided[:, 1:])).save(path)
    with pytest.raises(InputError, match=r"hop.npz: damaged.*impossible values"):
        load_model(path)


@given(st.integers(0, 99), st.integers(1, 9))
def test_the_mirrored_film_differs_only_in_the_sign_of_its_side(seed, frames):
    cells = np.random.default_rng(seed).integers(0, 16, (frames, 24, 24, 8), np.uint8)
    boxes, spans = np.tile([0.0, 0, 10, 30], (frames, 1)), [range(frames)]
    seen, mirrored = (describe(view, boxes, spans) for view in (cells, mirror_hof(cells)))
    np.testing.assert_allclose(seen.steady, mirrored.steady)
    np.testing.assert_allclose(seen.sided, -mirrored.sided)


@given(st.integers(0, 99))
def test_a_regression_with_changed_weights_is_that_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    features, targets = rng.normal(size=(30, 12)).astype(np.float32), rng.random(30).astype(np.float32)
    first, second = rng.choice([0.05, 1], 30).astype(np.float32), rng.choice([0, 0.05, 1], 30).astype(np.float32)
    expected = Ridge(ridge._PENALTY, fit_intercept=False).fit(features, targets, second).coef_
    assert ridge._Regression(features, first).solve(targets, second) == pytest.approx(expected, abs=1e-4)


def test_examples_fall_into_left_front_and_right():
    rng = np.random.default_rng(0)
    sides = np.array([1, 1, -1, 0, -1, 0, 1])
    found = ridge.view_sides(sides[:, None] * rng.normal(size=50) + rng.normal(0, 0.3, (7, 50)))
    assert (found * found[0]).tolist() == sides.tolist()


@given(st.integers(0, 50), st.integers(1, 200), st.integers(6, 36))
def test_spans_cover_every_frame(first, count, length):
    spans = spans_within(frames := range(first, first + count), length)
    assert set().union(*spans) == set(frames) and {len(span) for span in spans} == {min(length, count)}


def test_a_hit_lasts_as_long_as_its_score_stays_high_on_one_person():
    def spans(scores, left):
        return [
            Span(score, 0, np.array([[i / 2 + t, left, 0, left + 10, 30] for t in (0, 0.5, 0.9)]), i / 2 + 1)
            for i, score in enumerate(scores)
        ]

    found = grown([*spans([-9, -9, 2, 1, 3, 2, -9, -9, -9], 0), *spans([1, 1], 50)], "hop")
    likely = [(hit.score, hit.start_s, hit.end_s, hit.box[0]) for hit, *_ in found if hit.score > 0]
    assert likely == [(3, 1, 3.499, 0), (1, 0, 1.499, 50)]


def test_the_person_primer_gives_the_numbers_that_transformers_gave(network):
    picture = (np.sin(np.arange(96 * 128 * 3).reshape(96, 128, 3) ** 0.5 / 3) * 100 + 128).astype(np.uint8)
    assert PersonPrimer(network.weights).run(picture)[7] == pytest.approx(
        [0.1042, 0.2321, 0.2039, 0.1819, 0.0], abs=2e-4
    )


def test_words_find_the_clip_and_box_its_actor(network, shared, command):
    names = [f"{action}/{action}_01.mp4" for action in ("pour", "golf", "pullup")]
    clips = [shared / "data" / "jhmdb" / "videos" / name for name in names]
    run = command("scan", *clips, "--text", "Playing golf!", "--top", "1", "--output", "hits.json")
    assert "playing golf:" in run.stdout and "drinking" not in run.stdout, run.stderr
    (hit,) = read_hits(Path("hits.json"))
    videos = read_annotations(shared / "data" / "jhmdb")
    event = next(video for video in videos if video.path == clips[1]).events[0]
    assert hit.video == str(clips[1]) and hit.end_s - hit.start_s > 1
    assert iou(np.array(hit.box), np.array(event.box)) > 0.5


def test_words_give_hits_with_boxes_and_extents(network, bright_is_a_person, films):
    (hit,) = stdetect.scan(films[1] / "film.mp4", text="jumping up", top=1).hits
    assert (hit.action, hit.box_kind) == ("jumping up", "body") and hit.end_s - hit.start_s > 0.5
    assert (hit.box[2] - hit.box[0], hit.box[3] - hit.box[1]) == pytest.approx((36, 84), abs=3)
    together = stdetect.scan(films[1] / "film.mp4", text=["jumping up", "reading"], top=1).hits
    assert 0 < next(other.score for other in together if other.action == "jumping up") < hit.score


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "?!"}, "no words"),
        ({"text": "Drinking", "actions": "drinking"}, "searched for twice"),
        ({"text": "waving", "verify": False}, "cannot go with --no-verify"),
    ],
)
def test_bad_words_are_refused(options, cause, unseen_film):
    with pytest.raises(InputError, match=cause):
        stdetect.scan(unseen_film, **options)
