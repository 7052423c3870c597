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
    await expect(page.locator(".finding")).to_contain_text(SUMMARY)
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
    await page.get_by_text("Filters", exact=True).click()
    await page.get_by_label("Review").select_option("false_alarm")
    await page.get_by_role("button", name="Apply").click()
    await expect(page.locator(".case")).to_have_count(1)
    assert "review=false_alarm" in page.url


async def click(page, name, role="button", **options):
    async with page.expect_navigation():
        await page.get_by_role(role, name=name).click(**options)


def labels(store, names):
    return [store.audits.get(name).labels.get("cue_sensitivity") for name in names]


async def test_a_days_flags_are_cleared_from_the_overview_through_their_problem(page, save, store):
    save(*(cued(id=name) for name in "edcba"))
    toast, note = page.get_by_role("status").first, page.get_by_label("Note", exact=True)
    await page.goto("/")
    await click(page, "moves the answer", "link")
    await click(page, "Review 5 flags", "link")

    await note.fill("Half a thought")
    await note.blur()
    await press(page, "j")
    await expect(note).to_have_value("")
    await press(page, "k")
    await expect(note).to_have_value("Half a thought")
    await page.route("**/reviews?*", twice, times=1)
    await click(page, "Confirmed")
    await page.mouse.down(click_count=2)  # A slower double click ends on the next case.
    await page.mouse.up(click_count=2)
    await expect(toast).to_contain_text("Labelled “Confirmed”. 4 left to review.")
    assert [one.note for one in store.audits.get("a").reviews] == ["Half a thought"]
    await press(page, "z")
    await expect(note).to_have_value("Half a thought")
    assert "/audits/a?" in page.url and labels(store, "a") == [None]
    await press(page, "f")
    await press(page, "k")  # It has left the queue, and is still the case before.
    await expect(page.locator(".finding")).to_contain_text("False alarm")
    await expect(note).to_have_value("")

    await press(page, "u")
    await click(page, "See all 5 cases", "link")
    for key in "jjxjx":
        await page.keyboard.press(key)
    await expect(page.locator(".bulk")).to_contain_text("2 ticked")
    await press(page, "c")
    await expect(toast).to_contain_text("2 cases labelled “Confirmed”. 2 left to review.")
    await expect(page.locator(".case .summary").nth(2)).to_be_focused()
    await press(page, "u")
    await click(page, "Confirmed")
    await expect(toast).to_contain_text("2 cases labelled “Confirmed”. None left to review.")
    assert labels(store, "abcde") == ["false_alarm", *["confirmed"] * 4]

    await page.get_by_label("Fixed.").check()
    await page.get_by_label("Note on the problem").fill("Prompt 8 drops it.")
    await click(page, "Save")
    assert [(one.status, one.note) for one in store.problems.page()] == [("fixed", "Prompt 8 drops it.")]
    await click(page, "Overview", "link")
    await expect(page.get_by_role("heading", name="No open problem")).to_be_visible()


async def twice(route):
    """A double click, of which the browser shows only the second answer."""
    await route.fetch(max_redirects=0)
    await route.continue_()


async def test_on_a_phone_labels_are_in_reach_and_nothing_is_lost(page, backend, save, store):
    backend.configure(admin_token="secret")
    save(cued(id="a"))
    await page.set_viewport_size({"width": 360, "height": 640})
    await page.goto("/audits/a")
    await page.get_by_label("Admin token").fill("secret")
    await press(page, "Enter")
    await expect(page.get_by_role("button", name="Confirmed")).to_be_in_viewport(ratio=1)

    await page.locator(".served").get_by_text("The exact text").click()
    await page.get_by_text("Keep it", exact=True).click()
    await page.get_by_role("button", name="Put on hold").scroll_into_view_if_needed()
    scrolled = await page.evaluate("scrollY")
    await press(page, "h")
    await expect(page.locator(".served .exact")).to_be_visible()
    assert await page.evaluate("scrollY") == scrolled > 640

    await page.get_by_label("Note", exact=True).fill("Two\nlines")
    await page.context.clear_cookies()
    await click(page, "False alarm")
    for token in ("a typo", "secret"):
        await page.get_by_label("Admin token").fill(token)
        await press(page, "Enter")
    await expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    assert [(one.label, one.note.split()) for one in store.audits.get("a").reviews] == [
        ("false_alarm", ["Two", "lines"])
    ]


async def test_odd_text_breaks_no_layout_in_light_or_dark(page, read, save, store):
    text = "<img src=x onerror=alert(1)> \u202e مرحبا " + "W" * 400 + "e" + "\u0301" * 100
    audit = hostile(text, id="a", route="r" * 200, sampling_probability=0.5)
    turns = [Turn("tool", text * 9, (ToolCall(text, text),))] * 30
    markdown = f"[a](javascript:alert(1)) ![b](/leak)\n\n|{'c|' * 60}\n|{'-|' * 60}\n\n```\n{text}\n```"
    reply = audit.reply.model_copy(update={"text": markdown})
    save(audit.model_copy(update={"messages": (*audit.messages, *turns), "reply": reply}))
    backgrounds = set()
    problem = f"/problems/{store.problems.page()[0].id}"
    for path in (
        "/",
        f"/audits?tag=k&route={audit.route}",
        "/audits/a",
        "/problems",
        problem,
        "/spot-check",
        "report",
    ):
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
