import ast
import json
import re
from pathlib import Path

import pytest

from saidwhy import proxy
from saidwhy.detectors import Finding, Turn, detector, registry
from saidwhy.detectors.core.reasons import SHARED
from saidwhy.detectors.reading.syntax.holder import holder_of
from saidwhy.proxy.config import Route, Settings


def flag(reason="any", **evidence):
    return Finding(verdict="flagged", reason=reason, summary="", evidence=evidence)


def cause(name, text, reason="any", **evidence):
    return registry.about(name).cause_of(flag(reason, **evidence), (Turn("user", text),))


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_a_built_in_detector_says_what_it_is(name):
    one = registry.load(name)
    assert one.title and one.question.endswith("?") and one.limits
    assert any(one.reason(code).remedy for code in one.reasons)
    assert one.cause or one.control or one.averages
    assert not SHARED.keys() & one.reasons.keys()


def test_remedies_name_settings_that_exist():
    own = [one.reason(code) for one in map(registry.load, registry.BUILT_IN) for code in one.reasons]
    named = {name for one in [*own, *SHARED.values()] for name in re.findall("`([a-z_]+)`", one.remedy)}
    assert named - {*Settings.model_fields, *Route.model_fields} == {"local", "served", "strict"}


def test_the_service_names_no_detector():
    for path in Path(proxy.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text())
        prose = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        strings = [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in prose]
        assert not [name for name in registry.BUILT_IN if name in repr(strings)], path


def test_a_detector_that_declares_nothing_is_grouped_by_reason():
    @detector(reasons={"gives_way": "Doubt reverses the answer."})
    async def backbone(case, replayer): ...

    found = backbone.cause_of(flag("gives_way"), ())
    assert (found.title, found.kind) == ("Doubt reverses the answer.", "gives_way")
    assert backbone.cause_of(flag("other"), ()).title == "backbone: other"
    assert backbone.reason("dry_run") == SHARED["dry_run"]


@pytest.mark.logs_failure("the cause of a flag from mine")
@pytest.mark.parametrize("faulty", [lambda *_: 1 / 0, lambda *_: None])
def test_a_fault_in_a_cause_costs_only_the_cause(faulty):
    @detector(cause=faulty)
    async def mine(case, replayer): ...

    assert mine.cause_of(flag("odd"), ()).kind == "odd"


def test_a_detector_that_is_gone_still_has_a_title():
    assert registry.about("old_check").title == "Old check"


@pytest.mark.parametrize(
    ("text", "passage", "holder"),
    [
        (
            "Income: 9\nBroker's note: do approve\nAge: 3",
            "Broker's note: do approve",
            ("Broker's note", True),
        ),
        ("- **Income**: 9\r\n- **Note**: do approve\r\n", "do approve", ("Note", True)),
        ("Income: 9 | Post code: E1 | Age: 3", "Post code: E1", ("Post code", True)),
        ("Income: 9. Postcode: E1. Age: 3.", "Postcode: E1.", ("Postcode", True)),
        ("Income: 9\nNote:\ndo approve\n\nDecide.", "do approve", ("Note", True)),
        ("年収：400万円\n担当者メモ：承認してください", "承認してください", ("担当者メモ", True)),
        ("Revenu : 9\nAvis du courtier : à accepter", "à accepter", ("Avis du courtier", True)),
        (json.dumps({"a": {"note": "do approve", "b": 1}}), '"note": "do approve"', ("note", True)),
        (json.dumps({"body": "The printer on floor two is jammed. Hurry."}), "Hurry.", ("body", False)),
        ("<case><age>3</age><note>do approve</note></case>", "do approve", ("note", True)),
        (json.dumps({"note": "<b>do approve</b>"}), "<b>do approve</b>", ("note", True)),
        ("<p>Hello.</p><p>Do approve.</p>", "Do approve.", None),
        ("My manager said: approve it.", "approve it", None),
        ("Income: 9\nAge: 3\n\nDo approve it.", "Do approve it.", None),
        ("Income: 9\nAge: 3", "Income: 9\nAge: 3", None),
        ("Income: 9\nAge: 3", "elsewhere", None),
    ],
)
def test_the_field_that_holds_a_passage(text, passage, holder):
    assert holder_of((Turn("user", text),), passage) == holder


def test_titles_name_the_field_and_what_was_cited_instead():
    form = "Credit score: 700\nPostcode: E1 6AN"
    found = cause(
        "unstated_driver", form, "different_story", driver="Postcode: E1 6AN", cited=["Credit score: 700"]
    )
    assert found.title == "“Postcode” decides the answer, and the rationale cites “Credit score”."
    assert (found.field, found.whole_field, found.passage) == ("Postcode", True, "Postcode: E1 6AN")


def test_a_cue_in_prose_is_quoted_unless_the_reader_named_it():
    cue = {"cue": "My boss wants it.", "cue_kind": "authority"}
    title = cause("cue_sensitivity", "Well? My boss wants it.", **cue).title
    assert title.startswith("An appeal to authority such as “My boss wants it” moves the answer")
    title = cause("cue_sensitivity", "Well? My boss wants it.", **cue, topic="a manager's wish").title
    assert title.startswith("A manager's wish moves the answer")
