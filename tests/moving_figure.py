"""Films of a bright figure that hops, strides, sways or stands."""

import cv2
import numpy as np

from stdetect.video.writer import write_video

FPS, FRAMES, SIZE = 24, 36, (256, 160)
MOVES = {
    "hop": lambda t, side: (0, -30 * abs(np.sin(2 * np.pi * t))),
    "stride": lambda t, side: (side * 110 * (t - 0.5), 0),
    "sway": lambda t, side: (14 * np.sin(6 * np.pi * t), 0),
    "stand": lambda t, side: (0, 0),
}


def draw(path, moves, seed):
    """One move after another, each a shot. Returns rows of boxes.csv."""
    rng, pictures, rows = np.random.default_rng(seed), [], []
    for move in moves:
        wall = cv2.resize(rng.integers(10, 130, (10, 16), np.uint8), SIZE)
        figure = cv2.resize(rng.integers(190, 255, (14, 6), np.uint8), (36, 84))
        place, side = rng.integers((90, 45), (130, 70)), rng.choice([-1, 1])
        for t in np.linspace(0, 1, FRAMES):
            x, y = (place + np.array(MOVES[move](t, side))).round().astype(int).tolist()
            pictures.append(np.dstack([wall] * 3))
            pictures[-1][y : y + 84, x : x + 36] = figure[..., None]
            rows.append([path.name, move, len(rows), x, y, x + 36, y + 84, len(rows) // FRAMES])
    with path.open("wb") as file:
        write_video(file, pictures, SIZE, FPS)
    return rows
