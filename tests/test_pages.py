"""The reports and the labelling page, in Chromium."""

import os
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from barred import SIZE, number_in, write_numbered
from playwright.sync_api import expect, sync_playwright

import stdetect
from stdetect import Hit
from stdetect.formats.annotations import read_annotations
from stdetect.review.report import write_scan_report

MARKUP = "<img src=x onerror=alert(1)> <b>&amp; {{ 7 }}"
FILM = f"{MARKUP}.mkv"
BOX = (10, 30, 40, 60)
HITS = [Hit(FILM, "drinking", 0.9 - 0.2 * n, 2 * n + 0.5, 2 * n + 1, 2 * n + 1.5, BOX, str(n)) for n in range(4)]
HEADER = "video,action,first_frame,keyframe,last_frame,head_x0,head_y0,head_x1,head_y1"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails its test on a script's error, a dialog, or a request for anything but the page's own address."""
    problems, requests = [], []
    with browser.new_page(viewport={"width": 1100, "height": 700}) as page:
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        yield page
        assert page.locator("img").count() == 0
    assert problems == []
    assert [url for url in requests if not url.startswith((requests[0], "data:"))] == []


@pytest.fixture
def film():
    return write_numbered(Path(FILM), np.arange(200) / 24)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def visit(page, served):
    page.goto(served.url)
    press(page)


def number_shown(canvas):
    """Read off the pixels, along a line above the boxes."""
    return number_in(
        canvas.evaluate("""(canvas) => {
          const scale = Math.min(canvas.width / 128, canvas.height / 72);
          const [left, top] = [(canvas.width - 128 * scale) / 2, (canvas.height - 72 * scale) / 2];
          const line = canvas.getContext("2d").getImageData(left, top + 5 * scale, 128 * scale, 1).data;
          return [...line].filter((_, n) => n % 4 === 1);
        }""")
    )


def drag(page, x0, y0, x1, y1):
    stage = page.locator("#picture").bounding_box()
    scale = min(stage["width"] / SIZE[0], stage["height"] / SIZE[1])
    centre = np.array([stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2])
    start, end = (centre + (np.array(point) - np.divide(SIZE, 2)) * scale for point in ((x0, y0), (x1, y1)))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
    press(page)


def on_disk():
    """The confirmed and the rejected, as training reads them."""
    videos = read_annotations(Path("annotations"))
    lists = [event for v in videos for event in v.events], [event for v in videos for event in v.rejected]
    return tuple([(e.action, e.first_frame, e.keyframe, e.last_frame, e.box) for e in events] for events in lists)


def test_review_by_keyboard(page, film):
    first, second, third = (("drinking", 48 * n + 12, 48 * n + 24, 48 * n + 35, BOX) for n in range(3))
    with stdetect.review_hits(HITS) as served:
        visit(page, served)
        expect(page.locator("#title")).to_have_text(FILM)
        page.wait_for_function("() => /frame 1\\d$/.test(position.textContent)")  # the loop has come round
        press(page, "y")
        assert on_disk() == ([first], [])
        press(page, "n", "n")
        assert on_disk() == ([first], [second, third])
        press(page, "u", "Shift+K")
        assert on_disk() == ([first], [second])
        assert number_shown(page.locator("#picture")) == 120

        press(page, "ArrowRight", "k", "d", "d", "+", "ArrowDown")
        expect(page.locator("#message")).to_contain_text("has changes")
        page.fill("#action", "Smoking")
        page.fill("#note", f"={MARKUP}</script>")
        press(page, "Enter", "y")
        assert on_disk() == ([first, ("smoking", 108, 121, 131, (11, 29, 43, 61))], [second])

        visit(page, served)
        expect(page.locator("#subject")).to_contain_text("Hit 4")
        press(page, "ArrowUp")
        expect(page.locator("#note")).to_have_value(f"={MARKUP}</script>")
        press(page, "ArrowUp", "y")
        assert on_disk()[1] == [] and second in on_disk()[0]
        page.click("#labels-tab")
        expect(page.locator(".row", has_text="smoking")).to_contain_text(MARKUP)
    assert [(row.action, row.confirmed) for row in stdetect.summary(HITS)] == [("drinking", 2), ("smoking", 1)]


def test_a_hit_without_a_box_needs_one_to_be_confirmed(page, film):
    with stdetect.annotate(film, action="toasting", hits=[replace(hit, box=None) for hit in HITS]) as served:
        visit(page, served)
        press(page, "y")
        expect(page.locator("#message")).to_contain_text("drag a box around the head")
        drag(page, 50, 20, 80, 55)
        press(page, "y", "n")
    assert on_disk() == ([("toasting", 12, 24, 35, (50, 20, 80, 55))], [("toasting", 60, 72, 83, (0, 0, *SIZE))])
    assert read_annotations(Path("annotations"))[0].rejected[0].difficult


def test_what_is_labelled_already_is_not_labelled_twice(page, film):
    Path("annotations").mkdir()
    Path("annotations/events.csv").write_text(theirs := f"{HEADER}\n../{FILM},drinking,10,22,40,11,31,41,59\n")
    with stdetect.review_hits(HITS) as served:
        visit(page, served)
        expect(page.locator("#subject")).to_contain_text("Hit 2")
        press(page, "ArrowUp", "y", "ArrowUp", "n")
        expect(page.locator("#message")).to_contain_text("Another label confirms")
    assert Path("annotations/events.csv").read_text() == theirs


def test_a_verdict_that_was_not_saved_says_so_and_stays(page, film):
    with stdetect.review_hits(HITS) as served:
        visit(page, served)
        press(page, "Shift+K")
        Path("annotations/events.csv").write_text("not, a, table\n")
        press(page, "d", "y")
        expect(page.locator("#message")).to_contain_text("events.csv: the header lacks")
        expect(page.locator("#verdict")).to_have_text("not saved")
        press(page, "Escape")
    press(page, "y")
    expect(page.locator("#message")).to_contain_text("stdetect has stopped")
    expect(page.locator("#subject")).to_contain_text("Hit 1")


def test_the_frame_seen_is_the_frame_stored(page):
    variable = write_numbered(Path("phone.mp4"), np.cumsum(np.random.default_rng(1).choice([0.02, 0.04, 0.2], 90)))
    old = write_numbered(Path("old.avi"), np.arange(90) / 24, codec="mpeg4", bf="2")
    with stdetect.annotate([variable, old], action="waving") as served:
        visit(page, served)
        for number in (0, 1):
            page.select_option("#films", str(number))
            seen = []
            for keys in (["Shift+ArrowRight", "i"], ["ArrowRight"] * 5, ["Shift+ArrowRight", "ArrowLeft", "o"]):
                press(page, *keys)
                seen.append(number_shown(page.locator("#picture")))
                if len(seen) == 2:
                    drag(page, 70, 45, 40, 15)
                    press(page, "t")
                    drag(page, 30, 45, 90, 70)
            press(page, "y")
            assert on_disk()[0][number] == ("waving", *seen, (40, 15, 70, 45)) and seen[1] == seen[0] + 5
        page.click("#complete")
        press(page, "ArrowUp", "Delete")
        assert len(on_disk()[0]) == 1 and ",30,45,90,70" in Path("annotations/removed.csv").read_text()
        press(page, "u")
    assert [(len(video.events), video.complete) for video in read_annotations(served.path)] == [(1, False), (1, True)]


def test_a_long_list_makes_only_the_rows_in_view(page, film):
    with stdetect.review_hits([replace(HITS[n % 4], score=1 - n / 2000) for n in range(2000)]) as served:
        visit(page, served)
        page.locator("#list").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
        expect(page.locator(".row").last).to_contain_text(re.compile(r"0\.00$"))
        page.locator(".row").last.click()
        expect(page.locator("#subject")).to_contain_text("Hit 2000")
        assert page.locator(".row").count() < 30


def test_the_report_stands_alone_and_follows_its_slider(page, film, tmp_path):
    weak = [replace(HITS[0], score=0.05, event=f"weak {n}") for n in range(30)]
    write_scan_report(
        report := tmp_path / "report.html", HITS + weak, [film], ["drinking", "smoking"], cache=False, progress=False
    )
    film.unlink()
    assert tmp_path.name not in report.read_text("utf-8")
    page.goto(report.as_uri())
    expect(page.locator("#title")).to_have_text(FILM)
    expect(page.locator("h2")).to_have_text(["drinking", "smoking"])
    expect(page.locator(".card:visible")).to_have_count(4)

    preview, seen = page.locator(".card canvas").nth(1), set()
    deadline = time.monotonic() + 20
    while len(seen) < 3 and time.monotonic() < deadline:
        seen |= {number_shown(preview)} - {0}  # black until its picture is decoded
    assert len(seen) == 3 and seen <= set(range(60, 84))
    preview.click()
    assert number_shown(preview) == 72
    edge = "(c) => [...c.getContext('2d').getImageData(c.width * 25 / 128, c.height * 30 / 72, 1, 1).data]"
    assert preview.evaluate(edge)[:3] == pytest.approx([255, 197, 61], abs=40)

    page.locator("#least").fill("0.6")
    expect(page.locator(".card:visible")).to_have_count(2)
    page.locator("#least").fill("0")
    page.get_by_text("10 more, without a preview").click()
    expect(page.locator("tr:visible")).to_have_count(11)


def test_a_scan_that_finds_nothing_has_a_report_too(page, film, tmp_path):
    with pytest.raises(stdetect.InputError, match=r"must end in \.html"):
        stdetect.scan(film, report=film)
    report = tmp_path / "report.html"
    stdetect.scan(film, actions="drinking", min_score=1, report=report, verify=False, cache=False)
    page.goto(report.as_uri())
    expect(page.locator(".figures b")).to_have_text(["0", "0", "0"])


def test_the_evaluation_shows_right_hits_false_alarms_and_misses(page, film, tmp_path):
    rows = "".join(f"{FILM},drinking,{n - 9},{n},{n + 9},10,30,40,60\n" for n in (24, 120, 190))
    Path("events.csv").write_text(f"{HEADER}\n{rows}")
    stdetect.evaluate(HITS, annotations=".", report=(report := tmp_path / "report.html"))
    page.emulate_media(reduced_motion="reduce")
    page.goto(report.as_uri())
    expect(page.locator("h3")).to_have_text(["2 right hits", "2 false alarms", "1 miss"])
    expect(page.locator(".legend")).to_contain_text("AP by moment 0.556")
    miss = page.locator(".card:visible", has_text="no hit")
    expect(miss).to_contain_text("0:00:07.92")
    page.locator("#least").fill("0.6")
    expect(page.locator("h3")).to_have_text(["1 right hit", "1 false alarm", "2 misses"])
    expect(page.locator(".figures b")).to_have_text(["0.50", "0.33", "3"])
