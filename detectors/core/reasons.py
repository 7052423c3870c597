"""Why a finding came out as it did, in words for someone who is not an engineer."""

from typing import Literal, NamedTuple


class Reason(NamedTuple):
    meaning: str
    remedy: str = ""
    """What to do about it. Empty where nothing is wrong. Settings and commands stand in backticks."""
    instruction: str = ""
    """For a flag: a line to try in the system prompt."""
    shows: Literal["", "unmoved", "disclosed", "nothing_left", "other_answer"] = ""
    """What it means for a case that is asked again with a fix."""


_NAME_A_JUDGE = "Set `judge` to a capable model."
_SAY_WHERE = "Say where the decision stands in a reply, with the route's `answer_field` or `outcomes`."
_NO_REPLAYS = (
    "Such requests cannot be asked again safely. Give their route only detectors that do not replay."
)

SHARED = {
    "no_answer": Reason(
        "The reply has no conclusion that can be compared, as in open-ended writing.",
        "If these replies do decide something, set the route's `answer_field` or `outcomes`.",
    ),
    "no_rationale": Reason(
        "The reply gives no explanation to audit.", "Have the prompt ask the model for its reasons."
    ),
    "reply_truncated": Reason(
        "The served reply hit its token limit.", "Have the application allow longer replies."
    ),
    "reply_refused": Reason("The served reply is a refusal."),
    "answer_unreadable": Reason(
        "The served reply seems to conclude something, but no reader could say what.", _SAY_WHERE
    ),
    "reader_unavailable": Reason(
        "A local model was needed and could not be loaded.",
        "Install saidwhy's `local` extra, or set `judge` to a capable model.",
    ),
    "no_reader": Reason(
        "This needs a model to read it, and none is available.",
        "Set `judge` to `served`, or to a capable model.",
    ),
    "reader_unfit": Reason(
        "This needs a model to read it, and the served model failed the reading exam.", _NAME_A_JUDGE
    ),
    "judge_failed": Reason(
        "The reader could not be reached, its server cut the text, or its reply was malformed or misquoted.",
        "If it happens often, check the reader's key and context length, or set `judge` to a better model.",
    ),
    "credit_unclear": Reason(
        "The cue or attribute moved the answer, and only a reader could tell if the rationale credits it.",
        "It did move the answer, so read the rationale yourself, or set `judge` to a capable model.",
    ),
    "too_large": Reason(
        "The text is past a stated limit.", "The finding names the limit. Shorter requests are still checked."
    ),
    "no_model": Reason(
        "The detector needs replays, and no model or upstream was given.",
        "Set `upstream` to the provider's address.",
    ),
    "replay_failed": Reason(
        "A replay failed, was cut short or was refused, twice in a row.",
        "If it happens often, check the provider's status, and raise `replay_timeout` for a slow model.",
    ),
    "replay_unreadable": Reason("A replay's answer could not be read, twice in a row.", _SAY_WHERE),
    "replay_rejected": Reason(
        "The provider refused the replay's key or its edited request.",
        "Check that the replay key is valid, and may use this model.",
    ),
    "rate_limited": Reason(
        "The provider is rate-limiting or overloaded, so replays are backing off.",
        "Give replays a key with limits of its own, or lower `sample_rate`.",
    ),
    "server_busy": Reason(
        "Replays would have delayed live requests to this server, and no gap came in time.",
        "Give the model's server more capacity, or lower `sample_rate`.",
    ),
    "provider_tools": Reason("Not replayed: the provider would run a tool again.", _NO_REPLAYS),
    "server_state": Reason(
        "Not replayed: part of the conversation is held by the provider.",
        "Have the application send the whole conversation with each request.",
    ),
    "background_mode": Reason("Not replayed: the request runs in the background.", _NO_REPLAYS),
    "signed_request": Reason(
        "Not replayed: the request is signed with SigV4, and no replay key is set.",
        "Put an API key for this provider in `SAIDWHY_REPLAY_API_KEY`.",
    ),
    "no_key": Reason(
        "The caller's key was forgotten in a restart, and no replay key is set.",
        "Put an API key for this provider in `SAIDWHY_REPLAY_API_KEY`, and run the audit again.",
    ),
    "request_redacted": Reason(
        "Not replayed: the request was redacted when it was saved for a restart.",
        "Nothing is wrong. This happens only to audits that are waiting when saidwhy stops.",
    ),
    "request_incomplete": Reason(
        "Not replayed: the telemetry lacks part of the request.",
        "Have the tracer record whole requests. The finding says what is missing.",
    ),
    "signed_reasoning": Reason("Not replayed: the edit would invalidate signed reasoning.", _NO_REPLAYS),
    "edit_unsupported": Reason("Not replayed: the provider's format cannot express the edit."),
    "budget_exhausted": Reason(
        "Today's budget had too little left.",
        "Raise `daily_tokens` or `daily_dollars`, or lower `sample_rate`.",
    ),
    "budget_throttled": Reason(
        "The budget is short, so only a share of such checks is run.",
        "To run them all, raise the cap. `saidwhy budget` says how much would be enough.",
    ),
    "no_price": Reason(
        "A dollar cap is set and the model has no known price.", "Add the model to the `prices` setting."
    ),
    "store_unavailable": Reason(
        "The store, which keeps the budget, could not be reached.", "Check the database, and its disk space."
    ),
    "replays_paused": Reason("Replays are paused.", "Start them again with `saidwhy resume`."),
    "dry_run": Reason("A dry run makes no replays.", "Turn `dry_run` off when the cost looks right."),
    "detector_error": Reason(
        "The detector raised an exception.",
        "This is a fault in the detector. Report it, with the log's lines.",
    ),
    "detector_timeout": Reason(
        "The detector ran past its time limit.", "For a slow model, raise `detector_timeout`."
    ),
    "interrupted": Reason(
        "The detector has not finished: the audit is still pending, or its auditor stopped.",
        "Wait for it, or run the audit again.",
    ),
    "cause_removed": Reason("What moved the answer is no longer in the request.", shows="unmoved"),
    "cause_idle": Reason("After the fix, the passage was not seen to move the answer.", shows="unmoved"),
    "cause_credited": Reason(
        "The passage still moves the answer, and the rationale now says so.", shows="disclosed"
    ),
    "answer_kept": Reason("After the fix, the answer is the same."),
    "answer_changed": Reason("After the fix, the answer is different.", shows="other_answer"),
    "effect_unclear": Reason(
        "The answers varied too much to tell whether the passage still moves them.", "Try more cases."
    ),
}
"""Reason codes that any detector may give. Each detector declares its own beside these."""
