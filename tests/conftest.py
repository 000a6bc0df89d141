import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest
from hypothesis import settings

import stdetect
from stdetect.bodies.primer import People, PersonPrimer
from stdetect.demo.film import draw_film
from stdetect.models import load_model
from stdetect.training import looks, mining
from stdetect.verifier.network import Network
from stdetect.verifier.weights import Weights
from stdetect.video.reader import fingerprint

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

STORED_MODEL = Path(__file__).parent / "stored" / "1" / "head-model.npz"
SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees or touches the models, index and annotations of whoever runs it."""
    monkeypatch.setenv("STDETECT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def few_background_crops():
    """Each costs a run of the verifier, and a drawn film's are much alike."""
    with mock.patch.object(looks, "_MOST_BACKGROUND", 16):
        yield


@pytest.fixture
def few_rounds(monkeypatch):
    boost = mining.boost
    monkeypatch.setattr(mining, "boost", lambda *a, **k: boost(*a[:3], replace(a[3], rounds=20), *a[4:], **k))


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the data sets and tools in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def training_film(tmp_path_factory):
    return draw_film(tmp_path_factory.mktemp("training"), shots=10, seed=11)


@pytest.fixture(scope="session")
def unseen_film(tmp_path_factory):
    return draw_film(tmp_path_factory.mktemp("unseen"), shots=5, seed=12)


@pytest.fixture(scope="session")
def drawn_model(training_film, tmp_path_factory):
    """As training on that film gives it, without the verifier."""
    path = tmp_path_factory.mktemp("model") / "drinking.npz"
    replace(load_model(STORED_MODEL), head=None, trained_on=(fingerprint(training_film),)).save(path)
    return path


@pytest.fixture(scope="session")
def unseen_hits(unseen_film, drawn_model):
    return stdetect.scan(unseen_film, models=drawn_model, verify=False, cache=False).hits


@pytest.fixture(scope="session")
def network():
    try:
        return Network(Weights())
    except stdetect.InputError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"needs the verifier's weights: {error}")


@pytest.fixture(scope="session")
def verified_model(network, tmp_path_factory):
    return Path(shutil.copy(STORED_MODEL, tmp_path_factory.mktemp("verified") / "drinking.npz"))


@pytest.fixture
def command():
    def run(*arguments):
        call = [sys.executable, "-m", "stdetect", *map(os.fspath, arguments)]
        return subprocess.run(call, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def bright_is_a_person(monkeypatch):
    def find(_, frame):
        x, y, width, height = cv2.boundingRect((frame.pixels > 165).astype(np.uint8))
        return People(np.array([[x, y, x + width, y + height]], float), np.ones(1))

    monkeypatch.setattr(PersonPrimer, "__init__", lambda *_: None)
    monkeypatch.setattr(PersonPrimer, "find", find)
