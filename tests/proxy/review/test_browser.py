"""The site in Chromium. Starting it is slow, so each test walks a long way."""

import pytest
from playwright.async_api import expect

from saidwhy.detectors.core.conversation import ToolCall, Turn
from support.review import CUE, SUMMARY, chromium, cued, hostile

expect.set_options(timeout=60_000)


@pytest.fixture
async def page(client):
    """It fails the test on a script error, a breach of the policy, or a request to anywhere else."""
    faults, site = [], str(client.make_url("/"))
    async with chromium() as browser:
        page = await browser.new_page(base_url=site, viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
        yield page
    assert faults == []


async def press(page, key):
    async with page.expect_navigation():
        await page.keyboard.press(key)


async def test_from_an_alerts_link_through_login_to_an_empty_queue(page, backend, save, store):
    backend.configure(admin_token="secret")
    save(cued(id="old", route="claims"), cued(id="other"), cued(id="new", route="claims"))
    await page.goto("/audits?route=claims&model=&orgId=1&verdict=flagged&review=unreviewed&since=")
    await page.get_by_label("Admin token").fill("secret")
    await press(page, "Enter")
    await expect(page.locator(".case")).to_have_count(2)
    for key in "jjk":
        await page.keyboard.press(key)
    await press(page, "Enter")
    await expect(page.locator("h1")).to_have_text(SUMMARY)
    await expect(page.locator(".turn mark")).to_have_text(CUE)

    left, right = [await arm.bounding_box() for arm in await page.locator(".arm").all()]
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    await expect(page.locator(".arm > header")).to_contain_text(["never shown to a user"] * 2)
    await expect(page.locator(".served")).not_to_contain_text("Replayed")

    await press(page, "h")
    await page.keyboard.press("n")
    for key in ("c", "f", "Tab", *"On call", "Enter", "Escape"):  # In a field, none of these gives a label.
        await page.keyboard.press(key)
    await press(page, "c")
    assert "/audits/old?" in page.url
    await press(page, "f")
    await expect(page.get_by_text("No flag is waiting for review")).to_be_visible()
    reviews = [store.audits.get(name).reviews for name in ("new", "old", "other")]
    assert [[(one.label, one.note, one.reviewer) for one in own] for own in reviews] == [
        [("confirmed", "cf", "On call")],
        [("false_alarm", "", "On call")],
        [],
    ]
    assert store.audits.get("new").hold

    await page.goto("/audits")
    await page.get_by_text("Filters").click()
    await page.get_by_label("Review").select_option("false_alarm")
    await page.get_by_role("button", name="Apply").click()
    await expect(page.locator(".case")).to_have_count(1)
    assert "review=false_alarm" in page.url


async def test_odd_text_breaks_no_layout_in_light_or_dark(page, read, save):
    text = "<img src=x onerror=alert(1)> \u202e مرحبا " + "W" * 400 + "e" + "\u0301" * 100
    audit = hostile(text, id="a", route="r" * 200, sampling_probability=0.5)
    turns = [Turn("tool", text * 9, (ToolCall(text, text),))] * 30
    save(audit.model_copy(update={"messages": (*audit.messages, *turns)}))
    backgrounds = set()
    for path in ("/", f"/audits?tag=k&route={audit.route}", "/audits/a", "/spot-check", "report"):
        if path == "report":
            await page.goto("about:blank")
            await page.set_content(await read("/api/report"))
        else:
            await page.goto(path)
        await page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for width, scheme in ((1280, "light"), (360, "dark")):
            await page.set_viewport_size({"width": width, "height": 800})
            await page.emulate_media(color_scheme=scheme)
            assert await page.evaluate("document.documentElement.scrollWidth") <= width, path
            backgrounds.add((scheme, await page.evaluate("getComputedStyle(document.body).backgroundColor")))
    assert len(backgrounds) == len({colour for _, colour in backgrounds}) == 2
