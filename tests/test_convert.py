"""What we write is read back by other people's readers; what we read is written by hand from each format's spec."""

import csv
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pycmx
import pympi
import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st
from numbered import probe

import stdetect
from stdetect import Hit, InputError
from stdetect.exchange import timecode
from stdetect.exchange.spans import Span, joined, lanes
from stdetect.formats.annotations import read_annotations
from stdetect.formats.hits import read_hits, write_hits

NTSC, FILM = Fraction(30000, 1001), Fraction(24000, 1001)


def blank_film(path, count, rate=24, *, time_code=None, wide=1, sound=False, stamps=None):
    """One picture, stored again and again, so that a long film is quick to make."""
    with av.open(str(Path(path).absolute()), "w") as container:
        stream = container.add_stream("mjpeg", rate, width=64, height=32, pix_fmt="yuvj420p")
        stream.codec_context.sample_aspect_ratio = Fraction(wide)
        if time_code:
            stream.metadata["timecode"] = time_code
        if sound:
            track = container.add_stream("pcm_s16le", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(track.encode(silence))
        picture = bytes(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 64, 3), np.uint8), "rgb24"))[0])
        for stamp in stamps or range(count):
            packet = av.Packet(picture)
            packet.stream, packet.time_base, packet.is_keyframe = stream, 1 / Fraction(rate), True
            packet.pts, packet.dts, packet.duration = stamp, stamp, 1
            container.mux(packet)
    return str(path)


def hit(video, first, last, rate=24, **changes):
    start_s, keyframe_s, end_s = (round(float(frame / rate), 3) for frame in (first, min(first + 2, last), last + 1))
    return replace(Hit(video, "drinking", 0.9, start_s, keyframe_s, round(end_s - 0.001, 3), (8, 4, 24, 20)), **changes)


@pytest.fixture
def hits():
    """The first two overlap, and the last is unlikely."""
    film = blank_film("my film.mov", 240, sound=True)
    return [
        hit(film, 24, 59),
        hit(film, 48, 71, score=0.8, box=(40, 4, 56, 20)),
        hit(film, 200, 239, action="smoking", score=0.7),
        hit(film, 100, 110, score=0.2),
    ]


def edits(path):
    with Path(path).open(encoding="utf-8") as file:
        return [event.edits[0] for event in pycmx.parse_cmx3600(file).events]


def test_an_edl_is_read_by_pycmx_and_opentimelineio(hits):
    assert stdetect.convert(hits, "cuts.edl").left_out == 1
    assert [
        (e.source, e.clip_name, e.source_in, e.source_out, e.record_in, e.record_out) for e in edits("cuts.edl")
    ] == [
        ("MYFILM", "my film.mov", "00:00:01:00", "00:00:03:00", "01:00:00:00", "01:00:02:00"),
        ("MYFILM", "my film.mov", "00:00:08:08", "00:00:10:00", "01:00:02:00", "01:00:03:16"),
    ]
    timeline = otio.adapters.read_from_file("cuts.edl", rate=24)
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio", "Audio"]
    assert [clip.source_range.start_time.value for clip in timeline.tracks[0].find_clips()] == [24, 200]


@pytest.mark.parametrize(
    ("rate", "time_code", "drop_frame", "first", "mode", "expected"),
    [
        (FILM, None, None, 14_400, "NON-DROP", ("00:10:00:00", "00:10:00:04")),  # 600.6 s on the clock
        (FILM, "00:59:58:00", None, 47, "NON-DROP", ("00:59:59:23", "01:00:00:03")),
        (NTSC, None, None, 1798, "DROP", ("00:00:59;28", "00:01:00;04")),  # ;00 and ;01 do not exist
        (NTSC, None, None, 17_980, "DROP", ("00:09:59;28", "00:10:00;02")),  # every tenth minute has them
        (NTSC, None, False, 1798, "NON-DROP", ("00:00:59:28", "00:01:00:02")),
        (NTSC, "01:00:59:00", None, 28, "NON-DROP", ("01:00:59:28", "01:01:00:02")),
        (NTSC, "01:00:59;00", None, 28, "DROP", ("01:00:59;28", "01:01:00;04")),
        (2 * NTSC, None, None, 3598, "DROP", ("00:00:59;58", "00:01:00;06")),
        (25, "10:00:00:00", None, 24, "NON-DROP", ("10:00:00:24", "10:00:01:03")),
    ],
)
def test_time_code(rate, time_code, drop_frame, first, mode, expected):
    film = blank_film("film.mov", first + 10, rate, time_code=time_code)
    assert stdetect.convert([hit(film, first, first + 3, rate)], "cuts.edl", drop_frame=drop_frame).warnings == []
    (edit,) = edits("cuts.edl")
    assert (edit.source_in, edit.source_out) == expected
    assert f"FCM: {mode} FRAME" in Path("cuts.edl").read_text()
    (clip,) = otio.adapters.read_from_file("cuts.edl", rate=float(rate)).find_clips()
    assert clip.duration().value == 4


@given(
    st.integers(0, 2_000_000),
    st.sampled_from([(FILM, False), (25, False), (NTSC, False), (NTSC, True), (2 * NTSC, True), (60, False)]),
)
def test_time_codes_are_those_of_opentimelineio(frame, counting):
    rate, drops = float(counting[0]), counting[1]
    code = otio.opentime.to_timecode(otio.opentime.RationalTime(frame, rate), rate, drops)
    assert (timecode.time_code(frame, rate, drops), timecode.frame_of(code, rate)) == (code, frame)


@pytest.mark.parametrize("code", ["00:00:00:30", "00:01:00;00", "00:61:00:00", "noon"])
def test_a_time_code_that_does_not_occur(code):
    with pytest.raises(ValueError, match=code):
        timecode.frame_of(code, float(NTSC))


def test_rates_without_a_time_code_are_counted_at_one_that_fits():
    slow, variable = (
        blank_film("slow.mov", 60, 12),
        blank_film("variable.mov", 0, stamps=[*range(48), *range(48, 99, 3)]),
    )
    for film in (slow, variable):
        result = stdetect.convert([hit(film, 72, 83)], "cuts.edl", overwrite=True)
        assert [(e.source_in, e.source_out) for e in edits("cuts.edl")] == [("00:00:03:00", "00:00:03:12")]
        assert "counted at 24" in result.warnings[0]


def test_an_edl_has_one_rate_and_a_reel_name_for_each_film():
    both = [hit(blank_film(f"interview {rate}.mov", 50, rate), 0, 9, rate) for rate in (24, 25)]
    with pytest.raises(InputError, match="has one frame rate"):
        stdetect.convert(both, "cuts.edl")
    with pytest.raises(InputError, match=r"drop-frame time code is for 29\.97"):
        stdetect.convert(both, "cuts.edl", rate=23.976, drop_frame=True)
    stdetect.convert(both, "cuts.edl", rate=25)
    assert [edit.source for edit in edits("cuts.edl")] == ["INTERVIE", "INTER002"]


def test_opentimelineio_reads_its_timeline():
    film = blank_film("my film.mov", 240, FILM, time_code="01:00:00:00", sound=True)
    stdetect.convert([hit(film, 24, 59, FILM), hit(film, 200, 239, FILM)], "cuts.otio", handles_s=0.5)
    pictures, sounds = otio.adapters.read_from_file("cuts.otio").tracks
    for track in (pictures, sounds):
        ranges = [clip.source_range for clip in track]
        assert [(r.start_time.value - 86_400, r.duration.value) for r in ranges] == [(12, 60), (188, 52)]
        assert ranges[0].start_time.rate == 24000 / 1001
    assert pictures[0].markers[0].marked_range.start_time.to_timecode() == "01:00:01:02"
    assert pictures[0].available_range().end_time_exclusive() == pictures[1].source_range.end_time_exclusive()
    assert Path(otio.url_utils.filepath_from_url(pictures[0].media_reference.target_url)).samefile(film)


def test_webvtt_is_read_by_webvtt_py_and_ffmpeg(hits):
    Path(hits[0].video).unlink()  # marks need no film
    stdetect.convert(hits, "marks.vtt")
    assert [(cue.start, cue.end, cue.text) for cue in webvtt.read("marks.vtt")] == [
        ("00:00:01.000", "00:00:02.499", "drinking 0.90"),
        ("00:00:02.000", "00:00:02.999", "drinking 0.80"),
        ("00:00:08.333", "00:00:09.999", "smoking 0.70"),
    ]
    assert [packet["pts"] for packet in probe("marks.vtt", "packets")["packets"]] == [1000, 2000, 8333]


@pytest.mark.parametrize("name", ["chapters.ffmeta", "chapters.txt"])
def test_chapters_are_read_by_ffmpeg_and_mkvmerge(name, hits):
    stdetect.convert(hits, name)
    if name.endswith(".txt"):
        if not shutil.which("mkvmerge"):
            pytest.skip("needs mkvmerge")
        subprocess.run(["mkvmerge", "-q", "-o", "out.mkv", "--chapters", name, hits[0].video], check=True)
        name = "out.mkv"
    chapters = [(float(c["start_time"]), c["tags"]["title"]) for c in probe(name, "chapters")["chapters"]]
    assert chapters == [(0, "Start"), (1, "drinking 0.90"), (8.333, "smoking 0.70")]


def test_elan_is_read_by_pympi(hits):
    stdetect.convert(hits, "film.eaf")
    document = pympi.Eaf("film.eaf")
    assert document.get_annotation_data_for_tier("drinking") == [(1000, 2499, "drinking")]
    assert document.get_annotation_data_for_tier("drinking (2)") == [(2000, 2999, "drinking")]
    assert document.get_annotation_data_for_tier("box@smoking") == [(8333, 9999, "8 4 24 20", "smoking")]
    assert document.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./my%20film.mov"


def test_elan_written_by_pympi_is_read(hits):
    document = pympi.Eaf()
    document.add_linked_file("file:///C:/Someone else/my film.mov", mimetype="video/quicktime", time_origin=500)
    for tier, start, value in (("gestures", 1000, "Drinking"), ("smoking", 4000, ""), ("speech", 0, "Well, hello!")):
        document.add_tier(tier)
        document.add_annotation(tier, start, start + 1000, value)
    document.to_file("theirs.eaf")
    result = stdetect.convert("theirs.eaf", "hits.json")
    found = [(h.video, h.action, h.start_s, h.keyframe_s, h.end_s, h.box) for h in read_hits(result.path)]
    assert found == [("my film.mov", "drinking", 1.5, 2, 2.5, None), ("my film.mov", "smoking", 4.5, 5, 5.5, None)]
    assert "1 annotations that name no action" in result.warnings[0]
    with pytest.raises(InputError, match="has no boxes"):
        stdetect.convert("theirs.eaf", "events.csv")


CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><task><source>my film.mov</source>
<original_size><width>128</width><height>64</height></original_size></task></meta>
<track id="0" label="Drinking">
  <box frame="10" keyframe="1" outside="0" occluded="0" xtl="0" ytl="0" xbr="20" ybr="20"/>
  <box frame="20" keyframe="1" outside="0" occluded="0" xtl="40" ytl="0" xbr="60" ybr="20"/>
  <box frame="21" keyframe="1" outside="1" occluded="0" xtl="40" ytl="0" xbr="60" ybr="20"/>
  <box frame="50" keyframe="1" outside="0" occluded="0" xtl="8" ytl="8" xbr="28" ybr="28"/>
  <box frame="55" keyframe="1" outside="1" occluded="0" xtl="8" ytl="8" xbr="28" ybr="28"/>
</track>
<track id="1" label="table"><polygon frame="0" keyframe="1" outside="0" occluded="0" points="0,0;1,1;0,1"/></track>
</annotations>"""


def events_in(path):
    return [replace(event, where="") for video in read_annotations(Path(path)) for event in video.events]


def test_a_cvat_export_is_read_from_its_zip(hits):
    with zipfile.ZipFile("task.zip", "w") as archive:
        archive.writestr("annotations.xml", CVAT)
    with pytest.raises(InputError, match="give --box-kind"):
        stdetect.convert("task.zip", "events.csv")
    assert len(stdetect.convert("task.zip", "events.csv", box_kind="body").warnings) == 2
    assert [(e.action, e.first_frame, e.keyframe, e.last_frame, e.box_kind, e.box) for e in events_in(".")] == [
        ("drinking", 10, 15, 20, "body", (10, 0, 20, 10)),
        ("drinking", 50, 52, 54, "body", (4, 4, 14, 14)),
    ]


def test_cvat_keeps_the_track_when_it_drops_the_boxes_between_those_set():
    film = blank_film("wide.mov", 48, wide=2)
    stdetect.convert([hit(film, 10, 30)], "all.xml")
    tree = ElementTree.parse("all.xml")
    track = tree.find("track")
    assert (track[0].get("xtl"), track[0].get("xbr"), track[-1].get("outside")) == ("4.00", "12.00", "1")
    track[:] = [box for box in track if box.get("keyframe") == "1"]
    tree.write("set.xml")
    stdetect.convert("set.xml", "events.csv")
    assert [(e.first_frame, e.keyframe, e.last_frame, e.box) for e in events_in(".")] == [(10, 12, 30, (8, 4, 24, 20))]


@pytest.mark.parametrize("name", ["labels.xml", "labels.eaf"])
def test_labels_come_back_to_the_frame_at_a_variable_rate(name):
    Path("labels").mkdir()
    blank_film("labels/film.mov", 0, FILM, stamps=[*range(40), *range(40, 160, 3)])
    Path("labels/events.csv").write_text(
        "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1,body_x0,body_y0,body_x1,body_y1,"
        "difficult\nfilm.mov,café,0,0,0,1,2,30,31,,,,,0\nfilm.mov,waving,35,41,50,,,,,-4,2.5,30,31,1\n"
        "film.mov,waving,45,79,79,,,,,9,2,30,31,0\n",
        encoding="utf-8",
    )
    stdetect.convert("labels", name)
    assert stdetect.convert(name, "events.csv", videos="labels").warnings == []
    assert sorted(events_in("."), key=str) == sorted(events_in("labels"), key=str)
    assert read_annotations(Path())[0].path == Path("labels/film.mov")


def test_ava_has_a_row_for_each_whole_second_and_comes_back(hits):
    stdetect.convert([*hits, hit(hits[0].video, 125, 130)], "ava.csv", to="ava")
    assert Path("ava.csv").read_text().splitlines() == [
        "my film,0001,0.125,0.125,0.375,0.625,27,0.9",
        "my film,0002,0.125,0.125,0.375,0.625,27,0.9",
        "my film,0002,0.625,0.125,0.875,0.625,27,0.8",
        "my film,0005,0.125,0.125,0.375,0.625,27,0.9",
        "my film,0009,0.125,0.125,0.375,0.625,54,0.7",
    ]
    found = [(h.score, h.start_s, h.end_s, h.box[0]) for h in read_hits(stdetect.convert("ava.csv", "back.json").path)]
    assert found == [(0.9, 0.5, 2.5, 8), (0.9, 4.5, 5.5, 8), (0.8, 1.5, 2.5, 40), (0.7, 8.5, 9.5, 8)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace(",", ";").replace(".", ",").replace(";000", ";").replace("\n", "\r\n"),
        lambda text: "My labels\n\nvideo_id,time,x1,y1,x2,y2,action_id,person_id\n" + text,
    ],
)
def test_ava_labels_are_linked_by_person(saved):
    blank_film("-5KQ66BBWC4.mkv", 240)
    rows = [f"-5KQ66BBWC4,000{second},0.25,0.0,0.5,1.0,{action},{person}" for second, action, person in (
        (2, 27, 0), (3, 27, 0), (4, 27, 0), (4, 10, 0), (5, 27, 1)
    )]  # fmt: skip
    Path("ava.csv").write_text(saved("\n".join([*rows, "-5KQ66BBWC4,0006", ""])), encoding="utf-8")
    assert "1 rows of other actions" in stdetect.convert("ava.csv", "events.csv").warnings[0]
    assert [(e.first_frame, e.keyframe, e.last_frame, e.box_kind, e.box) for e in events_in(".")] == [
        (36, 72, 107, "body", (16, 0, 32, 32)),
        (108, 120, 131, "body", (16, 0, 32, 32)),
    ]
    Path("map.pbtxt").write_text('label {\n  name: "run/jog"\n  label_id: 10\n}\nitem { name: "drink" id: 27 }')
    result = stdetect.convert("ava.csv", "again.csv", to="ava", ava_labels="map.pbtxt")
    assert result.events == {"drinking": 2, "run jog": 1}
    assert Path("again.csv").read_text().startswith("-5KQ66BBWC4,0002,0.250,0.000,0.500,1.000,27,0\n")


def test_cvat_and_ava_are_read_by_datumaro(hits):
    """Datumaro needs an older OpenCV, so it has an environment of its own."""
    if not (python := os.environ.get("DATUMARO_PYTHON")):
        pytest.skip("needs DATUMARO_PYTHON, a Python that has datumaro and protobuf")
    for folder in ("annotations", "frames"):
        Path(folder).mkdir()
    labels = Path("annotations/ava_action_list_v2.2.pbtxt")
    labels.write_text('label { name: "drink" label_id: 1 }\nlabel { name: "smoke" label_id: 2 }')
    stdetect.convert(hits, "film.xml")
    stdetect.convert("film.xml", "annotations/ava_val_v2.2.csv", to="ava", ava_labels=labels)
    code = """if True:
        from datumaro.plugins.data_formats.ava.ava import AvaBase
        from datumaro.plugins.data_formats.cvat.base import CvatBase
        for data in CvatBase("film.xml"), AvaBase("./annotations/ava_val_v2.2.csv"):
            (names,) = data.categories().values()
            for item in data:
                for box in item.annotations:
                    if not box.attributes.get("outside"):
                        print(item.id, names[box.label].name, *(f"{x:g}" for x in box.points))
    """
    lines = subprocess.check_output([python, "-c", code], text=True).splitlines()
    assert len(lines) == 36 + 24 + 40 + 4
    assert {"frame_000071 drinking 40 4 56 20", "frame_000239 smoking 8 4 24 20"} < set(lines)
    assert lines[-1].startswith("my film/0009 smoke 0.12")


@pytest.mark.parametrize("name", ["=1+1.mov", "a\n002  AX V C --> <b>&amp;\x07.mov"])
def test_a_films_name_stays_text(name):
    hits = [hit(blank_film(name, 48), 0, 30, event="=2+2")]
    for output, to in (("events.csv", None), ("ava.csv", "ava"), ("hits.csv", "hits")):
        stdetect.convert(hits, output, to=to)
        with Path(output).open(newline="") as file:
            assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    for output in ("cuts.edl", "marks.vtt", "film.xml", "film.eaf"):
        stdetect.convert(hits, output)
    assert len(edits("cuts.edl")) == 1 and Path("cuts.edl").read_text().count("\n") == 6
    assert [cue.text for cue in webvtt.read("marks.vtt")] == ["drinking 0.90"]
    assert ElementTree.parse("film.xml").findtext("meta/task/source") == name.replace("\n", "?").replace("\x07", "?")
    assert read_hits(stdetect.convert("film.eaf", "back.json").path)[0].video == name
    with pytest.raises(InputError, match="cannot name an action"):
        stdetect.convert([replace(hits[0], action="<b>x --> y")], "other.vtt")


ENTITIES = '<!DOCTYPE a [<!ENTITY e "text">]><annotations>&e;</annotations>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.xml", ENTITIES, "declares XML entities"),
        ("in.eaf", ENTITIES.replace('"text"', 'SYSTEM "in.eaf"'), "declares XML entities"),
        ("in.xml", CVAT[:400], "is not valid XML"),
        ("in.xml", "<html/>", "is not a CVAT file"),
        ("in.xml", "<annotations><image/></annotations>", "is CVAT for images"),
        ("in.xml", CVAT.replace('"55"', '"555"'), "track 0: runs to frame 554"),
        ("in.xml", CVAT.replace('xtl="0"', 'xtl="left"'), "track 0: xtl is 'left'"),
        ("in.xml", CVAT.replace(">128<", ">32<"), "was drawn on 32 x 64"),
        ("in.xml", CVAT.replace("my film", "gone"), "cannot find its film 'gone.mov'"),
        ("in.zip", "no zip", "cannot be unzipped"),
        ("in.eaf", "<ANNOTATION_DOCUMENT/>", "does not name its film"),
        ("in.csv", "my film,0001,8,4,24,20,27,0", "line 1: the box is not in shares"),
        ("in.csv", "video,action,score,keyframe_s\n", "has nothing of any action"),
        ("in.csv", "video,action,score,keyframe_s\na.mp4,drinking,1,1e300", "is no time in a film"),
        ("in.csv", "my film,0001,n/a,0,1,1,27,0\nmy film,0002,0,0,1,1,27,0", "line 1: x0 is 'n/a'"),
        ("in.csv", "", "is empty"),
        ("in.edl", "", "is not a kind of file that can be read"),
    ],
)
def test_bad_files_are_refused_by_name(name, content, cause, hits):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        stdetect.convert(name, "out.json", box_kind="head")
    assert not Path("out.json").exists()


def test_a_huge_file_is_refused_unread():
    with Path("huge.xml").open("wb") as file:
        file.truncate(101 << 20)
    with pytest.raises(InputError, match="is over 100 MB"):
        stdetect.convert("huge.xml", "out.json")


def test_choosing(hits):
    def scores(**options):
        return [hit.score for hit in read_hits(stdetect.convert(hits, "out.json", overwrite=True, **options).path)]

    assert scores() == [0.9, 0.8, 0.7]
    assert scores(top=1) == [0.9, 0.7]
    assert scores(top=3, actions="drinking") == [0.9, 0.8, 0.2]
    assert scores(min_score=0.75) == [0.9, 0.8]
    hits.append(hit(blank_film("other.mov", 48), 0, 9, score=0.6))
    assert scores(video="other.mov") == [0.6]
    with pytest.raises(InputError, match="is for one film, and there are 2"):
        stdetect.convert(hits, "marks.vtt")


def test_namesakes_are_never_taken_for_one_another(hits):
    Path("out").mkdir()
    write_hits(hits, Path("out/hits.csv"))
    shutil.copy(hits[0].video, "out")
    with pytest.raises(InputError, match="say which folder"):
        stdetect.convert("out/hits.csv", "cuts.edl")
    with pytest.raises(InputError, match="could both be"):
        stdetect.convert([hit(f"{day}/my film.mov", 0, 9) for day in ("a", "b")], "cuts.edl", videos="out")


def test_the_command_replaces_nothing_unasked(command, hits):
    write_hits(hits, Path("hits.csv"))
    Path("events.csv").write_text("someone's work")
    run = command("convert", "hits.csv", "--output", "events.csv")
    assert (run.returncode, run.stderr) == (1, "stdetect: events.csv: already exists; --overwrite replaces it\n")
    run = command("convert", "hits.csv", "--output", "events.csv", "--overwrite")
    assert "2 events of drinking, 1 event of smoking" in run.stdout and "became labels unchecked" in run.stderr
    with pytest.raises(InputError, match="is being read"):
        stdetect.convert("hits.csv", "hits.csv", to="hits", overwrite=True)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9)), max_size=30))
def test_joining_keeps_the_footage_and_lanes_are_as_few_as_can_be(times):
    spans = [Span("film", start, start + length, []) for start, length in times]

    def seconds(found):
        return [second for span in found for second in range(span.start_s, span.end_s)]

    assert seconds(joined(spans)) == sorted(set(seconds(spans)))
    split = lanes(spans)
    assert sorted(map(id, spans)) == sorted(id(span) for lane in split for span in lane)
    assert all(a.end_s <= b.start_s for lane in split for a, b in pairwise(lane))
    assert len(split) == max(map(seconds(spans).count, range(60)))
