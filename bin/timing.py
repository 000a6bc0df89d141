"""Time whole processes. Linux and macOS."""

import os
import platform
import statistics
import subprocess
import sys

STDETECT = [sys.executable, "-m", "stdetect"]
_DECODE = """
import av, sys, time
began = time.perf_counter()
with av.open(sys.argv[1]) as container:
    stream = container.streams.video[0]
    stream.codec_context.thread_type = "AUTO"
    for frame in container.decode(stream):
        pass
print(time.perf_counter() - began)
"""
# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
sys.exit(bool(status))
"""


def machine():
    return f"{platform.platform(terse=True)}, {os.cpu_count()} cores, Python {platform.python_version()}"


def output_of(call):
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def run(call):
    """Seconds and peak megabytes of one process."""
    return run_and_listen(call)[:2]


def run_and_listen(call, may_fail=False):
    """Those, and all that it printed."""
    done = subprocess.run([sys.executable, "-c", _MEASURE, *call], capture_output=True, text=True, check=False)
    if done.returncode and not may_fail:
        sys.exit(done.stderr)
    return *map(float, done.stdout.split()), done.stderr


def decoding_s(film):
    """A plain loop over PyAV's frames, start-up left out."""
    return float(output_of([sys.executable, "-c", _DECODE, film]))


def spread(values, unit=""):
    return f"{statistics.median(values):.3g}{unit} ({min(values):.3g} to {max(values):.3g})"
