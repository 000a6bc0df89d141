"""Past a limit, the refusal comes before the memory is taken."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numbered import ffmpeg

import stdetect

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
MOST_MB = 600
RUN = """
import atexit, os, pathlib, stdetect.cli
leave = os._exit
os._exit = lambda status: (print(pathlib.Path("/proc/self/status").read_text(), flush=True), leave(status))
stdetect.cli.main()
"""


def assert_refused(cause, *arguments):
    run = subprocess.run([sys.executable, "-c", RUN, *arguments], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1) and cause in run.stderr, run.stderr
    assert int(run.stdout.split("VmHWM:")[1].split()[0]) < MOST_MB * 1024


def grey(name, size, *options, rate=24):
    ffmpeg("-f", "lavfi", "-i", f"color=gray:s={size}:r={rate}", "-frames:v", 3, *options, name)
    return name


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("megapixels", lambda: grey("huge.mkv", "9000x5000", "-c:v", "mjpeg", "-frames:v", 1)),
        ("megapixels", lambda: grey("wide.mp4", "640x480", "-vf", "setsar=200:max=1000")),
        ("frames a second", lambda: grey("fast.mp4", "64x48", rate=5000)),
        ("48 hours", lambda: grey("long.mkv", "64x48", "-vf", "setpts=N*100000/TB", "-vsync", "vfr")),
    ],
)
def test_films(cause, make):
    assert_refused(cause, "scan", make(), "--no-verify", "--quiet")


@pytest.mark.parametrize("size", ["2x2", "16x2000", "4000x2"])
def test_a_film_of_an_odd_shape_below_the_limits_is_scanned(size):
    assert stdetect.scan(grey("odd.mkv", size, "-c:v", "ffv1"), verify=False).likely_events["drinking"] == 0


@pytest.mark.parametrize(
    ("name", "unit", "cause"),
    [("hits.csv", "\n", "lines"), ("hits.json", "[],", "values"), ("hits.csv", ",", "a line")],
)
def test_tables(name, unit, cause):
    Path(name).write_text("[" + unit * (150_000_000 // len(unit)))
    assert_refused(cause, "summary", name)
    Path(name).unlink()


def test_a_table_too_large_to_read():
    with Path("hits.csv").open("wb") as file:
        file.truncate(2**30)
    assert_refused("200 MB", "summary", "hits.csv")


def test_a_model_that_unpacks_too_far():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": (2**30,)})
    with (
        zipfile.ZipFile("model.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("header.npy", "w") as member,
    ):
        member.write(header.getvalue())
        for _ in range(600):
            member.write(bytes(2**20))
    assert_refused("512 MB", "scan", "film.mp4", "--model", "model.npz")
