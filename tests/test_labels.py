import csv
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stdetect import InputError
from stdetect.formats.annotations import Event, read_annotations
from stdetect.formats.labels import Label, LabelFiles

HEADER = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"
FROM_A_SPREADSHEET = (
    "\ufeffCafé study, second pass\r\n"
    "Video;Action;First frame;Keyframe;Last frame;head_x0;head_y0;head_x1;head_y1;Coder;;note\r\n"
    'a.mp4;Drinking;1;2;3;10,5;10;50;60;Zoë;=1+1;"two\r\nlines"\r\n'
    "\r\n"
    "# checked up to here\r\n"
    "b.mp4;smoking;4;5;6;10;10;50;60;Al;;left; then right\r\n"
)


def label(keyframe=20, verdict="confirmed", video="a.mp4", kind="head", **more):
    event = Event("drinking", keyframe - 1, keyframe, keyframe + 1, kind, (1, 2, 30, 40), False, "")
    return Label(Path(video).absolute(), verdict, event, **more)


def rows(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def theirs():
    Path("events.csv").write_bytes(FROM_A_SPREADSHEET.encode())
    return LabelFiles(Path())


def test_training_reads_what_is_written():
    files = LabelFiles(Path("new/labels"))
    files.put(label(30, "rejected"))
    files.put(label(20, kind="body"))
    files.set_complete(Path("a.mp4").absolute(), True)
    (video,) = read_annotations(Path("new/labels"))
    assert video.path.resolve() == Path("a.mp4").resolve() and video.complete
    assert [(e.keyframe, e.box_kind, e.box) for e in video.events] == [(20, "body", (1, 2, 30, 40))]
    assert [event.keyframe for event in video.rejected] == [30]


def test_a_users_file_keeps_its_form_and_every_cell(theirs):
    theirs.put(label(torso=(1, 40, 30, 90)))
    assert Path("events.csv").read_bytes().decode() == (
        "\ufeffCafé study, second pass\r\n"
        "Video;Action;First frame;Keyframe;Last frame;head_x0;head_y0;head_x1;head_y1;Coder;;note"
        ";torso_x0;torso_y0;torso_x1;torso_y1;difficult\r\n"
        'a.mp4;Drinking;1;2;3;10,5;10;50;60;Zoë;=1+1;"two\r\nlines";;;;;\r\n'
        "\r\n"
        "# checked up to here\r\n"
        'b.mp4;smoking;4;5;6;10;10;50;60;Al;;"left; then right";;;;;\r\n'
        "a.mp4;drinking;19;20;21;1;2;30;40;;;;1;40;30;90;0\r\n"
    )


def test_a_change_touches_only_its_own_cells(theirs):
    first = next(theirs.labels())
    theirs.put(replace(first, event=replace(first.event, last_frame=9)), first)
    assert Path("events.csv").read_bytes().decode() == FROM_A_SPREADSHEET.replace(";1;2;3;", ";1;2;9;")


@pytest.mark.parametrize("verdict", ["rejected", "removed"])
def test_a_row_moves_whole_and_undo_puts_it_back(theirs, verdict):
    first = next(theirs.labels())
    theirs.put(replace(first, verdict=verdict), first)
    (moved,) = rows(f"{verdict}.csv")
    assert (moved["coder"], moved["column_11"], moved["head_x0"]) == ("Zoë", "=1+1", "10,5")
    assert "Zoë" not in Path("events.csv").read_text("utf-8")
    theirs.undo()
    assert Path("events.csv").read_bytes().decode() == FROM_A_SPREADSHEET
    assert rows(f"{verdict}.csv") == [] and theirs.undo() is None


def test_what_another_program_wrote_meanwhile_is_kept():
    ours, other = LabelFiles(Path()), LabelFiles(Path())
    ours.put(label(10))
    other.put(label(20))
    ours.put(label(30))
    other.put(label(21), label(20))
    with pytest.raises(InputError, match="changed by another program"):
        ours.put(label(22), label(20))
    assert [row["keyframe"] for row in rows("events.csv")] == ["10", "21", "30"]


def test_a_file_that_cannot_be_read_is_not_written():
    files = LabelFiles(Path())
    Path("events.csv").write_text(broken := f"{HEADER}\na.mp4,drinking,1,two,3,0,0,9,9\n")
    with pytest.raises(InputError, match="line 2: keyframe"):
        files.put(label())
    assert Path("events.csv").read_text() == broken
    with pytest.raises(InputError, match="not an events file"):
        LabelFiles(Path("rejected.csv"))


def test_a_failed_write_is_not_remembered(monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    files = LabelFiles(Path())
    files.put(label(10))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", full_disk)
        files.put(label(20))
    files.put(label(30))
    assert [row["keyframe"] for row in rows("events.csv")] == ["10", "30"]


def test_a_private_file_stays_private_and_a_link_a_link():
    Path("real.csv").write_text(f"{HEADER}\n")
    Path("real.csv").chmod(0o600)
    Path("events.csv").symlink_to("real.csv")
    LabelFiles(Path()).put(label())
    assert len(rows("real.csv")) == 1 and Path("real.csv").stat().st_mode & 0o777 == 0o600


def test_marking_one_video_leaves_the_others_complete():
    Path("videos.csv").write_text("video,scene\na.mp4,cafe\nb.mp4,street\n")
    files = LabelFiles(Path())
    files.set_complete(Path("a.mp4").absolute(), False)
    assert Path("videos.csv").read_text() == "video,scene,complete\na.mp4,cafe,0\nb.mp4,street,1\n"


@given(st.text("=+-@#' \t\n,;\"a1é<", max_size=8).map(str.strip), st.sampled_from(["=a.mp4", "-a.mp4", "# a.mp4"]))
def test_names_and_notes_stay_text_and_read_back(note, name):
    with TemporaryDirectory() as folder:
        written = label(video=Path(folder).resolve() / name, note=note)
        LabelFiles(Path(folder)).put(written)
        assert [found.id for found in LabelFiles(Path(folder)).labels()] == [written.id]
        assert not any(cell.startswith(tuple("=+-@")) for cell in rows(Path(folder, "events.csv"))[0].values())


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["confirmed", "rejected", "removed"])), max_size=6))
def test_undo_retraces_any_changes(steps):
    with TemporaryDirectory() as folder:
        files, history = LabelFiles(Path(folder)), []
        for number, (which, verdict) in enumerate(steps, 1):
            history.append([found.id for found in LabelFiles(Path(folder)).labels()])
            files.put(label(number, verdict), [*files.labels(), *[None] * 4][which])
        for before in reversed(history):
            files.undo()
            assert [found.id for found in LabelFiles(Path(folder)).labels()] == before
