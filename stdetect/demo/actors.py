"""Cartoon people at a table, and their gestures. Lengths are in head heights, from the centre of the head."""

from dataclasses import dataclass

import cv2
import numpy as np

HEAD_ASPECT = 0.8
_REST = np.array([0.85, 1.75])
# Where the hand goes, and how far it then swings to and fro.
GESTURES = {
    "drinking": ((0.2, 0.4), 0.0),
    "waving": ((1.15, -0.1), 0.25),
    "scratching": ((0.55, -0.4), 0.06),
    "pointing": ((1.6, 0.9), 0.0),
}
Colour = tuple[int, ...]


@dataclass(frozen=True)
class Gesture:
    name: str
    start_s: float
    rise_s: float
    hold_s: float

    @property
    def end_s(self) -> float:
        return self.start_s + 2 * self.rise_s + self.hold_s

    def hand(self, time_s: float) -> np.ndarray:
        target, swing = GESTURES[self.name]
        raised = np.clip(min(time_s - self.start_s, self.end_s - time_s) / self.rise_s, 0, 1)
        eased = (1 - np.cos(np.pi * raised)) / 2
        return _REST + eased * (np.add(target, (swing * np.sin(11 * time_s), 0)) - _REST)


@dataclass(frozen=True)
class Actor:
    place: np.ndarray
    size: float  # head height in pixels
    side: int  # which hand is used
    skin: Colour
    hair: Colour
    shirt: Colour
    phase: float
    gesture: Gesture

    def head(self, time_s: float) -> np.ndarray:
        sway = np.array([0.06 * np.sin(1.3 * time_s + self.phase), 0.03 * np.sin(2.1 * time_s + self.phase)])
        return self.place + self.size * sway

    def head_box(self, time_s: float) -> np.ndarray:
        half = np.array([HEAD_ASPECT, 1]) * self.size / 2
        return np.concatenate([self.head(time_s) - half, self.head(time_s) + half])

    def draw(self, picture: np.ndarray, time_s: float, pan: float) -> None:
        origin = np.add(self.head(time_s), (pan, 0))

        def at(point: np.ndarray | tuple[float, float]) -> list[int]:
            return np.round(16 * (origin + np.multiply(point, (self.side, 1)) * self.size)).astype(int).tolist()

        def oval(centre: np.ndarray | tuple[float, float], width: float, height: float, colour: Colour) -> None:
            axes = round(8 * width * self.size), round(8 * height * self.size)
            cv2.ellipse(picture, at(centre), axes, 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA, 4)

        oval((0, 2.5), 1.9, 4.0, self.shirt)
        oval((0, -0.06), HEAD_ASPECT, 0.88, self.hair)
        oval((0, 0.09), 0.7, 0.82, self.skin)
        for eye in (-0.15, 0.15):
            oval((eye, -0.03), 0.1, 0.08, (30, 30, 30))
        oval((0, 0.28), 0.24, 0.06 + 0.04 * np.sin(9 * time_s + self.phase), (120, 40, 40))

        hand = self.gesture.hand(time_s)
        elbow = (hand + np.array([1.3, 2.6])) / 2
        sleeve = tuple(value * 2 // 3 for value in self.shirt)
        for start, end in (((0.65, 1.0), elbow), (elbow, hand)):
            cv2.line(picture, at(start), at(end), sleeve, round(0.24 * self.size), cv2.LINE_AA, 4)
        if self.gesture.name == "drinking" or self.phase > np.pi:  # a cup in the hand is not yet a drink
            cv2.rectangle(
                picture, at(hand - (0.34, 0.2)), at(hand + np.array([-0.04, 0.16])), (245,) * 3, -1, cv2.LINE_AA, 4
            )
        oval(hand, 0.3, 0.3, self.skin)


def random_actor(place: np.ndarray, size: float, gesture: str, rng: np.random.Generator) -> Actor:
    def colour(base: Colour, low: float, high: float) -> Colour:
        return tuple(np.clip(np.multiply(base, rng.uniform(low, high, 3)), 0, 255).astype(int).tolist())

    skin = tuple((np.array([240, 190, 160]) * rng.uniform(0.65, 1)).astype(int).tolist())
    timing = Gesture(gesture, rng.uniform(0.4, 1.4), rng.uniform(0.45, 0.7), rng.uniform(0.5, 1.1))
    hair, shirt = colour((60, 40, 30), 0.5, 1.2), colour((130, 130, 130), 0.3, 1.5)
    return Actor(place, size, int(rng.choice([-1, 1])), skin, hair, shirt, rng.uniform(0, 2 * np.pi), timing)
