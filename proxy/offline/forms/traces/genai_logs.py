"""The GenAI conventions' earlier form: a log record for each message, and one for the reply."""

from dataclasses import replace

from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt
from saidwhy.proxy.offline.forms.traces import genai
from saidwhy.proxy.offline.forms.traces.span import Span
from saidwhy.proxy.providers.bodies import Json

CHOICE = "gen_ai.choice"
ROLES = {f"gen_ai.{role}.message": role for role in ("system", "developer", "user", "assistant", "tool")}


def wrote(span: Span) -> bool:
    return bool(span.events) and genai.MESSAGES not in span.attributes


def origin(span: Span) -> Origin:
    return replace(genai.origin(span), source="genai_logs")


def rewrite(span: Span) -> Rebuilt:
    rebuilt = genai.begin(span)
    turns = [_turn(ROLES[name], body) for name, body in span.events if name in ROLES]
    choice = next((body for name, body in span.events if name == CHOICE), {})
    reply = _turn("assistant", choice.get("message") or {})
    rebuilt.line["messages"] = turns
    genai.add_reply(span, rebuilt, reply, choice.get("finish_reason"))
    is_blank = not any(turn["content"] for turn in turns)
    rebuilt.lose_text(
        f"set `{genai.CAPTURE}=true`, and export the logs too",
        turns=is_blank,
        reply=not choice or (is_blank and not reply["content"]),
    )
    return genai.finish(span, rebuilt)


def _turn(role: str, body: Json) -> Json:
    turn = body | {"role": body.get("role") or role, "content": body.get("content")}
    if role != "assistant":
        turn["content"] = turn["content"] or ""
    return turn | {"tool_call_id": body.get("id")} if role == "tool" else turn
