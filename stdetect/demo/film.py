"""Draw a film, shot by shot, and write it with its labels."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from stdetect.demo.actors import GESTURES, Actor, random_actor
from stdetect.formats.files import atomic_write, make_folder
from stdetect.video.writer import write_video

WIDTH, HEIGHT, FPS = 480, 270, 24
SHOT_FRAMES = 4 * FPS + 6
_PAN_ROOM = 24


def draw_film(folder: Path, *, shots: int, seed: int) -> Path:
    """Write film.mp4, events.csv and videos.csv. Three shots in four have a drink; all have other gestures."""
    rng = np.random.default_rng(seed)
    casts = [_cast(rng, drinks=shot % 4 != 2) for shot in range(shots)]
    pans = rng.choice([0, 0, -5, 5], shots)  # pixels a second
    rows = ["video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"]
    for shot, (cast, pan) in enumerate(zip(casts, pans, strict=True)):
        for actor in (actor for actor in cast if actor.gesture.name == "drinking"):
            sip = actor.gesture
            keyframe_s = sip.start_s + sip.rise_s
            frames = [shot * SHOT_FRAMES + round(time_s * FPS) for time_s in (sip.start_s, keyframe_s, sip.end_s)]
            box = actor.head_box(keyframe_s) + np.array([1, 0, 1, 0]) * pan * keyframe_s
            rows.append(",".join(map(str, ["film.mp4", "drinking", *frames, *box.round().astype(int)])))

    make_folder(folder)
    pictures = (picture for cast, pan in zip(casts, pans, strict=True) for picture in _shot(cast, pan, rng))
    with atomic_write(folder / "film.mp4") as file:
        write_video(file, pictures, (WIDTH, HEIGHT), FPS)
    for name, lines in (("events.csv", rows), ("videos.csv", ["video,fps,complete", f"film.mp4,{FPS},1"])):
        with atomic_write(folder / name) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
    return folder / "film.mp4"


def _cast(rng: np.random.Generator, *, drinks: bool) -> list[Actor]:
    gestures = rng.choice(list(GESTURES)[1:], 2).tolist()
    if drinks:
        gestures[rng.integers(2)] = "drinking"
    size = rng.uniform(45, 75)
    places = np.array([(0.27 * WIDTH, 0.32 * HEIGHT), (0.73 * WIDTH, 0.32 * HEIGHT)]) + rng.uniform(-22, 22, (2, 2))
    return [random_actor(place, size, gesture, rng) for place, gesture in zip(places, gestures, strict=True)]


def _shot(cast: list[Actor], pan: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
    size = (WIDTH + 2 * _PAN_ROOM, HEIGHT)
    shades = rng.integers(-18, 18, (30, 56, 1)) + rng.integers(70, 200, 3)
    wall = cv2.resize(shades.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    for _ in range(9):  # pictures and plates on the wall
        corner, extent, colour = rng.integers(0, size), rng.integers(15, 70, 2), rng.integers(20, 240, 3).tolist()
        if rng.random() < 0.6:
            cv2.rectangle(wall, corner.tolist(), (corner + extent).tolist(), colour, cv2.FILLED)
        else:
            cv2.circle(wall, corner.tolist(), int(extent[0]) // 2, colour, cv2.FILLED, cv2.LINE_AA)
    for frame in range(SHOT_FRAMES):
        shift = pan * frame / FPS
        picture = cv2.warpAffine(wall, np.array([[1, 0, shift - _PAN_ROOM], [0, 1, 0]]), (WIDTH, HEIGHT))
        for actor in cast:
            actor.draw(picture, frame / FPS, shift)
        picture[int(0.9 * HEIGHT) :] = (110, 75, 50)  # the table
        yield picture
