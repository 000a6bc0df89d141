"""A kill at any moment, or a full disk, loses nothing, and a rerun gives the same result."""

import json
import random
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from pathlib import Path

import pytest
from asking import ask

import stdetect
from stdetect.demo.film import draw_film
from stdetect.formats.annotations import read_annotations
from stdetect.models import load_model

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files, as POSIX does")
KILLS = 3
# Writes are brief, so a kill by the clock seldom meets one. This one comes just before a file takes its name.
DIE_AT_WRITE = """
import itertools, os, pathlib, signal
replace, writes = pathlib.Path.replace, itertools.count()
pathlib.Path.replace = lambda *a: os.kill(os.getpid(), signal.SIGKILL) if next(writes) == {} else replace(*a)
"""
FEW_ROUNDS = """
from dataclasses import replace as changed
from stdetect.training import mining
boost = mining.boost
mining.boost = lambda *a, **k: boost(*a[:3], changed(a[3], rounds=8), *a[4:], **k)
"""
FULL_AT = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"
LABEL = {"action": "drinking", "first_frame": 0, "last_frame": 99, "head_x0": 5, "head_y0": 5, "head_x1": 40}
LABEL["head_y1"] = 50


def start(arguments, prelude=""):
    call = [
        sys.executable,
        "-c",
        f"{prelude}\n{FEW_ROUNDS * (arguments[0] == 'train')}\nimport stdetect.cli\nstdetect.cli.main()",
        *map(str, arguments),
    ]
    return subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(arguments, prelude=""):
    with start(arguments, prelude) as process:
        said = process.communicate()[1]
    return process.returncode, said


def kill_again_and_again(arguments, took_s, check):
    rng = random.Random(0)
    for write in range(2):
        assert finish(arguments, DIE_AT_WRITE.format(write))[0] < 0
        check()
    for _ in range(KILLS):
        with start(arguments) as process:
            time.sleep(rng.uniform(0.2, 1) * took_s)
            process.kill()
        check()


def timed(arguments):
    began = time.monotonic()
    assert finish(arguments)[0] == 0
    return time.monotonic() - began


@pytest.mark.parametrize("target", ["films/a.mp4", "films"])
def test_scan(target, training_film, unseen_film, drawn_model):
    Path("films").mkdir()
    shutil.copy(training_film, "films/a.mp4")
    shutil.copy(unseen_film, "films/b.mp4")
    scan = ["scan", target, "--model", drawn_model, "--no-verify", "--quiet", "--output", "hits.json"]
    took_s, whole = timed([*scan, "--no-cache"]), (hits := Path("hits.json")).read_bytes()
    hits.write_text("[]")

    status, said = finish(scan, FULL_AT.format(2000))
    assert (status, said.count("\n"), hits.read_text()) == (1, 1, "[]") and "hits.json: cannot be written" in said
    assert not list(Path().rglob("*.part"))

    def check():
        assert hits.read_bytes() in (b"[]", whole)

    if target == "films":  # whose index is written by another process
        assert finish(scan, DIE_AT_WRITE.format(0))[0] < 0
        shutil.rmtree("home")
        for share in (0.5, 0.8):
            with start(scan) as process:
                time.sleep(share * took_s)
                process.kill()
                process.communicate(timeout=60)  # the pipes close only once that process has ended too
            check()
    else:
        kill_again_and_again(scan, took_s, check)
    assert finish(scan)[0] == 0 and hits.read_bytes() == whole


def test_train(drawn_model):
    draw_film(Path("labels"), shots=4, seed=1)
    train = ["train", "drinking", "--annotations", "labels", "--no-shipped", "--no-verify", "--quiet"]
    took_s = timed([*train, "--output", "new.npz"])
    old, new = (load_model(path).fingerprint for path in (drawn_model, Path("new.npz")))
    Path("models").mkdir()
    model = Path(shutil.copy(drawn_model, "models/drinking.npz"))
    train += ["--output", model]

    def check():
        kept = {load_model(path).fingerprint for path in model.parent.glob("*.npz")}
        assert model.exists() and old in kept and kept <= {old, new}

    status, said = finish(train, FULL_AT.format(20_000))
    assert (status, said.count("\n")) == (1, 1) and "cannot be written" in said
    check()
    kill_again_and_again(train, took_s, check)
    assert finish(train)[0] == 0 and load_model(model).fingerprint == new


def stored_keyframes():
    path = Path("annotations/events.csv")
    return [event.keyframe for video in read_annotations(path) for event in video.events] if path.exists() else []


def test_review(unseen_film, unseen_hits):
    stdetect.convert(unseen_hits, "hits.csv", to="hits")
    review, rng, numbers, told = ["review", "hits.csv", "--no-browser"], random.Random(0), count(), []

    def confirm(url):
        number = next(numbers)
        label = LABEL | {"keyframe": number % 100, "head_x1": 40 + number // 100}
        response = ask(f"{url}films/0/confirmed", label)
        told.extend([number % 100] * (response.status == 200))
        return response

    with start(review, FULL_AT.format(1000)) as process:
        url = process.stdout.readline().strip()
        while (response := confirm(url)).status == 200:
            pass
        process.kill()
    assert "cannot be written" in json.loads(response.body)["error"] and stored_keyframes() == told != []

    for _ in range(KILLS):
        with start(review) as process:
            url = process.stdout.readline().strip()
            threading.Timer(rng.uniform(0.02, 0.3), process.kill).start()
            with suppress(OSError, HTTPException):
                while confirm(url).status == 200:
                    pass
        stored = stored_keyframes()
        assert stored[: len(told)] == told and len(stored) <= len(told) + 1  # the last may be stored, but not told
        told[:] = stored
