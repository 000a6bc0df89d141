"""The index gives what a fresh scan gives, with less work, whatever happens to it."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import pytest

import stdetect
from stdetect import InputError, store
from stdetect.demo.film import draw_film
from stdetect.index import film as film_index
from stdetect.index.folder import Index
from stdetect.models import load_model
from stdetect.verifier.network import Network
from stdetect.video.reader import Video


@pytest.fixture(scope="module")
def long_film(training_film, tmp_path_factory):
    """Three parts: the drawn film four times over."""
    path = tmp_path_factory.mktemp("long") / "long.mp4"
    with av.open(str(path), "w") as joined:
        stream = None
        for repeat in range(4):
            with av.open(str(training_film)) as source:
                video = source.streams.video[0]
                stream = stream or joined.add_stream_from_template(video)
                for packet in (packet for packet in source.demux(video) if packet.size):
                    packet.pts, packet.dts = (stamp + repeat * video.duration for stamp in (packet.pts, packet.dts))
                    packet.stream = stream
                    joined.mux(packet)
    return path


@pytest.fixture(scope="module")
def fresh(long_film, drawn_model):
    return stdetect.scan(long_film, models=drawn_model, verify=False, cache=False)


@pytest.fixture
def scan(drawn_model):
    return partial(stdetect.scan, models=drawn_model, verify=False)


@pytest.fixture
def decoded(monkeypatch):
    """The times of the frames that have been decoded."""
    times, frames = [], Video.frames

    def noted(*arguments, **options):
        for frame in frames(*arguments, **options):
            times.append(frame.time_s)
            yield frame

    monkeypatch.setattr(Video, "frames", noted)
    return times


def kept(pattern="*"):
    return sorted(store.index_folder().glob(f"*/{pattern}"))


def start_scan(film, model, output):
    call = [sys.executable, "-m", "stdetect", "scan", film, "--model", model, "--no-verify", "--output", output]
    return subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_asking_again_or_for_another_action_decodes_nothing(scan, long_film, drawn_model, fresh, decoded):
    model = load_model(drawn_model)
    replace(model, action="sipping", extents=model.extents[:1]).save(Path("sipping.npz"))
    other = scan(long_film, models="sipping.npz", cache=False)
    assert not store.index_folder().exists()
    assert scan(long_film) == fresh
    decoded.clear()
    assert scan(long_film) == fresh
    assert scan(long_film, models="sipping.npz") == other
    assert {hit.video for hit in scan(shutil.copy(long_film, "renamed.mp4")).hits} == {"renamed.mp4"}
    assert decoded == []


def test_the_verifier_works_from_the_index_and_looks_only_once(verified_model, unseen_film, decoded, monkeypatch):
    expected = stdetect.scan(unseen_film, models=verified_model, cache=False)
    assert stdetect.scan(unseen_film, models=verified_model, verify=False).hits != expected.hits
    decoded.clear()
    assert stdetect.scan(unseen_film, models=verified_model) == expected
    for path in kept("hits-*"):
        path.unlink()
    monkeypatch.setattr(Network, "embed", None)
    assert stdetect.scan(unseen_film, models=verified_model) == expected
    assert decoded == []


def test_a_film_changed_in_place_is_scanned_again(scan, unseen_film):
    film = Path(shutil.copy(unseen_film, "film.mp4"))
    with film.open("ab") as file:
        file.write((2**18).to_bytes(4) + b"free" + bytes(2**18 - 8))
    data, status = film.read_bytes(), film.stat()
    time.sleep(0.1)  # so that its digest is remembered
    before = scan(film)
    assert list(store.index_folder().glob("*.seen"))
    film.write_bytes(data[: 2**16] + bytes(9000) + data[2**16 + 9000 :])  # the same size, and the same at both ends
    os.utime(film, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scan(film) == scan(film) == scan(film, cache=False) != before


def test_other_settings_or_code_get_their_own_answer(scan, decoded, monkeypatch):
    film = draw_film(Path("short"), shots=1, seed=12)
    assert scan(film).hits != scan(film, priming=False).hits
    decoded.clear()
    monkeypatch.setattr(film_index, "code_digest", lambda: "a later release")
    scan(film)
    assert decoded


def test_a_killed_scan_resumes(scan, long_film, drawn_model, fresh, decoded):
    with start_scan(long_film, drawn_model, "hits.csv") as process:
        while not kept("part-0-*") and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    for path in (*kept("hits-*"), *kept("part-2-*")):  # in case it was quicker than the kill
        path.unlink()
    assert scan(long_film) == fresh
    assert not any(5 < time_s < 40 for time_s in decoded) and max(decoded) > 160


def test_two_scans_at_once_agree(scan, long_film, drawn_model, fresh, decoded):
    for process in [start_scan(long_film, drawn_model, f"{name}.csv") for name in "ab"]:
        assert "warning" not in process.communicate()[1] and process.returncode == 0
    assert scan(long_film, output="c.csv") == fresh
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() == Path("c.csv").read_bytes()
    assert decoded == []


def test_damage_to_the_index_is_repaired(scan, long_film, fresh):
    scan(long_film)
    for path in (*kept("hits-*"), *kept("part-1-*")):
        data = path.read_bytes()
        path.write_bytes(data[: len(data) // 2] + b"\xff" * 8 + data[len(data) // 2 + 8 :])
    assert scan(long_film) == fresh


def test_the_least_recently_used_film_makes_room(scan, unseen_film, monkeypatch):
    for number, name in enumerate(("a.mp4", "b.mp4", "c.mp4")):
        Path(name).write_bytes(unseen_film.read_bytes() + bytes(8 * number))
    scan(["a.mp4", "b.mp4"])
    size = sum(entry.size for entry in Index().entries())
    monkeypatch.setenv("STDETECT_INDEX_GB", str(1.2 * size / 1e9))
    assert scan(["a.mp4", "c.mp4"]).warnings == []
    films = [entry for entry in Index().entries() if entry.video]
    kept_whole = [(Path(film.video).name, any(film.location.glob("part-*"))) for film in films]
    assert kept_whole == [("b.mp4", False), ("a.mp4", True), ("c.mp4", True)]
    assert any(films[0].location.glob("hits-*"))


def test_a_film_too_large_for_the_index_keeps_its_hits(scan, long_film, fresh, decoded, monkeypatch):
    monkeypatch.setenv("STDETECT_INDEX_GB", "0.0005")
    result = scan(long_film)
    assert result.hits == fresh.hits and "does not fit" in result.warnings[0]
    assert sum(entry.size for entry in Index().entries()) <= 500_000
    decoded.clear()
    assert scan(long_film) == fresh and decoded == []
    monkeypatch.setenv("STDETECT_INDEX_GB", "lots")
    with pytest.raises(InputError, match="STDETECT_INDEX_GB: 'lots' is not a number"):
        scan(long_film)


def test_a_scan_goes_on_where_no_index_can_be_kept(scan, unseen_film, unseen_hits):
    store.index_folder().parent.write_text("a file in the way")
    result = scan(unseen_film)
    assert result.hits == unseen_hits and "cannot be kept" in result.warnings[0]


def test_listing_and_clearing(scan, command, unseen_film, training_film):
    scan([unseen_film, training_film])
    (stranger := store.index_folder() / "notes.txt").write_text("not ours")
    listed = command("index").stdout
    assert str(unseen_film) in listed and "2 films" in listed
    assert "Cleared 1 film," in command("index", "clear", unseen_film).stdout
    listed = command("index", "list").stdout
    assert str(unseen_film) not in listed and str(training_film) in listed
    command("index", "clear")
    assert list(store.index_folder().iterdir()) == [stranger]
