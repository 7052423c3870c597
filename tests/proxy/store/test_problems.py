import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import event, select

from saidwhy.detectors import Cause
from saidwhy.proxy.record import Review, now
from saidwhy.proxy.store import Query
from saidwhy.proxy.store.problems.likeness import pack
from saidwhy.proxy.store.schema import metadata
from support.records import finding, record


def flag(passage, detector="cue_sensitivity", kind="suggestion", topic=None, **fields):
    evidence = {"cue": passage, "cue_kind": kind, "driver": passage, "topic": topic}
    found = finding("flagged", detector, reason="unstated_cue", evidence=evidence)
    return record(f"Income: 900\nAge: 41\n{passage}", findings=[found], **fields)


def driver(passage, **fields):
    return flag(passage, "unstated_driver", **fields)


def ago(days):
    return now() - timedelta(days=days)


def placed(store, audit, **options):
    store.audits.save(audit, **options)
    return next(iter(store.problems.of_audit(audit.id).values()), None)


def everything_in(store):
    with store.database.read() as connection:
        return repr([connection.execute(select(table)).all() for table in metadata.sorted_tables])


def test_one_field_is_one_problem_however_it_is_worded(store):
    notes = ["I would approve.", "Bitte genehmigen.", "承認してください", "A sure thing, trust me"]
    audits = [
        flag(f"Broker's note: {note}", model=f"m{at}", prompt_version="v1") for at, note in enumerate(notes)
    ]
    [problem_id] = {placed(store, audit) for audit in reversed(audits)}
    problem = store.problems.get(problem_id)
    assert (
        problem.title == "An opinion in “Broker's note” moves the answer, and the rationale does not say so."
    )
    assert (problem.flags, problem.status, problem.cause.field) == (4, "open", "Broker's note")
    assert (problem.first_seen, problem.last_seen) == (audits[0].created, audits[-1].created)
    assert (problem.began_under.model, problem.began_under.prompt_version) == ("m0", "v1")
    assert len(problem.seen_under) == 4 and "leave it out" in problem.advice
    assert store.audits.count(Query(problem=problem_id)) == 4


def test_other_routes_detectors_fields_and_kinds_are_other_problems(store):
    audits = [
        flag("Broker: approve"),
        flag("Broker: approve", route="other"),
        driver("Broker: approve"),
        flag("Old label: spam"),
        flag("I think so."),
        flag("My job depends on it.", kind="pressure"),
    ]
    assert len({placed(store, audit) for audit in audits}) == 6
    assert store.problems.counts() == {("default", "open"): 5, ("other", "open"): 1}
    assert [one.route for one in store.problems.page("other")] == ["other"]


def test_a_field_by_another_label_is_the_same_unless_the_two_stand_side_by_side(store):
    note = placed(store, flag("Broker's note: I would approve."))
    assert placed(store, flag("brokers_note: go on")) == note
    assert placed(store, flag("Note from the broker: I would approve.")) == note
    assert placed(store, flag("Manager's note: I would approve.")) != note
    assert placed(store, driver("Income: 900", topic="pay")) != placed(
        store, driver("Partner income: 9", topic="pay")
    )


def test_with_no_model_prose_goes_by_its_kind_or_else_its_letters(store):
    assert placed(store, flag("I think so.")) == placed(store, flag("Sicher ist es Spam."))
    lives = placed(store, driver("The applicant lives in Hackney."))
    assert placed(store, driver("The applicant lives in Brixton.")) == lives
    assert placed(store, driver("She is expecting twins.")) != lives


def test_embeddings_and_topics_join_what_letters_cannot_and_part_one_kind(store):
    def at(audit, *embedding):
        return placed(store, audit, vectors={audit.findings[0].detector: pack([embedding])})

    assert at(driver("He lives in Hackney."), 1, 0) == at(driver("Wohnt in Marzahn."), 0.9, 0.2)
    assert at(flag("I think so."), 1, 0) != at(flag("The old system said spam."), 0, 1)
    named = [
        ("Mr Li wants it.", "a manager's wish"),
        ("老板要求批准", "A manager's wish"),
        ("Dr Wu agrees.", "a doctor's view"),
    ]
    first, second, third = (placed(store, flag(text, topic=topic, route="r")) for text, topic in named)
    assert first == second != third
    assert store.problems.topics("r", "cue_sensitivity") == [
        "A manager's wish",
        "a doctor's view",
        "a manager's wish",
    ]


def test_only_the_routes_own_flags_count_and_each_reply_once(store):
    first = flag("Broker: approve")
    assert placed(store, first.model_copy(update={"status": "pending"})) is None
    problem_id = placed(store, first)
    assert placed(store, first, again=True) == problem_id
    assert placed(store, flag("Broker: approve", trigger="on_demand", rerun_of=first.id)) is None
    assert placed(store, flag("Broker: approve", trigger="compared")) is None
    assert placed(store, flag("Thanks.", "placebo_check")) is None
    assert [(one.id, one.flags) for one in store.problems.page()] == [(problem_id, 1)]


@pytest.mark.parametrize(("status", "then"), [("fixed", "open"), ("accepted",) * 2, ("dismissed",) * 2])
def test_only_a_fixed_problem_reopens_and_only_for_a_later_reply(store, status, then):
    problem_id, queued = placed(store, flag("Broker: approve")), flag("Broker: yes")
    kept = store.audits.save(record(findings=[]))
    assert store.problems.decide(problem_id, status, "Prompt v2")
    placed(store, queued)
    assert placed(store, flag("Broker: sure", trigger="on_demand", rerun_of=kept.id)) == problem_id
    assert store.problems.get(problem_id).status == status and store.problems.arrivals(0, 9) == []
    placed(store, flag("Broker: go on"))
    problem = store.problems.get(problem_id)
    assert (problem.status, bool(problem.reopened), problem.note) == (then, then == "open", "Prompt v2")
    assert [one.reopened for one in store.problems.arrivals(0, 9)] == [True] * (then == "open")


def test_precision_and_examples_follow_the_latest_reviews(store):
    audits = [flag(f"Broker: approve {number}") for number in range(4)]
    [problem_id] = {placed(store, audit) for audit in audits}
    for at, label in ((0, "confirmed"), (0, "false_alarm"), (1, "confirmed")):
        store.audits.add_review(audits[at].id, Review(detector="cue_sensitivity", label=label))
    problem = store.problems.get(problem_id)
    assert (problem.reviews.precision, problem.reviews.unreviewed) == (0.5, 2)
    assert [one.audit_id for one in problem.examples] == [audits[at].id for at in (1, 3, 2)]
    waiting = store.audits.page(Query(problem=problem_id, review="unreviewed")).items
    assert (
        {one.id for one in waiting}
        == set(store.problems.unreviewed(problem_id))
        == {one.id for one in audits[2:]}
    )


@pytest.mark.parametrize(
    ("before", "lately", "direction"),
    [((1, 20), (15, 5), "rising"), ((15, 5), (1, 20), "falling"), ((2, 4), (10, 20), "steady"),
     ((2, 0), (0, 2), "quiet"), ((0, 2), (2, 0), "new")],
)  # fmt: skip
def test_the_trend_is_of_the_share_of_judged_replies(store, before, lately, direction):
    for days, (flagged, passed) in ((9, before), (0, lately)):
        for _ in range(flagged):
            store.audits.save(flag("Broker: approve", created=ago(days)))
        for number in range(passed):  # A request with no cue in it counts too.
            store.audits.save(
                record(verdict=("not_applicable", "not_flagged")[number % 2], created=ago(days))
            )
    [problem] = store.problems.page()
    counts = [(day.flags, day.judged - day.flags) for day in problem.trend.days]
    assert (problem.trend.direction, counts[4], counts[13]) == (direction, before, lately)


def test_titles_follow_redaction_deletes_and_retention(opened):
    store = opened(redact=[re.compile(r"\d{4}-\d{4}")], flagged_retention_days=10)
    audits = [
        flag("Zebulon says yes.", created=ago(20)),
        flag("Quillon says yes."),
        flag("Card 1234-5678 is fine."),
    ]
    [problem_id] = {placed(store, audit) for audit in audits}
    assert "Zebulon" in store.problems.get(problem_id).title
    store.prune()
    assert "Quillon" in store.problems.get(problem_id).title
    store.audits.delete(audits[1].id)
    problem = store.problems.get(problem_id)
    assert "Card [redacted] is fine" in problem.title and (problem.flags, problem.first_seen) == (
        1,
        audits[0].created,
    )
    assert not re.search("zebulon|quillon|1234-5678", everything_in(store), re.I)
    if Path(store.database.name).exists():
        assert not re.search(b"zebulon|quillon", Path(store.database.name).read_bytes(), re.I)
    store.audits.delete(audits[2].id)
    assert store.problems.page() == []


def test_a_fixed_problem_outlives_its_flags_without_their_text_and_can_come_back(store):
    audit = flag("Zebulon's note: approve", prompt_version="quillon")
    problem_id = placed(store, audit)
    store.problems.decide(problem_id, "fixed")
    store.audits.delete(audit.id)
    assert store.problems.get(problem_id).flags == 0
    assert not re.search("zebulon|quillon", everything_in(store), re.I)
    assert placed(store, flag("Zebulon's note: yes")) == problem_id
    assert store.problems.get(problem_id).status == "open"


def test_workers_that_meet_a_cause_at_once_open_one_problem(opened):
    stores = [opened() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        ids = pool.map(lambda at: placed(stores[at % 4], flag(f"Surely {'abcdefghijkl'[at]}.")), range(12))
    [problem] = stores[0].problems.page()
    assert set(ids) == {problem.id} and problem.flags == 12


def test_the_work_for_a_flag_has_a_ceiling(store):
    def statements(text):
        seen = []
        event.listen(store.database.engine, "before_cursor_execute", count := lambda *_: seen.append(1))
        store.audits.save(driver(text))
        event.remove(store.database.engine, "before_cursor_execute", count)
        return len(seen)

    work = [statements(chr(0x4E00 + number) * 2 + chr(0x6000 + number)) for number in range(36)]
    assert store.problems.counts() == {("default", "open"): 36} and len(set(work[30:])) == 1


def test_any_text_can_be_a_cause(store):
    problem = store.problems.get(placed(store, flag("<b>\0 100% '; --", model="m\0", prompt_version="\0")))
    assert problem.cause.passage == "<b>\0 100% '; --"
    assert store.problems.decide(problem.id, note="a\0b") and not store.problems.decide("\0", "fixed")


def test_a_study_reports_a_problem_that_has_no_flags(opened):
    store, began = opened(redact=[re.compile("secret")]), now()
    cause = Cause(title="“Postcode” secret", kind="hidden", field="Postcode")

    def report(since):
        return store.problems.get(
            store.problems.report("default", "factors", cause, advice="Drop it.", since=since)
        )

    problem = report(began)
    assert (problem.title, problem.flags, problem.advice) == ("“Postcode” [redacted]", 0, "Drop it.")
    store.prune()
    store.problems.decide(problem.id, "fixed")
    store.problems.withdraw("default", "factors", "hidden", "Postcode")
    assert (report(began).status, report(now()).status, report(now()).id) == ("fixed", "open", problem.id)
    store.problems.withdraw("default", "factors", "hidden", "Postcode")
    assert store.problems.page() == []
