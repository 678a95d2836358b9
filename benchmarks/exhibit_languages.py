"""Shows every screen of the exhibit in every shipped language, and measures what does not fit.

It looks for text that is cut off, too faint or broken in a word, and for controls that are too
small or out of sight. The sizes are those of `testbed.exhibit.stills.SIZES`.

python -m benchmarks.exhibit_languages [--sizes NAME ...] [--languages CODE ...] [--pictures FOLDER]
"""

import argparse
import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from testbed.browser import QUIET
from testbed.exhibit.freezable import FreezableExhibit
from testbed.exhibit.stills import LANGUAGES, SIZES, show, staged_stills, take_stills


def audit_at(page, size, stills, languages, pictures):
    """Return what is wrong with any still at one size, and photograph each if there is a folder."""
    page.set_viewport_size(SIZES[size])
    faults = []
    for name, still in stills.items():
        for language in languages:
            faults += [f"{size}, {name}, {fault}" for fault in show(page, still, [language])]
            if pictures:
                page.screenshot(path=pictures / f"{size}-{language}-{name}.png")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--pictures", type=Path, help="A folder for a picture of each.")
    options = parser.parse_args()
    logging.disable()
    faults = []
    with (
        tempfile.TemporaryDirectory() as os.environ["HANOI_ROBOT_STATE_DIR"],
        FreezableExhibit(pace=0, disks=5, patient=True) as exhibit,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(reduced_motion="reduce")
        page.goto(exhibit.url)
        stills = take_stills(page, exhibit)
        stills |= staged_stills(stills)
        for size in options.sizes:
            faults += audit_at(page, size, stills, options.languages, options.pictures)
    print(f"{len(stills)} screens, {len(options.languages)} languages, {len(options.sizes)} sizes")
    print(f"{len(faults)} faults", *faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
