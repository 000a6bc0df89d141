"""Films in which each frame shows its number and the sound tells its time, and FFmpeg's own reading of them."""

import json
import shutil
import subprocess

import numpy as np
import pytest

WIDTH, HEIGHT, BITS = 160, 96, 10
SAMPLE_RATE = 48_000


def ffmpeg(*arguments, data=None, program="ffmpeg"):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    run = subprocess.run([program, "-v", "error", *map(str, arguments)], input=data, capture_output=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout


def probe(path, *sections):
    return json.loads(ffmpeg("-of", "json", *(f"-show_{name}" for name in sections), path, program="ffprobe"))


def noise(seconds):
    """Low enough to survive any codec."""
    knots = np.random.default_rng(0).uniform(-0.5, 0.5, round(seconds * 2000))
    return np.interp(np.arange(round(seconds * SAMPLE_RATE)) / 24, np.arange(len(knots)), knots).astype(np.float32)


def write_numbered(path, count, rate="24", *options, sound=True):
    """The top half of a frame has its number in stripes, and the bottom half is a dark red."""
    pictures = np.empty((count, HEIGHT, WIDTH, 3), np.uint8)
    pictures[:] = 120, 40, 40
    stripes = (np.arange(count)[:, None] >> np.arange(WIDTH) * BITS // WIDTH) & 1
    pictures[:, : HEIGHT // 2] = 255 * stripes[:, None, :, None]
    inputs = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", rate, "-i", "-"]
    if sound:
        noise(20).tofile(raw := path.with_name("noise.f32"))
        inputs += ["-f", "f32le", "-ar", SAMPLE_RATE, "-i", raw, "-shortest"]
    ffmpeg(*inputs, "-pix_fmt", "yuv420p", "-g", 24, "-threads", 1, *options, path, data=pictures.tobytes())
    return path


def pictures_of(path, size=(WIDTH, HEIGHT)):
    data = ffmpeg("-i", path, "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(data, np.uint8).reshape(-1, size[1], size[0], 3)


def numbers_of(pictures):
    stripes = pictures[:, HEIGHT // 4, WIDTH // BITS // 2 :: WIDTH // BITS, 1] > 128
    return (stripes @ (1 << np.arange(BITS))).tolist()


def sound_of(path):
    return np.frombuffer(ffmpeg("-i", path, "-ac", 1, "-f", "f32le", "-"), np.float32)


def time_of(sound):
    """Where in the noise this comes from."""
    whole = noise(20)
    match = np.fft.irfft(np.fft.rfft(whole) * np.fft.rfft(sound, len(whole)).conj())
    return match.argmax() / SAMPLE_RATE
