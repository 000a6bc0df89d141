"""Turn decoded frames into the pictures that are analysed: upright, square-pixelled and small."""

import math

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

MOST_PIXELS = 640 * 360  # larger pictures are shrunk to this many
CHROMA_STEP = 4  # pixels to a sample of colour, which only the verifier uses
_PLANAR_8_BIT = {f"yuv{full}{chroma}p" for full in ("", "j") for chroma in (420, 422, 444)}


class Converter:
    """A film's first frame fixes the size for all of it, whatever the stream does later."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        width = max(1, round(first.width * pixel_aspect))
        self._turns = round(first.rotation / 90) % 4
        self.shown_size = (first.height, width) if self._turns % 2 else (width, first.height)
        self.shrink = min(1.0, math.sqrt(MOST_PIXELS / (width * first.height)))  # pixels given out per pixel shown
        self._size = (max(1, round(width * self.shrink)), max(1, round(first.height * self.shrink)))
        self._reformatter = VideoReformatter()
        self._chroma_reformatter = VideoReformatter()

    def grey(self, frame: av.VideoFrame) -> np.ndarray:
        if frame.format.name in _PLANAR_8_BIT:
            # Shrinking the luma plane before widening its range is several times quicker than FFmpeg's conversion.
            pixels = _pixels(frame.planes[0])
            full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
        else:
            pixels, full_range = self._reformatter.reformat(frame, format="gray").to_ndarray(), True
        if frame.interlaced_frame:
            pixels = pixels[::2]
        # Halving first averages all pixels, and is quicker than INTER_AREA.
        while pixels.shape[1] > 2 * self._size[0] and pixels.shape[0] > 1:
            pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
        pixels = cv2.resize(pixels, self._size)
        if not full_range:
            pixels = cv2.addWeighted(pixels, 255 / 219, pixels, 0, -16 * 255 / 219)
        return np.ascontiguousarray(np.rot90(pixels, self._turns))

    def rgb(self, frame: av.VideoFrame) -> np.ndarray:
        pixels = self._reformatter.reformat(frame, *self._size, "rgb24", interpolation="AREA").to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, self._turns))

    def chroma(self, frame: av.VideoFrame) -> np.ndarray:
        """Cr and Cb, coarsely."""
        width, height = (max(side // CHROMA_STEP, 1) for side in self._size)
        if frame.format.name not in _PLANAR_8_BIT:
            frame = self._chroma_reformatter.reformat(frame, width, height, "yuv444p", interpolation="FAST_BILINEAR")
        planes = [cv2.resize(_pixels(frame.planes[index]), (width, height)) for index in (2, 1)]
        return np.rot90(cv2.merge(planes), self._turns)


def _pixels(plane: av.video.plane.VideoPlane) -> np.ndarray:
    return np.asarray(plane).reshape(-1, plane.line_size)[: plane.height, : plane.width]
