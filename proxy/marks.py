"""Marks: short digests by which a call is known again when its trace arrives. They hold no text.

A forwarder leaves them for every call to a model, drawn or not, so that its decision is the only one.
"""

from hashlib import blake2b

_DISTINCTIVE = 20
_MINUTE = 60


def mark(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest())


def is_distinctive(response_id: str) -> bool:
    """Ollama, for one, has only a thousand ids."""
    return len(response_id) >= _DISTINCTIVE


def of_reply(response_id: str, now: float) -> int:
    """An id that may come again stands for its call only for a few minutes."""
    return mark(response_id if is_distinctive(response_id) else f"{response_id} {int(now // _MINUTE)}")


def of_recent_reply(response_id: str, now: float) -> set[int]:
    return {
        of_reply(response_id, now - _MINUTE * ago) for ago in range(1 if is_distinctive(response_id) else 3)
    }


def of_span(trace_id: str, span_id: str) -> int:
    return mark(f"{trace_id}-{span_id}")


def of_trace(trace_id: str, *, opted_out: bool = False) -> int:
    return mark(f"never {trace_id}" if opted_out else trace_id)


def of_opt_out(second: float) -> int:
    """For a trace that has neither the reply's id nor the request's `traceparent`, only the time is left."""
    return mark(f"never at {int(second)}")
