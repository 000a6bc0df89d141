"""Split 1 of J-HMDB as annotation files, the measures by clip, and a reviewer simulated from its labels."""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

import datasets
import numpy as np
from sklearn.metrics import average_precision_score

from stdetect.api.evaluate import video_truths
from stdetect.boxes import interpolated, iou
from stdetect.formats.annotations import EVENT_COLUMNS, read_annotations
from stdetect.formats.hits import frames_within
from stdetect.index.timing import frame_times

# What one would type to search for each action.
WORDS = {
    "brush_hair": "brushing hair",
    "catch": "catching a ball",
    "clap": "clapping",
    "climb_stairs": "climbing stairs",
    "golf": "playing golf",
    "jump": "jumping",
    "kick_ball": "kicking a ball",
    "pick": "picking something up",
    "pour": "pouring",
    "pullup": "doing pull ups",
    "push": "pushing something",
    "run": "running",
    "shoot_ball": "shooting a basketball",
    "shoot_bow": "shooting a bow",
    "shoot_gun": "shooting a gun",
    "sit": "sitting down",
    "stand": "standing up",
    "swing_baseball": "swinging a baseball bat",
    "throw": "throwing",
    "walk": "walking",
    "wave": "waving",
}


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


class Split:
    def __init__(self, data):
        self.train, self.test = (
            {str(path): row["action"] for path, row in datasets.jhmdb_clips(data, side).items()}
            for side in ("train", "test")
        )
        self._videos = {str(video.path): video for video in read_annotations(data / "jhmdb" / "boxes.csv")}

    def write_labels(self, clips, folder):
        events = [(clip, event) for clip in clips for event in self._videos[clip].events]
        rows = [[clip, event.action, *box] for clip, event in events for box in event.boxes]
        write_table(folder / "boxes.csv", [["video", "action", "frame", "x0", "y0", "x1", "y1"], *rows])
        return folder

    def draw(self, count, seed):
        """So many training clips of each action."""
        rng = np.random.default_rng(seed)
        by_action = ([clip for clip, its in self.train.items() if its == action] for action in WORDS)
        return [str(clip) for clips in by_action for clip in rng.permutation(clips)[:count]]

    def clip_scores(self, hits, names=None):
        """A row per test clip and a column per action: the best hit's score, or 0. `names` are those of the hits."""
        best = defaultdict(float)
        for hit in hits:
            best[hit.video, hit.action] = max(best[hit.video, hit.action], hit.score)
        return np.array([[best[clip, name] for name in names or WORDS] for clip in self.test])

    def accuracy(self, scores):
        right = np.array(list(WORDS))[scores.argmax(axis=1)] == list(self.test.values())
        return np.mean(right & scores.any(axis=1))

    def retrieval_map(self, scores):
        return average_precision_score(np.equal.outer(list(self.test.values()), list(WORDS)), scores)

    def verdict(self, hit):
        """Whether the hit's keyframe shows the actor of its action, and its row as `stdetect review` writes it."""
        (truth,), times_s = video_truths(self._videos[hit.video]), _frame_times(hit.video)
        frames, keyframe = frames_within(hit.start_s, hit.end_s, times_s), frames_within(hit.keyframe_s, 0, times_s)[0]
        on_actor = iou(np.array(hit.box), interpolated(np.array(truth.boxes), keyframe)) > 0.3
        row = [hit.video, hit.action, frames[0], keyframe, frames[-1], *hit.box]
        return bool(on_actor and hit.action == truth.action), row


_frame_times = cache(lambda video: frame_times(Path(video)))
VERDICT_COLUMNS = [*EVENT_COLUMNS, "body_x0", "body_y0", "body_x1", "body_y1"]
