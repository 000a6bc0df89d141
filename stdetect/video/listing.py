"""A film's packets as a list: what frame numbers mean, and where decoding can start."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import av
import numpy as np

CLOCK_RESET_S = 2.0  # timestamps that fall by more have started again, as in files joined end to end


@dataclass(frozen=True)
class Listing:
    """Packets are known by their place in the file. NaN stands for what the file does not say."""

    stamps: np.ndarray  # of each packet, in ticks
    hidden: np.ndarray  # the places of those that an edit list hides
    keyframes: np.ndarray  # rows of place, byte position, size, and the stamp to seek to
    tick_s: float
    fps: float
    has_pts: bool  # else the stamps are those of decoding

    @cached_property
    def times(self) -> np.ndarray:
        """When each frame is shown, and last when the film ends."""
        steps = np.nan_to_num(np.diff(np.delete(self.stamps, self.hidden)) * self.tick_s, nan=1 / self.fps)
        runs, end_s = [], 0.0
        for run in np.split(np.cumsum(np.append(0, steps)), np.flatnonzero(steps < -CLOCK_RESET_S) + 1):
            runs.append(np.sort(run) - run.min() + end_s)  # packets come in decoding order
            end_s = runs[-1][-1] + 1 / self.fps
        return np.append(np.concatenate(runs), end_s)

    @property
    def clock_restarts(self) -> bool:
        return bool((np.diff(self.stamps[~np.isnan(self.stamps)]) * self.tick_s < -CLOCK_RESET_S).any())

    @property
    def can_skip(self) -> bool:
        """Whether a time names one place in the file, and one that can be found without decoding."""
        return self.tells_order and not self.clock_restarts

    @property
    def tells_order(self) -> bool:
        """Whether the stamps give the order of showing."""
        return self.has_pts and not np.isnan(self.stamps).any()

    @property
    def shown_keyframes(self) -> np.ndarray:
        return self.keyframes[~np.isin(self.keyframes[:, 0], self.hidden)]

    def ranks(self) -> np.ndarray:
        """Each packet's, in the order of showing where that is known, and else in the file. -1 if hidden."""
        shown = np.delete(np.arange(len(self.stamps)), self.hidden)
        if self.tells_order:
            keys = self.shown_keyframes[:, 0].astype(int)
            restarts = keys[1:][np.diff(self.stamps[keys]) <= 0]
            shown = shown[np.lexsort((self.stamps[shown], restarts.searchsorted(shown, "right")))]
        ranks = np.full(len(self.stamps), -1)
        ranks[shown] = np.arange(len(shown))
        return ranks

    def place_of(self, keyframe: av.Packet) -> int | None:
        """None for a packet that is not one of the listed keyframes."""
        places, positions, sizes, _ = self.keyframes.T
        for place in places[(positions == _position(keyframe)) & (sizes == keyframe.size)].astype(int).tolist():
            if not self.has_pts or np.array_equal(self.stamps[place], _number(keyframe.pts), equal_nan=True):
                return place
        return None


class Lister:
    """Is shown a film's packets, all of them and in order."""

    def __init__(self, tick_s: float, fps: float, has_pts: bool) -> None:
        self._tick_s, self._fps, self._has_pts = tick_s, fps, has_pts
        self._stamps, self._hidden, self._keyframes = array("d"), array("q"), array("d")

    def note(self, packet: av.Packet) -> None:
        if packet.is_discard:
            self._hidden.append(len(self._stamps))
        if packet.is_keyframe:
            seek_to = _number(packet.pts if packet.dts is None else packet.dts)
            self._keyframes.extend((len(self._stamps), _position(packet), packet.size, seek_to))
        self._stamps.append(_number(packet.pts if self._has_pts else packet.dts))

    def listing(self) -> Listing | None:
        """None if there was no frame."""
        if len(self._stamps) == len(self._hidden):
            return None
        arrays = np.array(self._stamps), np.array(self._hidden), np.array(self._keyframes).reshape(-1, 4)
        return Listing(*arrays, self._tick_s, self._fps, self._has_pts)


def _number(stamp: int | None) -> float:
    return np.nan if stamp is None else stamp


def _position(packet: av.Packet) -> int:
    return -1 if packet.pos is None else packet.pos
