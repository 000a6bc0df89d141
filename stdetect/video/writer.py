"""Write pictures as a film."""

from collections.abc import Iterable
from typing import BinaryIO

import av
import numpy as np


def write_video(file: BinaryIO, pictures: Iterable[np.ndarray], size: tuple[int, int], fps: int) -> None:
    """Encode RGB pictures as H.264 in MP4."""
    with av.open(file, "w", format="mp4") as container:
        # One thread, as the encoder's output otherwise depends on the number of cores.
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "20", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuv420p"
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode(None))
