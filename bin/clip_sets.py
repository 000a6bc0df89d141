"""The data sets of the whole-clip recognisers, as lists for `stdetect classify`. Used by measure-recognizers."""

import csv
from pathlib import Path

import cv2
import numpy as np

import stdetect
from stdetect.formats.files import atomic_write
from stdetect.video.reader import Video
from stdetect.video.writer import write_video

MSR_SUBSETS = {
    "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
    "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
    "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
}


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_list(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("path", "action", "actor"), *rows])
    return path


def weizmann(data, actions=None):
    rows = [row for row in table(data / "weizmann/clips.csv") if actions is None or row["action"] in actions]
    return [(f"{data / 'weizmann/masks.npz'}:{row['sequence']}", row["action"], row["actor"]) for row in rows]


def weizmann_drawn(data, work):
    """As H.264 video of a figure in two tones, before a textured wall of the clip's own, with sensor noise."""
    rows = []
    with np.load(data / "weizmann/masks.npz") as masks:
        for seed, row in enumerate(table(data / "weizmann/clips.csv")):
            path = work / f"{row['sequence']}.mp4"
            if not path.exists():
                _write(path, _drawn(masks[row["sequence"]], np.random.default_rng(seed)), 25)
            rows.append((path, row["action"], row["actor"]))
    return rows


def _drawn(masks, random):
    size = masks.shape[1:]
    layers = [cv2.GaussianBlur(random.normal(size=size), None, blur) for blur in (1.5, 6)]
    wall = 150 + sum(16 * layer / layer.std() for layer in layers)
    rows = np.arange(size[0])[:, None]
    for mask in masks:
        waist = np.nonzero(mask)[0].mean() if mask.any() else 0
        picture = np.where(mask, np.where(rows < waist, 75, 40), wall) + random.normal(0, 5, size)
        yield cv2.cvtColor(picture.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def florence(data, work):
    rows = []
    for row in table(data / "florence/clips.csv"):
        path = work / Path(row["video"]).name
        if not path.exists():
            with Video(data / "florence" / row["video"]) as video:
                _write(path, [_without_dots(picture) for picture, _ in video.pictures(colour=True)], 20)
        rows.append((path, row["action"], row["actor"]))
    return rows


def _without_dots(picture):
    """The skeleton is burnt in as pure yellow or pure red dots, whose colour bleeds a few pixels."""
    red, green, blue = cv2.split(picture)
    is_yellow = cv2.subtract(cv2.min(red, green), blue) > 140
    is_red = cv2.subtract(red, cv2.max(green, blue)) > 145
    dots = cv2.dilate((is_yellow | is_red).view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    return cv2.inpaint(picture, dots, 2, cv2.INPAINT_TELEA)


def florence_poses(data, work):
    rows = []
    for video, action, actor in florence(data, work):
        if not (path := video.with_suffix(".npy")).exists():
            stdetect.pose(video, output=path)
        rows.append((path, action, actor))
    return rows


def msr(data, kind, subset=None):
    """The training rows and the test rows, of "depth" or of "skeletons"."""
    folder, halves = data / "msraction3d", ([], [])
    for row in table(folder / "clips.csv"):
        name = row["sequence"]
        path = f"{folder}/depth/{name}.npz:depth" if kind == "depth" else f"{folder}/skeletons.npz:{name}"
        lacks_depth = kind == "depth" and name == "a04_s09_e01"
        if (
            row["in_557_list"] == "1"
            and not lacks_depth
            and (not subset or int(row["action_id"]) in MSR_SUBSETS[subset])
        ):
            halves[int(row["subject"]) % 2 == 0].append((path, row["action"], row["subject"]))
    return halves


def _write(path, pictures, fps):
    pictures = list(pictures)
    with atomic_write(path) as file:
        write_video(file, pictures, pictures[0].shape[1::-1], fps)
