import json
import queue
import subprocess
import sys
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from asking import ask
from barred import write_numbered

import stdetect
from stdetect import Hit, InputError
from stdetect.formats.hits import write_hits

HIT = Hit("film.mp4", "drinking", 0.9, 0.1, 0.2, 0.5, (5, 5, 40, 50))
LABEL = {"action": "drinking", "first_frame": 1, "keyframe": 2, "last_frame": 3}
LABEL |= {"head_x0": 5, "head_y0": 5, "head_x1": 40, "head_y1": 50}


@pytest.fixture
def film():
    return write_numbered(Path("film.mp4"), np.arange(24) / 24)


@pytest.fixture
def url(film):
    with stdetect.review_hits([HIT]) as page:
        yield page.url


def test_it_listens_on_loopback_with_a_new_token_each_run(url):
    with stdetect.review_hits([HIT]) as other:
        assert other._server.socket.getsockname()[0] == "127.0.0.1"
        assert urlsplit(other.url).path != urlsplit(url).path and len(urlsplit(url).path) > 32
    assert ask(url).status == 200
    assert ask(url).headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_nothing_is_served_or_saved_without_the_token(url):
    root = f"http://{urlsplit(url).netloc}"
    for address in (f"{root}/", f"{root}/films/0", f"{url[:-2]}/", f"{root}/%C3%A9/", f"{root}/x/films/0/frames?n=0"):
        assert (response := ask(address)).status == 403
        assert urlsplit(url).path.encode() not in response.body
    assert ask(f"{root}/wrong/films/0/confirmed", LABEL).status == 403
    assert not Path("annotations/events.csv").exists()


def test_other_hosts_and_origins_are_refused(url):
    assert ask(url, Host="films.invalid").status == 400
    assert ask(url, Host="localhost:9000").status == 200  # through a tunnel
    assert ask(url, Origin="http://films.invalid").status == 403
    for origin in ("http://films.invalid", "http://127.0.0.1", "null", None):
        assert ask(f"{url}films/0/confirmed", LABEL, Origin=origin).status == 403
    assert not Path("annotations/events.csv").exists()
    assert ask(f"{url}films/0/confirmed", LABEL).status == 200


def test_only_frames_of_the_given_films_are_served(url):
    assert ask(f"{url}films/0/frames?n=23").body[4:6] == b"\xff\xd8"
    for address in ("films/1", "films/-1", "films/1/frames?n=0", "film.mp4", "../film.mp4", "static/shared.js"):
        assert ask(url + address).status == 404
    for query in ("", "n=24", "n=-1", "n=x", "n=3&n=2", "&".join(["n=1"] * 65)):
        assert ask(f"{url}films/0/frames?{query}").status == 400
    assert ask(f"{url}films/0/confirmed", LABEL | {"note": "x" * 70_000}).status == 413


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"action": "=1+1"}, "cannot name an action"),
        ({"last_frame": 24}, "the video ends at 23"),
        ({"keyframe": 9}, "not in that order"),
        ({"head_x0": 500, "head_x1": 600}, "outside the picture"),
        ({"hit": 1}, "not in this film"),
        ({"replaces": "0123"}, "changed by another"),
    ],
)
def test_a_label_that_training_would_refuse_is_not_saved(url, change, message):
    assert message in json.loads(ask(f"{url}films/0/confirmed", LABEL | change).body)["error"]
    assert not Path("annotations/events.csv").exists()


def test_two_tabs_cannot_give_one_hit_two_verdicts(url):
    assert ask(f"{url}films/0/confirmed", LABEL | {"hit": 0}).status == 200
    assert b"another page" in ask(f"{url}films/0/rejected", LABEL | {"hit": 0}).body


def test_the_address_given_to_the_browser_works_once(film, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with stdetect.annotate(film) as page:
        page.open_browser()
        address = opened.get(timeout=10)
        assert ask(address).headers["Location"] == urlsplit(page.url).path != urlsplit(address).path
        assert ask(address).status == 403


def test_bad_input_is_refused_before_serving(url):
    Path("notes.mp4").write_text("no film")
    with pytest.raises(InputError, match=r"notes\.mp4: not a video"):
        stdetect.annotate(["film.mp4", "notes.mp4"])
    with pytest.raises(InputError, match="no hit with that action"):
        stdetect.review_hits([HIT], actions="smoking")
    with pytest.raises(InputError, match=r"no hit in notes\.mp4"):
        stdetect.annotate("notes.mp4", hits=[HIT])
    with pytest.raises(InputError, match=r"port \d+ cannot be used"):
        stdetect.review_hits([HIT], port=urlsplit(url).port)


def test_the_command_serves_until_finish(film):
    write_hits([HIT], Path("hits.csv"))
    call = [sys.executable, "-m", "stdetect", "review", "hits.csv", "--no-browser"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            ask(f"{url}films/0/confirmed", LABEL)
            ask(f"{url}finish", {})
            notes = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 0 and "1 confirmed and 0 rejected" in notes
    assert urlsplit(url).path not in notes
