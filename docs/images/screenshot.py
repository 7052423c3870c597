"""Takes the README's picture of a finding.

    python docs/images/screenshot.py DATA_DIR [AUDIT_ID]

Without an id it takes the newest flag from `cue_sensitivity`. Chromium must be on the PATH.
"""

import argparse
import asyncio
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright

from saidwhy.proxy.config import Settings
from saidwhy.proxy.review import make_app
from saidwhy.proxy.store import Query, open_store

WIDTH, TALLEST = 1280, 1500
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


async def photograph(backend, audit_id, target):
    async with TestServer(make_app(backend)) as server, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = await browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        await page.goto(str(server.make_url(f"/audits/{audit_id}")))
        # Down to the end of the second replay, where the two arms have shown how they differ.
        second = await page.locator(".arm .replay").nth(1).bounding_box()
        height = min(TALLEST, second["y"] + second["height"])
        await page.screenshot(
            path=target, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height}
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("audit_id", nargs="?")
    parser.add_argument("--to", type=Path, default=Path(__file__).with_name("finding.png"))
    arguments = parser.parse_args()
    settings = Settings(data_dir=arguments.data_dir)
    store = open_store(settings)
    flags = store.audits.page(Query(detector="cue_sensitivity", verdict="flagged", limit=1)).items
    if not (arguments.audit_id or flags):
        sys.exit("cue_sensitivity has flagged nothing here; name an audit")
    backend = SimpleNamespace(store=store, settings=settings)
    asyncio.run(photograph(backend, arguments.audit_id or flags[0].id, arguments.to))
    print(arguments.to)


if __name__ == "__main__":
    main()
