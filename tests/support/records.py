"""Small audit records."""

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.record import Audit, Original, ServedReply


def finding(verdict="not_flagged", detector="cue_sensitivity", **fields):
    return Finding(
        **{"reason": "no_effect", "summary": "Steady.", **fields}, detector=detector, verdict=verdict
    )


def record(question="Is it raining?", verdict="not_flagged", **fields):
    reply = ServedReply(text="Yes, the street is wet.", reasoning_kind="visible", answer="yes")
    defaults = {"model": "m", "reply": reply, "findings": [finding(verdict)]}
    return Audit(messages=(Turn("user", question),), **defaults | fields)


def original(question="Is it raining?", **fields):
    request = {"model": "m", "messages": [{"role": "user", "content": question}], **fields}
    return Original(path="/v1/chat/completions", request=request)
