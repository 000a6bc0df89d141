"""Only a scan needs all of a long film. Whatever else is asked reads the parts that it is about."""

import base64
import os
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest
from barred import SIZE, number_in, write_numbered

import stdetect
from stdetect import Hit, store
from stdetect.formats.annotations import read_annotations
from stdetect.index import film as film_index
from stdetect.index import timing
from stdetect.review.films import Films
from stdetect.review.previews import add_previews
from stdetect.training.footage import labelled_stretches
from stdetect.video.source import Source, read_listing

FPS, FRAMES = 12, 3000
KEYFRAMES = (2900, 30, 1500, 1560)
HIT = Hit("film.mp4", "drinking", 0.9, 240, 240.5, 241, (5, 5, 40, 50))


def write_film(name, frames=FRAMES, **options):
    return write_numbered(Path(name), np.arange(frames) / FPS, rate=FPS, preset="superfast", **options)


def write_labels(film):
    rows = [f"{film},drinking,{key - 6},{key},{key + 6},5,5,40,50" for key in KEYFRAMES]
    header = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"
    Path("events.csv").write_text("\n".join([header, *rows]))
    return read_annotations(Path("events.csv"))[0]


@pytest.fixture(autouse=True)
def any_film_is_large_and_settled(monkeypatch):
    monkeypatch.setattr(timing, "_SMALLEST_KEPT", 0)
    for module in (timing, film_index):
        monkeypatch.setattr(module, "is_settled", lambda _: True)


@pytest.fixture
def read(monkeypatch):
    """An item for each packet that is read."""
    seen, packets = [], Source.packets
    monkeypatch.setattr(Source, "packets", lambda source: (seen.append(1) or packet for packet in packets(source)))
    return seen


def test_after_a_scan_no_command_reads_the_whole_film(drawn_model, read):
    write_labels(film := write_film("film.mp4"))
    stdetect.scan(film, models=drawn_model, verify=False)
    assert len(read) > FRAMES
    read.clear()
    assert stdetect.summary([HIT], annotations="events.csv")[0].film_s == FRAMES / FPS
    assert stdetect.evaluate([HIT], annotations="events.csv").curves["drinking"]["moment"].events == len(KEYFRAMES)
    stdetect.convert([HIT], "cuts.edl")
    stdetect.clips([HIT])
    stdetect.scan(film, models=drawn_model, verify=False, output="hits.json", report="report.html", top=1)
    with stdetect.review_hits([HIT]):
        assert len(read) < FRAMES / 5


def test_previews_share_their_decoding_and_each_shows_its_own_frames():
    films = Films([write_film("film.mp4", 200, g="100", sc_threshold="0")])
    moments = (15, 3, 6.5, 5, 3.25, 14)
    items = [{"film": 0, "start_s": at - 0.5, "keyframe_s": at, "end_s": at + 0.5} for at in moments]
    with mock.patch.object(films[0], "pictures", wraps=films[0].pictures) as pictures:
        add_previews(films, items, False)
    assert pictures.call_count == 2
    for item in items:
        jpeg = base64.b64decode(item["preview"]["strip"].partition(",")[2])
        rows = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)[10 :: SIZE[1]]
        assert list(map(number_in, rows)) == [round(time_s * FPS) for time_s in item["preview"]["times"]]
        assert item["preview"]["times"][item["preview"]["keyframe"]] == item["keyframe_s"]


def test_a_kept_listing_is_never_stale_or_damaged(read):
    expected = read_listing(film := write_film("film.mp4", 40)).times
    np.testing.assert_equal(timing.listing_of(film).times, expected)
    read.clear()
    np.testing.assert_equal(timing.listing_of(film).times, expected)
    assert not read

    (kept,) = store.index_folder().iterdir()
    kept.write_bytes(kept.read_bytes()[:500])
    np.testing.assert_equal(timing.listing_of(film).times, expected)

    before = film.stat()
    os.utime(write_film("film.mp4", 30), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(timing.listing_of(film).times) == 30 + 1


def test_no_cache_keeps_no_listing(drawn_model, unseen_film):
    how = {"models": drawn_model, "verify": False, "cache": False, "report": "report.html"}
    stdetect.scan(unseen_film, output="hits.json", top=1, **how)
    stdetect.evaluate(annotations=unseen_film.parent, **how)
    assert not store.index_folder().exists()


def test_a_pass_with_a_seek_leaves_no_listing():
    with Source(write_film("film.mp4", 100)) as source:
        source.jump_before(5)
        assert 0 < len(list(source.packets())) < 100 and source.listing is None


@pytest.mark.parametrize("name", ["film.mp4", "film.mkv", "film.ts", "film.avi", "joined.ts"])
def test_training_finds_its_events_wherever_they_are(name, read):
    if name == "joined.ts":
        halves = [write_film("half.ts", FRAMES // 2, first=first).read_bytes() for first in (0, FRAMES // 2)]
        Path(name).write_bytes(b"".join(halves))
    else:
        write_film(name)
    times = timing.event_times(labelled := write_labels(name))
    read.clear()
    problems = []
    shown = [
        number_in(stretch.frames[event.keyframe].pixels[10])
        for stretch, events in labelled_stretches(labelled, times, problems.append)
        for event in events
        if event.is_example
    ]
    assert shown == [keyframe % 256 for keyframe in sorted(KEYFRAMES)]
    assert problems == [] or name == "joined.ts"
    if name.endswith(("mp4", "mkv")):
        assert len(read) < FRAMES / 2
