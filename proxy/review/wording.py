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


def reason_meaning(detector: str, reason: str) -> str:
    return about(detector).reason(reason).meaning


def rate(detector: str) -> Rate:
    declared = about(detector)
    return declared.rate or Rate(declared.title)
