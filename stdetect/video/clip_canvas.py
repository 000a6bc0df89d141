"""Make decoded frames into the pictures of a clip: upright, square-pixelled, of one size, and with boxes."""

from collections.abc import Iterable

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from stdetect.formats.annotations import Box
from stdetect.video.clip_film import Film

_BLACK, _YELLOW = (16, 128, 128), (210, 16, 146)  # Y, Cb, Cr


class Canvas:
    """Has one film's size and colour matrix. Other films are fitted into it, with bars."""

    def __init__(self, film: Film) -> None:
        self.size = _even(film.shown_size[0]), _even(film.shown_size[1])
        self.colour = film.colour
        self._shown_size = film.shown_size
        self._reformatter = VideoReformatter()

    def paint(self, frame: av.VideoFrame, film: Film, boxes: Iterable[Box]) -> av.VideoFrame:
        scale = min(ours / its for ours, its in zip(self._shown_size, film.shown_size, strict=True))
        width, height = (_even(round(side * scale)) for side in film.shown_size)
        left, top = (self.size[0] - width) // 4 * 2, (self.size[1] - height) // 4 * 2
        fitted = self._reformatter.reformat(
            frame,
            *((height, width) if film.turns % 2 else (width, height)),
            format="yuv420p",
            src_colorspace=_matrix(film.colour.matrix),
            dst_colorspace=_matrix(self.colour.matrix),
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.MPEG,
            interpolation="BICUBIC",
        )
        corners = np.array(list(boxes), float).reshape(-1, 2, 2) * scale + (left, top)
        corners = corners.clip(0, np.subtract(self.size, 1))
        thickness = 2 * max(1, round(self.size[1] / 400))
        picture = av.VideoFrame(*self.size, "yuv420p")
        for source, target, step, black, yellow in zip(
            fitted.planes, picture.planes, (1, 2, 2), _BLACK, _YELLOW, strict=True
        ):
            pixels = _pixels(target)
            pixels[:] = black
            upright = np.rot90(_pixels(source)[:, : source.width], film.turns)
            pixels[top // step : (top + height) // step, left // step : (left + width) // step] = upright
            for one, other in (corners / step).round().astype(int).tolist():
                cv2.rectangle(pixels, one, other, (yellow,), thickness // step)
        return picture


def _even(side: int) -> int:
    """H.264 stores colour for pairs of pixels."""
    return max(side // 2 * 2, 2)


def _matrix(tag: int) -> Colorspace:
    """BT.601 has two tags, and the scaler knows it by one."""
    return Colorspace(tag) if tag in set(Colorspace) else Colorspace.ITU601


def _pixels(plane: av.video.plane.VideoPlane) -> np.ndarray:
    """With each row's padding, which keeps it contiguous for OpenCV to draw on."""
    return np.asarray(plane).reshape(-1, plane.line_size)[: plane.height]
