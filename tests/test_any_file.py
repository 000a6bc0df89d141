"""However a film is wrapped, scanning, clips, review and training see what a viewer sees."""

import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from asking import ask
from numbered import ffmpeg

import stdetect
from stdetect import InputError
from stdetect.boxes import iou
from stdetect.demo.film import FPS, HEIGHT, WIDTH, draw_film
from stdetect.formats.annotations import read_annotations
from stdetect.index.timing import event_times
from stdetect.training.footage import labelled_stretches
from stdetect.video.reader import Video

H264 = "-c:v libx264 -preset superfast -crf 16 -g 24"
ENCODED = {
    "no-count.mkv": "-c copy",
    "no-count.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 16 -b:v 0",
    "variable.mp4": f"-vf fps=72,select=gte(t\\,4)+not(mod(n\\,3)) -vsync vfr {H264}",
    "late.ts": "-c copy -output_ts_offset 900",
    "xvid.avi": "-c:v mpeg4 -q:v 2 -bf 2",
    "h264.avi": f"{H264} -bf 2",
    "anamorphic.mkv": f"-vf scale=360:270,setsar=4/3 {H264}",
    "interlaced.mpg": "-vf fps=50,tinterlace=interleave_top -flags +ildct+ilme -c:v mpeg2video -q:v 2",
    "ten-bit.mp4": f"-pix_fmt yuv420p10le {H264}",
    "hdr.mp4": f"-pix_fmt yuv420p10le -color_trc arib-std-b67 {H264}",
    "full-range.mp4": f"-pix_fmt yuvj420p {H264}",
    "fifty.mp4": f"-vf fps=50 {H264}",
    "letterbox.mp4": f"-vf pad=480:350:0:40 {H264}",
    "pillarbox.mp4": f"-vf pad=600:270:60:0 {H264}",
    "bad-tag.mkv": "-c copy -metadata title=caf\udce9",
    "-take2: café 映画.mp4": "-c copy",
}
MOVED = {"letterbox.mp4": (0, 40), "pillarbox.mp4": (60, 0)}


def made(source, name, options):
    ffmpeg("-i", source, *options.split(), path := Path(name).absolute())
    return path


def rotated(source):
    with_turn = made(made(source, "sideways.mp4", f"-vf transpose=cclock {H264}"), "turned.mp4", "-c copy")
    # The track's matrix, set by hand since FFmpeg's option for it differs by version.
    data, one = with_turn.read_bytes(), 0x10000
    at = data.index(b"tkhd") + 44
    with_turn.write_bytes(data[:at] + np.array([0, one, 0, -one, 0], ">i4").tobytes() + data[at + 20 :])
    return with_turn


def resized_midway(source):
    made(source, "a.ts", f"-t 4 {H264}")
    made(source, "b.ts", f"-ss 4 -vf scale=640:360 {H264}")
    Path("both.txt").write_text("file a.ts\nfile b.ts\n")
    ffmpeg("-f", "concat", "-i", "both.txt", "-c", "copy", path := Path("resized.ts").absolute())
    return path


def with_edit_list(source):
    longer = made(source, "longer.mp4", "-vf tpad=start=18 -c:v libx264 -preset superfast -crf 16 -sc_threshold 0")
    ffmpeg("-ss", 18 / FPS, "-i", longer, "-c", "copy", path := Path("trimmed.mp4").absolute())
    return path


def with_cover(source):
    made(source, "cover.jpg", "-frames:v 1")
    return made(source, "covered.mp4", "-i cover.jpg -map 1 -map 0 -c copy -disposition:v:0 attached_pic")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return draw_film(tmp_path_factory.mktemp("source"), shots=2, seed=12)


@pytest.fixture(scope="module")
def likely(drawn_model):
    def scan(path):
        result = stdetect.scan(path, models=drawn_model, verify=False, cache=False, min_score=0.5)
        return sorted(result.hits, key=lambda hit: hit.start_s), result.warnings

    return scan


def grey_at(path, time_s):
    with Video(path) as video:
        return next(picture for picture, shown_s in video.pictures() if shown_s > time_s - 0.002)


def assert_same_picture(seen, source, time_s, moved=(0, 0)):
    seen = seen[moved[1] :, moved[0] :][:HEIGHT, :WIDTH]
    blurred = (cv2.blur(picture, (5, 5)).astype(float) for picture in (seen, grey_at(source, time_s)))
    assert np.abs(np.subtract(*blurred)).mean() < 2.5


def assert_as_the_source(path, source, likely, moved=(0, 0), *, is_whole=True):
    (hits, warnings), expected = likely(path), likely(source)[0]
    if not is_whole:
        hits, expected = hits[:1], expected[:1]
    assert len(hits) == 1 + is_whole
    for hit, other in zip(hits, expected, strict=True):
        times = [[its.start_s, its.keyframe_s, its.end_s] for its in (hit, other)]
        assert times[0] == pytest.approx(times[1], abs=0.2501)
        assert iou(np.subtract(hit.box, moved * 2), np.array(other.box)) > 0.7

    for clip in stdetect.clips(hits, overwrite=True).clips:
        assert_same_picture(grey_at(clip.path, 0), source, clip.start_s, moved)

    labels = Path(f"labels of {path.name}".replace(":", ""))
    with stdetect.review_hits(hits, annotations=labels) as page:
        spans = json.loads(ask(f"{page.url}films/0").body)["spans"]
        for number, hit in enumerate(sorted(hits, key=stdetect.Hit.rank)):
            first, key, last = spans[str(number)]
            jpeg = np.frombuffer(ask(f"{page.url}films/0/frames?n={key}").body[4:], np.uint8)
            assert_same_picture(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), source, hit.keyframe_s, moved)
            cells = {"action": hit.action, "first_frame": first, "keyframe": key, "last_frame": last, "hit": number}
            cells |= dict(zip(("head_x0", "head_y0", "head_x1", "head_y1"), hit.box, strict=True))
            assert ask(f"{page.url}films/0/confirmed", cells).status == 200

    (labelled,) = read_annotations(labels)
    placed = [pair for pair in labelled_stretches(labelled, event_times(labelled), print) if pair[1]]
    examples = [(stretch, event) for stretch, events in placed for event in events if event.is_example]
    for (stretch, event), hit in zip(examples, hits, strict=True):
        assert stretch.frames[event.keyframe].time_s == pytest.approx(hit.keyframe_s, abs=0.002)
        assert event.box == pytest.approx(np.subtract(hit.box, moved * 2), abs=2)
        assert_same_picture(stretch.frames[event.keyframe].pixels, source, hit.keyframe_s)
    return warnings


@pytest.mark.parametrize("name", ENCODED)
def test_another_encoding(name, source, likely):
    warnings = assert_as_the_source(made(source, name, ENCODED[name]), source, likely, MOVED.get(name, (0, 0)))
    assert ["HDR" in warning for warning in warnings] == [True] * (name == "hdr.mp4")


@pytest.mark.parametrize("make", [rotated, resized_midway, with_edit_list, with_cover])
def test_another_wrapping(make, source, likely):
    assert assert_as_the_source(make(source), source, likely) == []


def test_a_film_that_is_cut_off(source, likely):
    path = made(source, "cut.mp4", f"{H264} -movflags +faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 55 // 100])
    assert "the rest was skipped" in assert_as_the_source(path, source, likely, is_whole=False)[-1]


def assert_refused(path):
    hit = stdetect.Hit(str(path), "drinking", 0.9, 0, 0.5, 1, (1, 1, 9, 9))
    rows = [f'"{path}",drinking,{n},{n},{n},1,1,9,9' for n in range(3)]
    header = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"
    Path("events.csv").write_text("\n".join([header, *rows]))
    for use in (
        lambda: stdetect.scan(path, verify=False),
        lambda: stdetect.clips([hit]),
        lambda: stdetect.review_hits([hit]),
        lambda: stdetect.train("drinking", annotations="events.csv", shipped=False, verify=False),
    ):
        with pytest.raises(InputError, match=f"{path.name}: (the file is empty|not a video|holds no video)"):
            use()


def test_what_is_no_film(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", "sound.mp4")
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("A note.\n" * 500)
    for name in ("sound.mp4", "empty.mp4", "text.mp4"):
        assert_refused(tmp_path / name)


def test_the_shared_odd_videos_and_a_model_trained_on_them(shared, source, likely, unseen_film):
    ffmpeg("-version")
    listed = subprocess.check_output(["bash", shared / "tools" / "odd-videos", source, "odd"], text=True)
    for name, expected, note in (line.split("\t") for line in listed.splitlines()):
        if expected == "error":
            assert_refused(Path(name))
        elif expected == "partial":
            assert assert_as_the_source(Path(name), source, likely, is_whole=False)
        else:
            moved = (0, int(note.split()[0][1:])) if expected == "moved" else (0, 0)
            assert assert_as_the_source(Path(name), source, likely, moved) == []
    tables = [path.read_text().splitlines() for path in Path().glob("labels of */events.csv")]
    Path("labels").mkdir()
    Path("labels/events.csv").write_text("\n".join([tables[0][0], *(row for table in tables for row in table[1:])]))
    trained = stdetect.train("drinking", annotations="labels", shipped=False, own_primer=True, verify=False)
    assert trained.own_events == sum(len(table) - 1 for table in tables) > 20
