"""A page in the Chromium that is on PATH."""

import shutil
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def new_page(width=1280, height=760):
    if not (program := shutil.which("chromium")):
        sys.exit("this needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser.new_page(viewport={"width": width, "height": height})


def press(page, key):
    """Press a key on the labelling page, and wait for its effect."""
    page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")
