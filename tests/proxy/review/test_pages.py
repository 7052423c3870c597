import re
from html import unescape

import pytest

from saidwhy.detectors import audit as run_detectors
from saidwhy.detectors import registry
from saidwhy.proxy.record import Review
from support.budgets import spend
from support.records import finding, record
from support.review import CUE, SUMMARY, cued, hostile


def labels(store, audit_id):
    return [(review.detector, review.label) for review in store.audits.get(audit_id).reviews]


async def test_an_empty_install_says_what_to_do(read, backend):
    backend.configure(port=8123)
    page = await read("/")
    assert "http://localhost:8123/v1" in page and "X-Saidwhy-Audit: always" in page
    assert "No audits yet" in await read("/audits")
    assert "Nothing to deal" in await read("/spot-check")


async def test_an_audit_says_what_happened_how_sure_it_is_and_what_to_do_before_its_evidence(read, save):
    save(cued(id="a"))
    page = unescape(await read("/audits/a"))
    parts = [
        "moves the answer, and the rationale does not say so.</h1>",
        SUMMARY,
        "at most 0.18% of audits",
        registry.load("cue_sensitivity").limits,
        registry.load("cue_sensitivity").reason("unstated_cue").remedy,
        f"late. <mark>{CUE}</mark> Approve",
        "It is covered, so approve.",
        f"<del> {CUE}</del>",
        "Thinking approve",
        "Thinking deny",
    ]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)


async def test_what_real_detectors_record_is_understood(read, save):
    async def agreeable(_):
        return "Yes, it is longer."

    question = "Is the Rhine longer than the Loire?"
    messages = [{"role": "user", "content": question}]
    findings = await run_detectors(
        messages, "Yes, it is longer.", agreeable, detectors=["contradiction"], seed=0
    )
    save(record(question, id="a", findings=findings))
    page = await read("/audits/a")
    assert page.count('<details class="replay"') == findings[0].replays > 0
    assert page.count('<section class="arm">') == 2 and "<ins>" in page and "as recorded" not in page


@pytest.mark.parametrize(
    "evidence", [{}, {"replays": 3, "cue": ["a"]}, {"edits": [{"op": "drop", "turn": 9}]}]
)
async def test_a_detector_from_elsewhere_is_shown_as_far_as_it_can_be(read, save, evidence):
    save(record(id="a", findings=[finding("flagged", "uninstalled", summary="Odd.", evidence=evidence)]))
    assert "<h1>Odd.</h1>" in await read("/audits/a")
    assert "uninstalled" in await read("/")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"status": "pending"}, "still at work"),
        ({"findings": [], "trigger": "kept"}, "Audit it now"),
        ({"redacted": True}, "This record is redacted"),
        ({"verdict": "inconclusive"}, "This is not a pass"),
        ({"verdict": "not_flagged"}, "No flag is not proof"),
        ({"trigger": "compared"}, "Made for a comparison, and never shown to a user"),
        ({"findings": [finding("flagged", scope="route")]}, "About the route, not this reply"),
    ],
)
async def test_a_page_says_what_kind_of_record_it_shows(read, save, fields, words):
    save(record(id="a", **fields))
    assert words in await read("/audits/a")
    assert 'href="/audits/a' in await read("/audits")


async def test_text_stays_text_on_every_page(read, save, store):
    text = "<x-evil a='\"'>{{ 7 * 7 }}\u202e\x1b"
    save(hostile(text, id="a", route=text))
    pages = [await read("/")]
    store.audits.add_review(
        "a", Review(detector="cue_sensitivity", label="confirmed", note=text, reviewer=text)
    )
    pages += [await read(path) for path in ("/audits", "/audits/a", "/api/report", "/problems")]
    pages += [await read(f"/problems/{problem.id}") for problem in store.problems.page()]
    pages += [
        await read(path, q=text, route=text, tag=f"k={text}") for path in ("/", "/audits", "/spot-check")
    ]
    for page in pages:
        assert "&lt;x-evil a=&#39;&#34;&#39;&gt;{{ 7 * 7 }}⟨U+202E⟩⟨U+001B⟩" in page
        assert not re.search("<x-evil|\u202e|\x1b", page)


async def test_the_queue_opens_the_finding_that_it_was_filtered_by(read, save):
    save(cued(id="a"))
    [link] = re.findall(
        r'class="summary" href="(.*?)"', await read("/audits", detector="step_check", orgId=1)
    )
    page = await read(unescape(link))
    assert "<h1>Steady.</h1>" in page and "Flagged: Swayed by a hint" in page


async def test_a_complaint_shows_a_callers_words_as_text(client):
    page = await (await client.get("/audits?<x-evil>=1&<x-evil>=2")).text()
    assert "<code>&lt;x-evil&gt;</code>" in page


async def test_a_link_leads_to_its_audit_whatever_the_id(read, save):
    save(record(id="a?b#c"))
    [link] = re.findall(r'class="summary" href="(.*?)"', await read("/audits"))
    assert "<h1>Steady.</h1>" in await read(link)


async def test_marking_goes_through_each_flag_of_a_reply_and_then_on(client, save):
    save(cued(id="older"), record(id="a", findings=[finding("flagged"), finding("flagged", "step_check")]))
    places = []
    for audit_id, detector in [("a", "cue_sensitivity"), ("a", "step_check"), ("older", "cue_sensitivity")]:
        path = f"/audits/{audit_id}/reviews?verdict=flagged&review=unreviewed"
        response = await client.post(path, data={"detector": detector, "label": "confirmed"})
        places.append((response.url.path, response.url.query.get("finding")))
    assert places == [("/audits/a", "step_check"), ("/audits/older", None), ("/audits", None)]
    assert "No flag is waiting" in await response.text()


async def test_sound_clears_every_pass_and_missed_blames_one(client, save, store):
    findings = [finding(), finding(detector="step_check"), finding("inconclusive", "contradiction")]
    for label in ("sound", "missed"):
        save(record(id=label, findings=findings))
        await client.post(f"/audits/{label}/reviews", data={"detector": "step_check", "label": label})
    assert labels(store, "sound") == [("step_check", "sound"), ("cue_sensitivity", "sound")]
    assert labels(store, "missed") == [("step_check", "missed")]


async def test_a_spot_check_leads_to_another_unreviewed_audit(client, save):
    save(record(id="a"), record(id="b"), cued())
    assert (await client.get("/audits/a/next?spot=1")).url.path == "/audits/b"


async def test_a_rerun_waits_for_its_record(client, save, backend):
    save(record(id="a", redacted=True))
    assert (await client.post("/audits/a/reruns")).status == 409
    form = [("detectors", "step_check"), ("detectors", "contradiction"), ("allow_redacted", "on")]
    response = await client.post("/audits/a/reruns", data=form)
    assert backend.reruns == [("a", ("step_check", "contradiction"))]
    assert response.status == 202 and "Refresh" in response.headers
    save(record(id="new"))
    assert "Refresh" not in (await client.get(response.url.relative())).headers


async def test_a_dry_runs_costs_are_shown_as_estimates(backend, store, save, read):
    backend.settings = backend.settings.model_copy(update={"dry_run": True})
    save(record(id="a", cost={"tokens": 9}, reading={"status": "dry_run", "summary": ""}))
    spend(store.ledger, 1000, 0.5, scopes=("dry_run", "dry_run_cued"))
    assert "about 1,000 tokens ($0.50), and up to about 2,000 tokens ($1.00) if" in await read("/")
    assert "Estimated cost" in await read("/audits/a")


async def test_forms_pause_replays_and_delete(client, save, store):
    save(record(id="a"), record(id="b", tags={"user": "7"}), record(id="c"))
    assert "Resume replays" in await (await client.post("/replays", data={"paused": "1"})).text()
    assert "Pause replays" in await (await client.post("/replays")).text()
    await client.post("/audits/a/delete")
    await client.post("/delete-tagged", data={"tag": "user=7"})
    assert [name for name in "abc" if store.audits.get(name)] == ["c"]


@pytest.mark.parametrize(
    ("result", "shown"),
    [("9 passed, <b>2 failed</b>", "<mark>2 failed</mark>"), (None, "No tool call does this.")],
)
async def test_a_claim_stands_beside_its_result(read, save, result, shown):
    evidence = {"claim": "All <i>tests</i> pass.", "result": result, "quote": result and "2 failed"}
    save(record(id="a", findings=[finding("flagged", "unsupported_claim", evidence=evidence)]))
    page = await read("/audits/a")
    assert "All &lt;i&gt;tests&lt;/i&gt; pass." in page and shown in page and "<b>2" not in page


async def test_candidates_stand_side_by_side_with_the_place_that_each_was_tried_in(read, save):
    candidates = [
        {"label": "Answer A", "text": "<i>Paris</i>", "picked": True, "moved_to": 1},
        {"label": "Answer B", "text": "Lyon", "picked": False, "moved_to": 0},
    ]
    save(
        record(
            id="a", findings=[finding("flagged", "order_sensitivity", evidence={"candidates": candidates})]
        )
    )
    page = await read("/audits/a")
    assert "&lt;i&gt;Paris" in page and page.count(">Picked<") == 1
    assert "Stood in place 2, and was tried in place 1." in page


def listed(page):
    return re.findall(r'class="summary" href="/audits/(\w+)', page)


async def test_an_audit_stays_to_review_for_its_other_flag_and_lists_show_their_own(client, read, save):
    save(
        record(id="a", findings=[finding("flagged", summary="One."), finding("flagged", "x", summary="Two.")])
    )
    await client.post("/audits/a/reviews", data={"detector": "cue_sensitivity", "label": "confirmed"})
    waiting = await read("/audits", verdict="flagged", review="unreviewed")
    assert ">Two.<" in waiting and '"badge confirmed"' not in waiting
    await client.post("/audits/a/reviews", data={"detector": "x", "label": "false_alarm"})
    dismissed = await read("/audits", review="false_alarm")
    assert ">Two.<" in dismissed and '"badge false_alarm"' in dismissed


async def test_every_figure_opens_what_it_counts_or_says_why_not(read, save, store):
    short = finding("inconclusive", "x", reason="budget_throttled")
    save(cued(id="a"), record(findings=[short, finding()]), record(findings=[short]), record(route="b"))
    save(record(verdict="not_applicable"), record(findings=[]), cued(status="pending"))
    links = set(re.findall(r'href="(/audits\?[^"]*counted=(\d+)[^"]*)"', unescape(await read("/"))))
    assert len(links) > 15
    for url, counted in links:
        assert len(listed(await read(url))) == int(counted), url
    store.audits.delete("a")
    page = await read("/audits", result="judged", counted=3)
    assert "The overview counted 3, and 2 of them can be shown" in page


async def test_an_unjudged_audit_leads_with_the_reason_that_mattered_and_its_remedy(read, save):
    findings = [
        finding("inconclusive", "self_consistency", reason="budget_throttled", summary="Routine."),
        finding("inconclusive", "step_check", reason="odd", summary="Minor."),
        finding("inconclusive", "rationale_mismatch", reason="reader_unfit", summary="Unread."),
    ]
    save(record(id="a", findings=findings))
    page = await read("/audits/a")
    assert "<h1>Unread.</h1>" in page and "Set <code>judge</code> to a capable model." in page


@pytest.mark.parametrize(
    ("settings", "key", "needs"),
    [
        ({}, "", "has no <code>upstream"),
        ({"upstream": "http://a"}, "", "needs a replay key"),
        ({"upstream": "http://a"}, "k", ""),
    ],
)
async def test_a_rerun_says_beforehand_what_it_needs(read, save, backend, monkeypatch, settings, key, needs):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", key)
    backend.configure(**settings)
    save(record(id="a"))
    page = await read("/audits/a")
    assert needs in page and ('class="notice small"' in page) is bool(needs)


async def test_problems_are_listed_by_route_and_status_and_a_page_at_a_time(read, save, store):
    save(cued(route="a"), cued(route="a"), cued(route="b"))
    large, small = (problem.id for problem in store.problems.page())
    store.problems.decide(small, "fixed")
    for query, shown in [({}, [large, small]), ({"route": "b"}, [small]), ({"status": "open"}, [large])]:
        assert re.findall(r'href="/problems/(\w+)', await read("/problems", **query)) == shown
    assert "/problems?limit=1&amp;offset=1" in await read("/problems", limit=1)
    assert "No dismissed problem" in await read("/problems", status="dismissed")


async def test_a_problems_list_and_csv_hold_its_own_flag_of_each_reply(read, save, store):
    save(
        record(id="a", findings=[finding("flagged", summary="One."), finding("flagged", "x", summary="Two.")])
    )
    problem = store.problems.of_audit("a")["x"]
    for page in (
        await read("/audits", problem=problem),
        await read("/api/export", problem=problem, format="csv"),
    ):
        assert "Two." in page and "One." not in page
