"""Whatever is done to a file that we parse, it is read, or refused in one line."""

import contextlib
import io
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import stdetect
from stdetect import InputError
from stdetect.formats.annotations import read_annotations, read_photos
from stdetect.formats.clip_lists import read_clip_list
from stdetect.formats.hits import read_hits
from stdetect.models import load_model
from stdetect.recognizers.methods import load_recognizer

STORED = Path(__file__).parent / "stored" / "1"
ROUNDS = 150
ODD = [
    *(b"", b"0", b"-1", b"1e999", b"nan", b"1e308", b"9" * 30, b"9" * 5000, b"0.5", b"true", b"null", b"[]", b"{}"),
    *(b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"<", b"&", b"/", b"..", b"x" * 300, "²映".encode()),
]
SPEECH = ["Where did you leave the boat last night", "Down by the old harbour wall as always", "Then we go at dawn"]
WRITTEN = {
    "boxes.csv": "video,action,frame,x0,y0,x1,y1,event\n"
    + "".join(f"film.mp4,hop,{n},1,2,30,40,a\n" for n in range(3)),
    "heads.csv": "image,action,head_x0,head_y0,head_x1,head_y1,at_mouth\na.jpg,drinking,1,2,30,40,1\n",
    "list.csv": "path,action,actor\nfilm.mp4,waving,01\nstar.npz:header,hop,2\n",
    "script.txt": "INT. BAR - DAY\n\n" + "".join(f"ANN\n(sipping)\n{line}.\n\nShe drinks.\n\n" for line in SPEECH),
    "film.srt": "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n\n" for n, line in enumerate(SPEECH, 1)),
    "labels.pbtxt": 'label { name: "drinking" label_id: 27 }\n',
}


def imported(path, **options):
    return stdetect.convert(path, "out.json", video="film.mp4", box_kind="head", overwrite=True, **options)


def mined(_):
    return stdetect.mine("script.txt", subtitles="film.srt", actions="drinking")


READERS = {
    "events.csv": lambda path: stdetect.summary(annotations=path),
    "videos.csv": lambda _: stdetect.evaluate("hits.csv", annotations="events.csv"),
    "boxes.csv": read_annotations,
    "heads.csv": read_photos,
    "list.csv": read_clip_list,
    "hits.csv": lambda path: stdetect.evaluate(path, annotations="events.csv"),
    "hits.json": read_hits,
    "cvat.xml": imported,
    "elan.eaf": imported,
    "ava.csv": imported,
    "labels.pbtxt": lambda path: imported("ava.csv", ava_labels=path),
    "script.txt": mined,
    "film.srt": mined,
}


def mangled(data, rng):
    pieces = re.findall(rb"[\w.]+|[^\w.]", data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(pieces))
        length = rng.choice([0, 1, 1, 1, 1, 8])
        pieces[at : at + length] = [rng.choice(ODD if rng.random() < 0.8 else pieces)]
    return b"".join(pieces[: rng.randrange(len(pieces))] if rng.random() < 0.1 else pieces)


def assert_read_or_refused(read, path, versions):
    read(path)
    refused = 0
    for data in versions:
        path.write_bytes(data)
        try:
            read(path)
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused


@pytest.mark.parametrize("name", READERS)
def test_text(name, unseen_film):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    shutil.copy(unseen_film, ".")
    for other, text in WRITTEN.items():
        Path(other).write_text(text)
    for other, kind in (("cvat.xml", "cvat"), ("elan.eaf", "elan"), ("ava.csv", "ava")):
        stdetect.convert("hits.json", other, to=kind, top=1)
    data, rng = Path(name).read_bytes(), random.Random(name)
    assert_read_or_refused(READERS[name], Path(name), (mangled(data, rng) for _ in range(ROUNDS)))


def repacked(arrays, rng):
    """With sound checksums, so that the damage reaches our own checks."""
    arrays, name = dict(arrays), rng.choice([*arrays, *["header"] * 3])
    array = arrays[name].copy()
    if name == "header":
        arrays[name] = np.frombuffer(mangled(array.tobytes(), rng), np.uint8)
    elif rng.random() < 0.5:
        with contextlib.suppress(OverflowError, ValueError), np.errstate(all="ignore"):
            array.flat[rng.randrange(array.size)] = rng.choice([-1, 0, 127, 2**30, np.nan, np.inf])
        arrays[name] = array
    else:
        arrays[name] = rng.choice([array.ravel()[:0], array.ravel()[1:], array[None], array.astype("U3"), array.T])
    np.savez(packed := io.BytesIO(), **arrays)
    return packed.getvalue()


@pytest.mark.parametrize("name", ["head-model", "body-model", "csi", "star-hmm", "salient-chamfer", "semantic-words"])
def test_models(name):
    path, rng = Path(shutil.copy(STORED / f"{name}.npz", ".")), random.Random(name)
    with np.load(path) as stored:
        arrays = dict(stored)
    read = load_model if name.endswith("model") else load_recognizer
    assert_read_or_refused(read, path, (repacked(arrays, rng) for _ in range(ROUNDS // 2)))
