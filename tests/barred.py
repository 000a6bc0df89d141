"""Films in which each frame shows its own number, as a row of bright and dark bars."""

from fractions import Fraction

import av
import numpy as np

BITS = 8
SIZE = (128, 72)


def write_numbered(path, times, *, codec="libx264", rate=24, first=0, size=SIZE, prepare=None, **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, {"g": "12", "threads": "1", **options})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if codec == "libx264" and path.suffix not in (".avi", ".h264"):
            stream.codec_context.time_base = Fraction(1, 6000)
        if prepare:
            prepare(stream)
        for number, time in enumerate(times, first):
            bars = np.repeat(100 + 50 * (number >> np.arange(BITS) & 1), size[0] // BITS).astype(np.uint8)
            frame = av.VideoFrame.from_ndarray(np.tile(bars[None, :, None], (size[1], 1, 3)), "rgb24")
            frame.time_base, frame.pts = Fraction(1, 6000), round(time * 6000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def number_in(row):
    """From the grey levels along one line of a frame."""
    levels = np.asarray(row)[((np.arange(BITS) + 0.5) * len(row) / BITS).astype(int)]
    return int((levels > 125) @ (1 << np.arange(BITS)))
