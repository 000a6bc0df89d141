"""What holds for every method."""

import json
from functools import cache

import drawn_clips as drawn
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from stdetect import InputError
from stdetect.recognizers import (
    METHODS,
    ClipError,
    SkeletonSVM,
    Star,
    load_recognizer,
    make_recognizer,
    save_recognizer,
    subtract_background,
)

every_method = pytest.mark.parametrize("method", METHODS)


@cache
def trained(method):
    """The recogniser, and the descriptions and actions of another actor."""
    recognizer = make_recognizer(method, {"words": 60, "groups": 20} if method == "semantic-words" else {})
    clips, actions, _ = drawn.clips(recognizer.takes, range(4))
    return recognizer.fit(clips[:9], actions[:9]), [recognizer.describe(clip) for clip in clips[9:]], actions[9:]


@every_method
def test_names_a_new_actors_actions(method):
    recognizer, descriptions, actions = trained(method)
    assert recognizer.predict_described(descriptions).tolist() == actions


@every_method
def test_learns_two_numbered_actions_from_one_clip_each(method):
    recognizer, descriptions, _ = trained(method)
    assert clone(recognizer).fit_described(descriptions[:2], [7, 3]).predict_described(descriptions[:2]).tolist() == [
        7,
        3,
    ]


@every_method
def test_a_saved_model_scores_the_same(method):
    recognizer, descriptions, _ = trained(method)
    save_recognizer(recognizer, "model.npz")
    loaded = load_recognizer("model.npz")
    assert loaded.get_params() == recognizer.get_params()
    assert loaded.classes_.tolist() == list(drawn.ACTIONS)
    np.testing.assert_allclose(loaded.scores_of(descriptions[0]), recognizer.scores_of(descriptions[0]), atol=1e-5)


@every_method
def test_a_model_with_any_array_spoilt_is_refused(method):
    save_recognizer(trained(method)[0], "model.npz")
    arrays = dict(np.load("model.npz"))
    for name in arrays.keys() - {"header"}:
        for spoilt in ({name: np.full(arrays[name].shape, np.nan)}, {name: np.ones((2, 5), int)}, {}):
            np.savez("spoilt.npz", **{key: arrays[key] for key in arrays if key != name}, **spoilt)
            with pytest.raises(InputError, match=r"spoilt\.npz: damaged"):
                load_recognizer("spoilt.npz")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"method": "magic"}, "no method 'magic'"),
        ({"settings": {"cost": "high"}}, "cost is 'high'"),
        ({"actions": ["one"]}, "one score for each action"),
        ({"layout": [10**9]}, "not that of any method"),
    ],
)
def test_a_model_with_a_wrong_header_is_refused(change, message):
    save_recognizer(trained("star")[0], "model.npz")
    arrays = dict(np.load("model.npz"))
    header = json.dumps({**json.loads(arrays["header"].tobytes()), **change})
    np.savez("model.npz", **{**arrays, "header": np.frombuffer(header.encode(), np.uint8)})
    with pytest.raises(InputError, match=message):
        load_recognizer("model.npz")


@every_method
def test_unusable_clips_are_refused(method):
    recognizer = trained(method)[0]
    [good, *_], _, _ = drawn.clips(recognizer.takes, [0])
    other_kind = drawn.masks("waving", 0) if recognizer.takes == "skeletons" else drawn.joints("waving", 0)
    too_long = np.broadcast_to(good[0], (3001, *good.shape[1:]))
    for clip in (good[0], good[:0], good * 0, good * np.nan, good.astype(str), other_kind, too_long, 5):
        with pytest.raises(ClipError):
            recognizer.predict([clip])


@every_method
def test_the_shortest_clips_and_gaps(method):
    recognizer = trained(method)[0]
    [clapping, *_], _, _ = drawn.clips(recognizer.takes, [3])
    if recognizer.takes == "skeletons":
        assert np.isfinite(recognizer.scores_of(recognizer.describe(clapping[:1]))).all()
    else:
        with pytest.raises(ClipError, match="has one frame"):
            recognizer.describe(clapping[:1])
    assert np.isfinite(recognizer.scores_of(recognizer.describe(clapping[:2]))).all()
    clapping[10] = 0
    assert recognizer.predict([clapping]) == ["clapping"]


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].takes in ("silhouettes", "pictures")])
def test_place_size_direction_and_medium_do_not_matter(method):
    recognizer = trained(method)[0]
    walking, waving = drawn.masks("walking", 3), drawn.masks("waving", 3)
    larger = np.pad(waving.repeat(4, axis=1).repeat(4, axis=2), ((0, 0), (30, 0), (50, 0))) * np.uint8(255)
    clips = [walking[..., ::-1], waving[..., ::-1].astype(float), larger, drawn.filmed(walking)]
    assert recognizer.predict(clips).tolist() == ["walking", "waving", "waving", "walking"]


def test_works_in_pipelines_and_searches():
    clips, actions, actors = drawn.clips("silhouettes", range(3))
    pipeline = make_pipeline(FunctionTransformer(lambda videos: list(map(subtract_background, videos))), Star())
    videos = list(map(drawn.filmed, clips))
    assert cross_val_score(pipeline, videos, actions, groups=actors, cv=LeaveOneGroupOut()).mean() > 0.85
    search = GridSearchCV(SkeletonSVM(), {"window": np.array([1, 5])}, cv=3).fit(
        *drawn.clips("skeletons", range(3))[:2]
    )
    assert search.best_score_ == 1
    save_recognizer(search.best_estimator_, "model.npz")
    assert load_recognizer("model.npz").window == search.best_params_["window"]


def test_misuse_is_named():
    clips, actions, _ = drawn.clips("skeletons", [0])
    with pytest.raises(NotFittedError):
        SkeletonSVM().predict(clips)
    with pytest.raises(InputError, match="window is 0, not a whole number from 1"):
        SkeletonSVM(window=0).fit(clips, actions)
    with pytest.raises(InputError, match="3 clips, but 2 actions"):
        SkeletonSVM().fit(clips, actions[:2])
    with pytest.raises(ClipError, match="frames of 6 x 3 values, but the first training clip has 7 x 3"):
        trained("skeleton-svm")[0].predict([clips[0][:, :6]])
