import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import stdetect
from stdetect import InputError, store
from stdetect.demo.film import draw_film
from stdetect.formats.annotations import read_annotations
from stdetect.models import load_model


@pytest.fixture
def labels(training_film):
    """The drawn film's labels at the default path, for a test to change."""
    Path("annotations").mkdir()
    for name in ("events.csv", "videos.csv", "film.mp4"):
        shutil.copy(training_film.with_name(name), "annotations")
    return Path("annotations/events.csv")


@pytest.fixture
def short_film():
    return draw_film(Path("short"), shots=2, seed=12)


def train_drawn(action="drinking", **options):
    return stdetect.train(action, shipped=False, own_primer=True, verify=False, **options)


def cuboid_ap(film, action="drinking", verify=False):
    hits = [replace(hit, action="drinking") for hit in stdetect.scan(film, actions=action, verify=verify).hits]
    return stdetect.evaluate(hits, annotations=film.parent).curves["drinking"]["cuboid"].average_precision


def test_training_repeats_keeps_the_earlier_model_and_is_what_scan_uses(labels, few_rounds, unseen_film):
    first = stdetect.train("drinking", shipped=False, verify=False, seed=5)
    earlier = first.path.read_bytes()
    second, again = (stdetect.train("drinking", shipped=False, verify=False, output=to) for to in (None, "again.npz"))
    assert (first.earlier, second.earlier.read_bytes()) == (None, earlier)
    assert earlier != second.path.read_bytes() == again.path.read_bytes()
    assert stdetect.scan(unseen_film, verify=False).models == {
        "drinking": second.path,
        "smoking": store.SHIPPED / "smoking.npz",
    }


def test_training_needs_no_video(network, few_rounds):
    result = stdetect.train("Drinking")
    assert (result.own_events, result.shipped_events) == (0, 10)
    trained, shipped = load_model(result.path), load_model(store.SHIPPED / "drinking.npz")
    assert trained.trained_on == shipped.trained_on
    assert np.corrcoef(trained.head.weights.ravel(), shipped.head.weights.ravel())[0, 1] > 0.99


def test_own_events_and_photos_add_to_the_shipped_samples(network, few_rounds, labels, short_film):
    labels.write_text("\n".join(labels.read_text().splitlines()[:5]))
    labels.with_name("videos.csv").unlink()
    (video,) = read_annotations(labels)
    event = video.events[0]
    with av.open(str(video.path)) as container:
        frame = next(islice(container.decode(video=0), event.keyframe, None))
    cv2.imwrite("sip.png", frame.to_ndarray(format="bgr24"))
    Path("heads.csv").write_text(
        f"image,action,head_x0,head_y0,head_x1,head_y1\nsip.png,drinking,{str(event.box)[1:-1]}"
    )
    result = stdetect.train("drinking", stills="heads.csv")
    assert (result.own_events, result.own_photos, result.shipped_events) == (len(video.events), 1, 10)
    assert cuboid_ap(short_film, verify=True) > 0.7


def test_a_new_action_is_learnt_from_a_partly_labelled_film(network, few_rounds, labels, short_film):
    labels.write_text("\n".join(labels.read_text().replace("drinking", "sipping").splitlines()[:6]))
    labels.with_name("videos.csv").unlink()
    assert stdetect.train("sipping", own_primer=True).own_events == 5
    assert cuboid_ap(short_film, "sipping", verify=True) > 0.7


def test_body_boxes_can_have_a_primer_of_their_own(labels, few_rounds, unseen_film):
    labels.write_text(labels.read_text().replace("head_", "body_"))
    result = stdetect.train("drinking", own_primer=True, verify=False)
    assert (load_model(result.path).box_kind, result.shipped_events) == ("body", 0)
    assert cuboid_ap(unseen_film) == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gone.mp4,drinking,1,2,3,5,5,50,50", "gone.mp4: no such file"),
        ("film.mp4,drinking,1,2,5000,5,5,50,50", "line 10: last_frame is 5000, but the video ends at 1019"),
        ("film.mp4,drinking,1,2,3,900,5,950,50", "line 10: the box lies outside the picture"),
    ],
)
def test_labels_that_do_not_fit_their_video_are_refused(labels, row, cause):
    labels.write_text(labels.read_text() + row)
    with pytest.raises(InputError, match=cause):
        train_drawn()
    assert not list(store.user_models().glob("*"))


def test_too_few_examples_are_refused(labels):
    labels.write_text("\n".join(labels.read_text().splitlines()[:3]))
    with pytest.raises(InputError, match=r"drinking has 2 labelled events.*at least 3"):
        train_drawn()
