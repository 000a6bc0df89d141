"""Folders of films, on this machine and on a Dask cluster."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numbered import ffmpeg

import stdetect
from stdetect import InputError, store
from stdetect.formats.hits import read_hits
from stdetect.index.folder import Index
from stdetect.index.identity import code_digest
from stdetect.library import apart, cluster, runner, tasks
from stdetect.scanning import parts

REEL_S = 10
# Run in other processes: films with these names crash or hang the reader, as a broken decoder would.
FAULTS = """
import os, time
from stdetect.video.reader import Video
def faulty(video, frames=Video.frames, **options):
    if video.path.stem == "crash":
        os.abort()
    if video.path.stem == "hang":
        time.sleep(600)
    if os.path.exists(mark := f"{video.path}.pause") and options.get("skip_to_s", 0) > 0:
        os.replace(mark, f"{video.path}.{os.getpid()}.pid")
        time.sleep(600)
    return frames(video, **options)
Video.frames = faulty
"""


@pytest.fixture
def scan(drawn_model):
    return partial(stdetect.scan, models=drawn_model, verify=False)


@pytest.fixture
def library(unseen_film, training_film):
    for name, film in (("1961/film.mp4", unseen_film), ("1962/reel 1/film.MP4", training_film)):
        Path("films", name).parent.mkdir(parents=True)
        shutil.copy(film, Path("films", name))
    for name in ("notes.txt", "._film.mp4"):
        Path("films", name).write_text("no film")
    return Path("films")


@pytest.fixture
def faults(tmp_path, monkeypatch):
    """The scanning process gets them as it unpickles its settings."""

    class Faulty:
        def __reduce__(self):
            return exec, (FAULTS, {})

    start = apart.Apart._start

    def start_faulty(runner):
        runner._settings.weights.faults = Faulty()
        return start(runner)

    monkeypatch.setattr(apart.Apart, "_start", start_faulty)


def unnumbered(hits):
    return [replace(hit, event="") for hit in hits]


def test_a_folder_is_ranked_as_one_and_namesakes_stay_apart(scan, library):
    if sys.platform != "win32":
        (library / "1961" / "loop").symlink_to("..")
    result = scan(library, output="hits.csv")
    assert result.films == [library / "1961/film.mp4", library / "1962/reel 1/film.MP4"] and not result.failures
    singly = [scan(film, cache=False) for film in result.films]
    assert unnumbered(result.hits) == unnumbered(sorted((h for s in singly for h in s.hits), key=stdetect.Hit.rank))
    assert result.likely_events["drinking"] == sum(its.likely_events["drinking"] for its in singly) == 12
    assert len({(hit.event, hit.video) for hit in result.hits}) == len({hit.event for hit in result.hits})
    assert scan(library, top=5).hits == result.hits[:5] == read_hits(Path("hits.csv"))[:5]
    assert [tally.unreviewed for tally in stdetect.summary("hits.csv")] == [4, 8]


def test_bad_films_are_reported_and_the_rest_go_on(scan, library, unseen_film, faults, monkeypatch):
    expected = scan(library, cache=False).hits
    for number, name in enumerate(("1961/crash.mp4", "1961/hang.mp4"), 1):
        (library / name).write_bytes(unseen_film.read_bytes() + bytes(8 * number))
    (library / "1961/text.avi").write_text("no film")
    monkeypatch.setattr(runner, "_SILENCE_S", 12)
    result = scan(library)
    assert result.hits == expected
    for failure, cause in zip(
        result.failures, ("crash.mp4: its scan crashed", "stood still", "not a video"), strict=True
    ):
        assert cause in failure


def test_the_command_shows_overall_progress_and_its_status_tells(command, library, drawn_model):
    scan = partial(command, "scan", "--model", drawn_model, "--no-verify", "--output", "hits.csv")
    (library / "empty.mkv").touch()
    run = scan(library)
    assert run.returncode == 3 and "Traceback" not in run.stderr
    assert "3/3 films" in run.stderr and "empty.mkv: the file is empty" in run.stderr and "film.MP4" in run.stdout
    written = Path("hits.csv").read_bytes()
    Path("bad").mkdir()
    assert "no file with a video's suffix" in scan("bad").stderr
    (library / "empty.mkv").rename("bad/empty.mkv")
    assert scan("bad").returncode == 1 and Path("hits.csv").read_bytes() == written
    assert scan(library).returncode == 0


def test_a_rerun_skips_what_is_done_even_once_the_index_is_full(scan, library, monkeypatch):
    first = scan(library)
    hits_size = sum(path.stat().st_size for path in store.index_folder().glob("*/hits-*"))
    monkeypatch.setenv("STDETECT_INDEX_GB", str((hits_size + 5000) / 1e9))
    Index().trim()
    monkeypatch.delenv("STDETECT_INDEX_GB")
    assert scan(library) == first and not list(store.index_folder().glob("*/part-*"))


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """The address of a real scheduler with two worker processes. Reels are short, there and here."""
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parts, "REEL_S", REEL_S)
    Path("prepare.py").write_text(f"{FAULTS}\nfrom stdetect.scanning import parts\nparts.REEL_S = {REEL_S}\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--preload", "prepare.py", "--local-directory", tmp_path, *local]
    with ExitStack() as stack:
        for call in (["scheduler", "--port", port, *local], worker, worker):
            process = subprocess.Popen([sys.executable, "-m", "dask", *call], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def test_a_cluster_gives_the_hits_of_a_local_run(scan, library, training_film, dask, monkeypatch):
    ffmpeg("-i", training_film, "-c", "copy", library / "split.mkv")
    ffmpeg("-i", training_film, "-c", "copy", "-output_ts_offset", 99, library / "split.ts")
    ffmpeg("-i", training_film, "-vf", "tpad=start_mode=clone:start_duration=25", "-t", 36, library / "long shot.mp4")
    ffmpeg("-i", training_film, "-c:v", "mpeg4", "-q:v", 3, "-t", 15, library / "whole.avi")
    data = training_film.read_bytes()
    (library / "damaged.mp4").write_bytes(data[: len(data) // 2] + bytes(6000) + data[len(data) // 2 + 6000 :])
    (library / "empty.mp4").touch()
    joins, joined = [], cluster._joined
    monkeypatch.setattr(cluster, "_joined", lambda *how: joins.append(joined(*how)) or joins[-1])

    local, there = scan(library, cache=False), scan(library, scheduler=dask)
    assert replace(there, failures=[]) == replace(local, failures=[]) and "empty.mp4: the file is" in there.failures[0]
    np.testing.assert_equal(*([hit.boxes for hit in result.hits] for result in (there, local)))
    assert sorted(found is not None for found in joins) == [False] + [True] * 5  # only the damaged one was redone

    joins.clear()
    assert scan(library, scheduler=dask) == there and not joins


def test_a_cluster_survives_a_killed_worker_and_a_film_that_crashes_all(scan, library, unseen_film, dask):
    film = library / "1962/reel 1/film.MP4"
    expected = scan(library, cache=False).hits
    Path(f"{film}.pause").touch()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(scan, library, scheduler=dask)
        while not (paused := list(film.parent.glob("*.pid"))):
            assert not running.done()
            time.sleep(0.05)
        os.kill(int(paused[0].suffixes[-2][1:]), getattr(signal, "SIGKILL", signal.SIGTERM))
        assert running.result().hits == expected

    ffmpeg("-i", unseen_film, "-t", 2, library / "crash.mp4")
    result = scan(library, scheduler=dask)
    assert result.hits == expected and ["crash.mp4: its scan crashed" in line for line in result.failures] == [True]


@pytest.mark.parametrize("signs", [0, 40])
def test_a_worker_gives_up_only_what_stands_still(signs, unseen_film, monkeypatch):
    def task(_, on_progress):
        for second in range(signs):
            on_progress(second)
            time.sleep(0.02)
        time.sleep(0 if signs else 60)
        return "done"

    monkeypatch.setattr(runner, "_SILENCE_S", 0.5)
    with nullcontext() if signs else pytest.raises(InputError, match=r"film.mp4: its scan stood still"):
        assert tasks.watched(code_digest(), task, unseen_film) == "done"


def test_a_scheduler_that_is_not_there(scan, unseen_film, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers there"):
            scan(unseen_film, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
