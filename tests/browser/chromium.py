"""Finding a Chromium for the browser tests. Run as a module, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

ADVICE = (
    "No Chromium could be found or installed, and the browser tests need one. Install Chromium or Chrome, "
    "and if it is not on the PATH, set GRANVIZ_CHROMIUM to its program."
)


def find(playwright):
    if chosen := os.environ.get("GRANVIZ_CHROMIUM"):
        return shutil.which(chosen)
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    own = playwright.chromium.executable_path
    return next(on_path, own if Path(own).exists() else None)


def installers():
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield ["sh", "-c", "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium"]
    yield [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]


if __name__ == "__main__":
    with sync_playwright() as playwright:
        for command in [] if os.environ.get("GRANVIZ_CHROMIUM") else installers():
            if not find(playwright):
                subprocess.run(command, check=False)
        sys.exit(0 if find(playwright) else ADVICE)
