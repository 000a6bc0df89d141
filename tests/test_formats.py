import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stdetect import Hit, InputError
from stdetect.formats.annotations import action_name, read_annotations, read_photos
from stdetect.formats.files import atomic_write
from stdetect.formats.hits import COLUMNS, read_hits, write_hits

HEADER = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1,difficult\n"
EVENTS = HEADER + "clips/a.mp4,drinking,3,10,20,5.5,6,50,60,0\nclips/a.mp4,smoking,30,31,40,1,2,30,40,1\n"
HIT = Hit("a.mp4", "drinking", 1.25, 1.0, 1.5, 3.0, (1, 2, 30, 40))


def events_of(text, folder):
    (folder / "events.csv").write_bytes(text.encode())
    return [(video.path, replace(event, where="")) for video in read_annotations(folder) for event in video.events]


def test_events_are_read(tmp_path):
    (path, first), (_, second) = events_of(EVENTS, tmp_path)
    assert path == tmp_path / "clips" / "a.mp4"
    assert (first.action, first.first_frame, first.keyframe, first.last_frame) == ("drinking", 3, 10, 20)
    assert (first.box, first.difficult, second.difficult) == ((5.5, 6, 50, 60), False, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + EVENTS.replace("\n", "\r\n"),
        EVENTS.replace(",", ";").replace("5.5", "5,5"),
        EVENTS.replace(",", "\t"),
        EVENTS.replace(",", " , "),
        "My labels,,,\n\n" + EVENTS.replace("\n", "\n,,,\n\n"),
        EVENTS.replace(HEADER, HEADER.upper().replace("_", " ")).replace("drinking", "Drinking"),
        EVENTS.replace(",0\n", ",FALSE\n").replace(",1\n", ",TRUE\n").replace(",10,", ",10.0,"),
        EVENTS.replace("\n", ",,\n").replace("clips/", "clips\\"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in EVENTS.splitlines()),
    ],
)
def test_events_as_spreadsheets_save_them_read_the_same(text, tmp_path):
    assert events_of(text, tmp_path) == events_of(EVENTS, tmp_path)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.mp4,drinking,x,10,20,5,6,50,60,0", "first_frame is 'x', not a number"),
        ("a.mp4,drinking,-1,10,20,5,6,50,60,0", "not a frame number"),
        ("a.mp4,drinking,1,1.010,2000,5,6,50,60,0", "without separators"),
        ("a.mp4,drinking,11,10,20,5,6,50,60,0", "not in that order"),
        ("a.mp4,drinking,1,10,20,50,6,5,60,0", "the box is empty"),
        ("a.mp4,drinking,1,10,20,5,6,nan,60,0", "not a number"),
        ("a.mp4,drinking,1,10,20,0.2,0.1,0.4,0.5,0", "give it in pixels"),
        ("a.mp4,drinking,1,10,20", "has no box"),
        ("a.mp4,drinking,1,10,20,5,6,50,60,maybe", "not 0 or 1"),
        ("a.mp4,drinking,1,10,20,5,5,6,50,60,0", "11 values for 10 columns"),
        ("a.mp4,../up,1,10,20,5,6,50,60,0", "cannot name an action"),
        (",drinking,1,10,20,5,6,50,60,0", "video is empty"),
        ('"a.mp4,drinking,1,10,20,5,6,50,60,0', "unexpected end"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, cause, tmp_path):
    with pytest.raises(InputError, match=f"events.csv, line 6: .*{cause}"):
        events_of(f"Title\n{EVENTS}\n{row}\n", tmp_path)


@pytest.mark.parametrize(("typed", "name"), [(" Cafe\u0301  Sip", "café sip"), ("\uff53ip", "sip"), ("पीना", "पीना")])
def test_action_names_in_any_script_have_one_spelling(typed, name):
    assert action_name(typed) == name


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(InputError, match="the header lacks keyframe"):
        events_of(EVENTS.replace("keyframe", "key"), tmp_path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, len(EVENTS)), st.text(',;"\n\r\0 -.9e', max_size=4))
def test_a_slip_of_the_hand_never_gives_a_traceback(tmp_path, at, typed):
    try:
        events = events_of(EVENTS[:at] + typed + EVENTS[at + 1 :], tmp_path)
    except InputError as error:
        assert "events.csv" in str(error) and "\n" not in str(error)
    else:
        assert all(0 <= event.first_frame <= event.keyframe <= event.last_frame for _, event in events)


def test_videos_csv_adds_complete_videos_only(tmp_path):
    (tmp_path / "events.csv").write_text(EVENTS)
    (tmp_path / "videos.csv").write_text("video,fps,complete\n./clips/a.mp4,25,0\nb.mp4,,1\nc.mp4,30,0\n")
    found = [(v.path, v.fps, v.complete, len(v.events)) for v in read_annotations(tmp_path, Path("films"))]
    assert found == [(Path("films/clips/a.mp4"), 25, False, 2), (Path("films/b.mp4"), None, True, 0)]


def test_photos_of_an_action_that_are_not_at_the_mouth_are_left_out(tmp_path):
    rows = "a.jpg,smoking,1,1,9,9,1\nb.jpg,smoking,1,1,9,9,0\nc.jpg,reading,1,1,9,9,0\n"
    (tmp_path / "heads.csv").write_text("image,action,head_x0,head_y0,head_x1,head_y1,at_mouth\n" + rows)
    assert [photo.path.name for photo in read_photos(tmp_path / "heads.csv")] == ["a.jpg", "c.jpg"]


@pytest.mark.parametrize("name", ["hits.csv", "hits.json", "HITS.JSON"])
@pytest.mark.parametrize("video", ["a.mp4", 'say "when", 映画.mp4', "=1+1.mp4", "# 1.mp4", "-x.mp4"])
def test_hits_survive_their_file(name, video, tmp_path):
    write_hits([hit := replace(HIT, video=video)], tmp_path / name)
    assert read_hits(tmp_path / name) == [hit]


def test_hits_have_the_fixed_columns_and_no_formulas(tmp_path):
    for name in ("hits.csv", "hits.json"):
        write_hits([replace(HIT, video="=cmd().mp4")], tmp_path / name)
    header, row = csv.reader((tmp_path / "hits.csv").read_text().splitlines())
    assert ",".join(header) == "video,action,score,start_s,keyframe_s,end_s,x0,y0,x1,y1,event,box_kind"
    assert row[0] == "./=cmd().mp4"
    assert tuple(json.loads((tmp_path / "hits.json").read_text())[0]) == (*COLUMNS, "boxes")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "hits.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("hits.csv", "old")]
