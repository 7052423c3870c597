"""The words that pages use for what the record holds as codes."""

from saidwhy.detectors.experiments.detector import Rate
from saidwhy.detectors.registry import about

VERDICTS = {
    "flagged": "Flagged",
    "not_flagged": "Not flagged",
    "inconclusive": "Could not tell",
    "not_applicable": "Nothing to test",
}
STATES = VERDICTS | {"pending": "Running", "kept": "Not audited"}
UNFINISHED = {
    "pending": "The detectors are still at work on this reply.",
    "kept": "This reply was kept, and has not been audited.",
}
PERIODS = {"1h": "Hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days", "90d": "90 days"}
LABELS = {"confirmed": "Confirmed", "false_alarm": "False alarm", "sound": "Sound", "missed": "Missed"}
RESULTS = {
    "audited": "Audited",
    "judged": "Judged",
    "inconclusive": "Could not be judged",
    "not_applicable": "Nothing to test",
}
REVIEWS = {"unreviewed": "Not reviewed", "reviewed": "Reviewed", **LABELS}
STATUSES = {
    "open": ("Open", "Nobody has decided yet."),
    "accepted": ("Accepted", "It is real, and we know of it."),
    "fixed": ("Fixed", "It reopens if it comes back."),
    "dismissed": ("Dismissed", "It is no fault, or does not matter."),
}
TRENDS = {
    "new": ("New", "It began in the last 7 days"),
    "rising": ("Rising", "A larger share of replies than the week before"),
    "steady": ("Steady", "No clear change in its share of the replies that were checked"),
    "falling": ("Falling", "A smaller share of replies than the week before"),
    "quiet": ("Quiet", "No flag in the last 7 days"),
}
TRIGGERS = {
    "sampled": "Sampled from traffic",
    "forced": "Asked for by a header",
    "kept": "Kept from traffic",
    "file": "Read from a file",
    "on_demand": "Asked for on demand",
    "compared": "Made by a comparison",
}
RATIONALES = {
    "raw": "The model's own reasoning",
    "summary": "The provider's summary of the reasoning",
    "visible": "The explanation in the reply",
    "none": "None given",
}


def of_filter(name: str, value: str) -> tuple[str, str]:
    """A list's filter and its value."""
    if name == "detector":
        return "check", about(value).title
    known = {"verdict": VERDICTS, "review": REVIEWS, "result": RESULTS, "last": PERIODS}.get(name, {})
    return "search" if name == "q" else name.replace("_", " "), known.get(value, value)


def rate(detector: str) -> Rate:
    declared = about(detector)
    return declared.rate or Rate(declared.title)
