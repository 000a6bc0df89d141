"""The data that the shipped models are built from, as training samples. Used by the scripts beside it."""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from stdetect.detection.primer import Primer
from stdetect.formats.annotations import LabelledVideo, Photo, read_annotations, read_photos
from stdetect.training.extraction import photo_samples, video_samples
from stdetect.training.looks import embedded
from stdetect.training.samples import Samples
from stdetect.verifier.network import Network
from stdetect.video.timing import event_times

ROOT = Path(__file__).resolve().parent.parent
ACTIONS = ("drinking", "smoking")


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder of data sets")
    return parser


def photos(data: Path) -> list[Photo]:
    return [photo for name in ("stanford40", "stills") for photo in read_photos(data / name / "heads.csv")]


def scenes(data: Path, name: str) -> dict[str, list[LabelledVideo]]:
    by_scene = defaultdict(list)
    for video in read_annotations(ROOT / "annotations" / name, data / name):
        by_scene[video.scene].append(video)
    return by_scene


def action_photos(data: Path) -> list[Photo]:
    """A cigarette that only hangs from the lips is no event, so such photos become negatives."""
    with (ROOT / "annotations" / "smoking-photos.csv").open(newline="") as file:
        shows = {data / row["image"]: row["shows"] for row in csv.DictReader(file)}
    relabelled = [replace(photo, action=shows.get(photo.path, photo.action)) for photo in photos(data)]
    return [photo for photo in relabelled if photo.action != "unclear"]


def samples_by_source(data: Path, primer: Primer, network: Network) -> dict[str, Samples]:
    """Samples of the photos, the J-HMDB background, the web clips, and each scene of the film as "film/SCENE"."""
    with (data / "jhmdb" / "clips.csv").open(newline="") as file:
        # Split 1's test clips stay unseen, so that they can still be a benchmark.
        names = [row["video"] for row in csv.DictReader(file) if row["split1"] == "train"]
    footage = {
        "jhmdb": [LabelledVideo(data / "jhmdb" / name, complete=True) for name in names],
        "web": [video for scene in scenes(data, "web").values() for video in scene],
        **{f"film/{scene}": videos for scene, videos in scenes(data, "film").items()},
    }
    sources = {"photos": photo_samples(action_photos(data), primer, seed=0, progress=True)}
    for name, videos in footage.items():
        times = [event_times(video) for video in videos]
        sources[name] = video_samples(videos, times, primer, print, seed=0, progress=True)
    for samples in sources.values():
        samples.looks = embedded(samples.looks, network, seed=0, progress=True)
    return sources
