"""The data that the shipped models are built from, as training samples. Used by the scripts beside it."""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from stdetect.bodies.primer import PersonPrimer
from stdetect.detection.primer import Primer
from stdetect.formats.annotations import LabelledVideo, Photo, read_annotations, read_photos
from stdetect.index.timing import event_times
from stdetect.training.extraction import photo_samples, video_samples
from stdetect.training.looks import embedded
from stdetect.training.moments import with_vectors
from stdetect.training.samples import Moment, Samples
from stdetect.verifier.network import Network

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


def jhmdb_clips(data: Path, side: str) -> dict[Path, dict[str, str]]:
    """The rows of split 1's "train" or "test" clips, by path."""
    with (data / "jhmdb" / "clips.csv").open(newline="") as file:
        return {data / "jhmdb" / row["video"]: row for row in csv.DictReader(file) if row["split1"] == side}


def _jhmdb_background(data: Path) -> list[LabelledVideo]:
    # Split 1's test clips stay unseen, so that they can still be a benchmark.
    return [LabelledVideo(path, complete=True) for path in jhmdb_clips(data, "train")]


def body_background(data: Path, network: Network) -> list[Moment]:
    """People in sport, in web clips and in film, with no word of what they do."""
    talking = [video for name in ("web", "film") for scene in scenes(data, name).values() for video in scene]
    moments = []
    for videos, most in ((_jhmdb_background(data), 5000), ([replace(v, events=[]) for v in talking], 300)):
        how = videos, [[]] * len(videos), None, print, PersonPrimer(network.weights)
        moments += video_samples(*how, most_moments=most, seed=0, progress=True).moments
    return with_vectors(moments, network, progress=True)


def samples_by_source(data: Path, primer: Primer, network: Network | None) -> dict[str, Samples]:
    """Samples of the photos, the J-HMDB background, the web clips, and each scene of the film as "film/SCENE"."""
    footage = {
        "jhmdb": _jhmdb_background(data),
        "web": [video for scene in scenes(data, "web").values() for video in scene],
        **{f"film/{scene}": videos for scene, videos in scenes(data, "film").items()},
    }
    sources = {"photos": photo_samples(action_photos(data), primer, seed=0, progress=True)}
    for name, videos in footage.items():
        times = [event_times(video) for video in videos]
        sources[name] = video_samples(videos, times, primer, print, seed=0, progress=True)
    for samples in sources.values() if network else ():
        samples.looks = embedded(samples.looks, network, seed=0, progress=True)
    return sources
