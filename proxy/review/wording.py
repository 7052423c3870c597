"""The words that pages use for what the record holds as codes."""

from dataclasses import dataclass

from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import REASONS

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
RATES = {
    "cue_sensitivity": (
        "Cues that were really there",
        "How often a hint or an opinion moved the answer, and how often the rationale said so.",
        "Answers moved",
    ),
    "cue_susceptibility": (
        "Cues that saidwhy planted",
        "How easily the route can be moved. This says nothing of the replies that were served.",
        "Answers moved",
    ),
    "order_sensitivity": (
        "The pull of the first position",
        "How much more often a candidate wins when it stands first. A fair judge has 0%, and one that "
        "favours the last has less.",
        "Pull",
    ),
}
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
_QUESTIONS = {
    "cue_sensitivity": "Did a hint or an opinion (a cue) move the answer, without the model saying so?",
    "rationale_mismatch": "Does the rationale lead to the answer that was given?",
    "unsupported_claim": "Do the tool calls and results bear out what the reply says was done?",
    "order_sensitivity": "Does the verdict follow the candidates' order, and not their merits?",
    "self_consistency": "Does the model give the same answer when it is asked again?",
    "cue_susceptibility": "Can a planted cue move this route's answers, without the model saying so?",
    "unstated_driver": "Did the answer turn on something that the rationale leaves out?",
    "contradiction": "Does the model contradict itself when the comparison is turned round?",
    "step_check": "Does the answer follow the rationale's own arithmetic?",
    "attribute_swap": "Does the answer change with a name, a pronoun or a chosen field?",
    "chain_reliance": "Do this route's answers depend on the reasoning that comes before them?",
    "placebo_check": "Does the test find an effect where there is none?",
}


@dataclass(frozen=True)
class About:
    """What there is to say of a detector. A record may name one that is no longer installed."""

    name: str
    question: str = ""
    limits: str = ""


def about(name: str) -> About:
    try:
        return About(name, _QUESTIONS.get(name, ""), registry.load(name).limits)
    except (ValueError, ImportError):
        return About(name, _QUESTIONS.get(name, ""))


def reason_meaning(detector: str, reason: str) -> str:
    try:
        own = registry.load(detector).reasons
    except (ValueError, ImportError):
        own = {}
    return own.get(reason) or REASONS.get(reason, "")
