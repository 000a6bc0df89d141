"""Lists, files and the command."""

import csv
from pathlib import Path

import cv2
import drawn_clips as drawn
import numpy as np
import pytest
import scipy.io

import stdetect
from stdetect import InputError
from stdetect.formats.arrays import ArrayReader
from stdetect.formats.clip_lists import read_clip_list
from stdetect.recognizers import Star
from stdetect.recognizers.listed import describe_clips
from stdetect.video.reader import Video
from stdetect.video.writer import write_video


def write_list(name, *rows, header="path,action,actor"):
    Path(name).write_text("\n".join([header, *rows]), encoding="utf-8")
    return Path(name)


def write_film(name, frames, fps=25):
    with Path(name).open("wb") as file:
        write_video(file, (cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in frames), drawn.SIZE[::-1], fps)


@pytest.fixture
def lists():
    """train.csv of three actors and test.csv of a fourth, with their skeletons in one file."""
    clips, actions, actors = drawn.clips("skeletons", range(4))
    np.savez("all.npz", **{f"clip{index}": clip for index, clip in enumerate(clips)})
    rows = [
        f"all.npz:clip{index},{action},{actor}"
        for index, (action, actor) in enumerate(zip(actions, actors, strict=True))
    ]
    return {"train": write_list("train.csv", *rows[:9]), "test": write_list("test.csv", *rows[9:])}


def test_train_score_save_and_apply(command, lists):
    outputs = "--save", "model.npz", "--output", "named.csv", "--plot", "confusion.png", "--set", "window=3"
    run = command("classify", "--method", "skeleton-svm", "--train", "train.csv", "--test", "test.csv", *outputs)
    assert run.stdout.splitlines()[-1] == "accuracy 1.000", run.stderr
    assert "warning" not in run.stderr
    assert Path("named.csv").read_text().splitlines()[:2] == [
        "path,action,actor,predicted",
        "all.npz:clip9,clapping,3,clapping",
    ]
    assert cv2.imread("confusion.png").std() > 0
    write_list("new.csv", "all.npz:clip10", header="path")
    applied = command("classify", "--model", "model.npz", "--test", "new.csv", "-q")
    assert applied.stdout.split() == ["path", "predicted", "all.npz:clip10", "walking"]
    assert stdetect.classify(model="model.npz", test="test.csv").recognizer.window == 3


def test_a_bad_clip_gets_one_line(command, lists):
    np.save("flat.npy", np.ones((5, 60)))
    write_list("test.csv", "flat.npy,waving,3")
    run = command("classify", "--method", "skeleton-svm", "--train", "train.csv", "--test", "test.csv", "-q")
    assert (run.returncode, run.stdout) == (1, "")
    cause = "is 5 x 60 of float64, not numbers shaped frames x joints x coordinates"
    assert run.stderr == f"stdetect: test.csv, line 2: flat.npy {cause}\n"


def test_an_actor_left_out_is_not_learnt_from(lists):
    with lists["train"].open("a") as file:
        file.write("\nall.npz:clip9,only his,3")
    result = stdetect.classify("skeleton-svm", train="train.csv", leave_one_actor_out=True)
    assert result.predictions[-1].predicted == "clapping"
    actions, counts = result.confusion()
    assert counts[actions.index("only his")].tolist() == [1, 0, 0, 0]
    assert result.accuracy == counts.trace() / 10 and result.recognizer is None


def test_unfair_tests_are_warned_of(lists):
    for row, warning in [
        ("all.npz:clip0,clapping,", "1 of the test clips were trained on"),
        ("all.npz:clip9,clapping,01", "1 of the test actors were trained on"),
        ("all.npz:clip9,flying,3", "never learnt, so always wrong: flying"),
    ]:
        [given] = stdetect.classify("skeleton-svm", train="train.csv", test=write_list("test.csv", row)).warnings
        assert warning in given


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"method": "sci"}, "no method 'sci'; choose from csi"),
        ({"method": None}, "name a --method"),
        ({"method": "csi"}, "train.csv, line 2: all.npz:clip0 is 24 x 7 x 3, too narrow"),
        ({"settings": {"size": 1}}, "no setting 'size'; it has coordinates, cost, window"),
        ({"train": None}, "give a list to learn from"),
        ({"test": None}, "give clips to name"),
        ({"leave_one_actor_out": True}, "takes no --test"),
        ({"model": "all.npz"}, "already trained"),
        ({"model": "all.npz", "train": None}, "all.npz: damaged, or not a stdetect recogniser"),
        ({"save": "all.npz"}, "holds listed clips"),
        ({"output": "test.csv"}, "is a list of clips"),
        ({"plot": "gone/plot.png"}, "does not exist"),
    ],
)
def test_wrong_jobs(lists, job, message):
    with pytest.raises(InputError, match=message):
        stdetect.classify(**{"method": "skeleton-svm", **lists, **job})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "lists no clips"),
        (["gone.npy,a,1"], r"line 2: gone\.npy: no such file"),
        (["all.npz:clip0,,1"], "line 2: action is empty"),
        (["all.npz:clip0,a,"], "line 2: actor is empty"),
        (["all.npz:clip0,a,1", "all.npz:clip0,b,1"], "line 3: .* has another action or actor in train.csv, line 2"),
        (["all.npz:clip0,a,1", "all.npz:clip1,a,2"], "needs 2 to 200 actions, not 1"),
        (["all.npz:clip0,a,1", "all.npz:clip1,b,1"], "without the actor 1"),
        ([f"all.npz:{n},a,1" for n in range(10_001)], "over 10,000 clips"),
    ],
)
def test_wrong_lists(lists, rows, message):
    with pytest.raises(InputError, match=message):
        stdetect.classify("skeleton-svm", train=write_list("train.csv", *rows), leave_one_actor_out=True)


def test_a_list_from_a_spreadsheet_reads_as_a_clean_one(lists):
    Path("lists").mkdir()
    text = "\ufeffMy clips\r\n\r\nActor; Path ;Action;\r\n"
    text += '01;..\\all.npz:clip0; Sit  Down;\r\n;;;\r\n1,0;"../all.npz:clip0";sit down;\r\n'
    Path("lists/odd.csv").write_bytes(text.encode())
    [clip] = read_clip_list(Path("lists/odd.csv"))
    assert (clip.source.path, clip.source.key, clip.action, clip.actor) == (
        Path("all.npz").resolve(),
        "clip0",
        "sit down",
        "1",
    )


def test_users_text_stays_text(lists):
    np.save("=x.npy", drawn.joints("waving", 3))
    write_list("train.csv", "all.npz:clip0,$x^$,", "all.npz:clip2,=1+1,")
    test = write_list("test.csv", "=x.npy,$x^$,@home")
    stdetect.classify("skeleton-svm", train="train.csv", test=test, output="named.csv", plot="plot.svg")
    assert list(csv.reader(Path("named.csv").read_text().splitlines()))[1] == ["./=x.npy", "$x^$", "'@home", "'=1+1"]


def test_array_files():
    clip = drawn.joints("waving", 0)
    np.save("one.npy", clip)
    np.savez("one.npz", joints=clip, fps=30)
    np.savez_compressed("two.npz", a=clip * 2, b=clip)
    scipy.io.savemat("one.mat", {"joints": clip, "fps": 30})
    scipy.io.savemat("two.mat", {"a": clip * 2, "b": clip}, do_compression=True)
    reader = ArrayReader()
    for name, key in [("one.npy", None), ("one.npz", None), ("two.npz", "b"), ("one.mat", None), ("two.mat", "b")]:
        np.testing.assert_array_equal(reader.read(Path(name), key), clip)

    np.save("pickled.npy", np.array([{}]), allow_pickle=True)
    np.save("text.npy", np.array(["a"]))
    with Path("huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": (10**4,) * 3})
    Path("new.mat").write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM")
    for suffix in ("npy", "npz", "mat"):
        Path(f"cut.{suffix}").write_bytes(Path(f"one.{suffix}").read_bytes()[:300])
    for name, key, message in [
        ("two.npz", None, r"as two\.npz:NAME; it holds a, b"),
        ("two.mat", "c", "has no array 'c'; it holds a, b"),
        ("one.npy", "a", "takes no :a"),
        ("pickled.npy", None, "plain numbers"),
        ("text.npy", None, "real numbers"),
        ("huge.npy", None, "the limit for a clip"),
        ("new.mat", None, "-v7"),
        *[(f"cut.{suffix}", None, "damaged") for suffix in ("npy", "npz", "mat")],
    ]:
        with pytest.raises(InputError, match=f"{name}: .*{message}"):
            reader.read(Path(name), key)
    reader.close()


def test_video_with_and_without_its_background():
    rows = []
    cv2.imwrite("wall.png", drawn.wall().astype(np.uint8))
    for masks, action, actor in zip(*drawn.clips("silhouettes", range(3)), strict=True):
        write_film(f"{action}{actor}.mp4", drawn.filmed(masks))
        rows.append(f"{action}{actor}.mp4,{action},{actor},{'wall.png' * (actor == 0)}")
    listed = write_list("videos.csv", *rows, header="path,action,actor,background")
    assert stdetect.classify("csi", train=listed, leave_one_actor_out=True).accuracy == 1
    with pytest.raises(InputError, match="stdetect pose makes them"):
        stdetect.classify("skeleton-dnn", train=listed, leave_one_actor_out=True)


def test_every_frame_is_read_but_fast_video_is_thinned_out():
    frames = drawn.filmed(drawn.masks("walking", 0))
    write_film("usual.mp4", frames)
    write_film("fast.mp4", frames.repeat(2, axis=0), 50)
    with Video(Path("fast.mp4")) as video:
        assert [picture.shape for picture, _ in video.pictures(colour=True)] == [(*drawn.SIZE, 3)] * 48
    usual, fast = describe_clips(Star(), read_clip_list(write_list("list.csv", "usual.mp4", "fast.mp4")), pytest.fail)
    np.testing.assert_allclose(fast, usual, atol=0.1)


@pytest.mark.parametrize(("method", "actions", "least"), [("csi", "", 0.95), ("star", "walk run", 0.95)])
def test_weizmann(shared, method, actions, least):
    folder = shared / "data/weizmann"
    table = csv.DictReader((folder / "clips.csv").read_text().splitlines())
    rows = [
        f"{folder}/masks.npz:{r['sequence']},{r['action']},{r['actor']}"
        for r in table
        if r["action"] in (actions or r["action"])
    ]
    assert stdetect.classify(method, train=write_list("list.csv", *rows), leave_one_actor_out=True).accuracy >= least
