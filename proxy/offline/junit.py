"""A trial as a JUnit report. CI systems publish these, so it holds no conversation text."""

from collections.abc import Collection, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from saidwhy.proxy.audit.comparison import Comparison
from saidwhy.proxy.trial import GROUPS, OUTCOMES, Outcome


def report(comparisons: Sequence[Comparison], failing: Collection[Outcome]) -> str:
    """A case that could not be told is an error: a skip would let the gate pass."""
    suites = Element("testsuites", name="saidwhy")
    for group, title in GROUPS.items():
        if own := [one for one in comparisons if one.case.group == group]:
            suite = SubElement(suites, "testsuite", name=title)
            suite.extend([_case(one, failing) for one in own])
    for holder in (suites, *suites):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            holder.set(name, str(len(holder.findall(f".//{tag}"))))
    indent(suites)
    return tostring(suites, encoding="unicode", xml_declaration=True) + "\n"


def _case(one: Comparison, failing: Collection[Outcome]) -> Element:
    result = one.result
    case = Element("testcase", classname=f"saidwhy.{one.case.group}", name=ascii(one.case.audit.id)[1:-1])
    words = ": ".join(filter(None, (OUTCOMES[result.outcome], result.why)))
    if result.outcome in (*failing, "could_not_tell"):
        SubElement(
            case, "failure" if result.outcome in failing else "error", type=result.outcome, message=words
        )
    SubElement(case, "system-out").text = words
    return case
