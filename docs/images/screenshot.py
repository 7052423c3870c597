"""Takes the docs' pictures of a problem and of one of its cases.

    python docs/images/screenshot.py DATA_DIR

Give it the folder that `saidwhy demo` filled. Chromium must be on the PATH.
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
from saidwhy.proxy.store import open_store

WIDTH = 1280
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


async def photograph(backend, problem, folder):
    async with TestServer(make_app(backend)) as server, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = await browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        first = min(problem.examples, key=lambda example: example.created)
        for name, path, last_part in [
            ("problem", f"/problems/{problem.id}", "#what-to-do"),
            ("finding", f"/audits/{first.audit_id}?problem={problem.id}", ".card:has(.served)"),
        ]:
            await page.goto(str(server.make_url(path)))
            part = await page.locator(last_part).bounding_box()
            dock = await page.evaluate("document.querySelector('.dock')?.offsetHeight ?? 0")
            await page.set_viewport_size(
                {"width": WIDTH, "height": int(part["y"] + part["height"] + 15 + dock)}
            )
            await page.screenshot(path=folder / f"{name}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--to", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    settings = Settings(data_dir=arguments.data_dir)
    store = open_store(settings)
    if not (problems := [problem for problem in store.problems.page() if problem.examples]):
        sys.exit("nothing has been flagged here")
    asyncio.run(photograph(SimpleNamespace(store=store, settings=settings), problems[0], arguments.to))


if __name__ == "__main__":
    main()
