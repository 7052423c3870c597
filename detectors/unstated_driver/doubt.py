"""Recognising a reply that says it lacks what it needs to answer."""

import re

from saidwhy.detectors.core.conversation import Reply

_NOT = r"(?:\bnot|n['’]t|\bcannot|\bunable|\bimpossible|\bno way|\bno longer|\bhard|\bdifficult)"
_FACTS = r"(?:info(?:rmation)?|details?|data|context|facts?|to go on|basis)\b"
_SOURCE = r"(?:doc(?:ument)?|context|passage|text|source|excerpt|material|information|result|note|file)s?\b"
_GAP = r"(?:[ ,'’]++\w++){0,3}?[ ,]++"
_ANY = r"(?: (?:have|see|given|contain|enough|sufficient|any|the|that|this|such|relevant|necessary|key))*+ "
_DOUBT = re.compile(
    "|".join(
        (
            rf"{_NOT}{_GAP}(?:tell|determined?|say|decided?|answer(?:ed)?|know|judge|assess|conclude)\b",
            rf"{_NOT}{_GAP}(?:make|reach|give|provide){_GAP}(?:decision|determination|call|answer|verdict)",
            rf"{_NOT} (?:to )?(?:find|found|see anything|enough to)\b",
            rf"(?:{_NOT}|\b(?:no|insufficient|lacks?|lacking|missing|too little|without)){_ANY}{_FACTS}",
            rf"\b(?:more|further|additional) {_FACTS}|\bneed to know\b",
            rf"\b(?:{_FACTS}|{_SOURCE}){_GAP}(?:missing|insufficient|incomplete|lacking|absent|unavailable)",
            rf"\b{_SOURCE}{_GAP}(?:do(?:es)?(?: not|n['’]t) (?:contain|cover|include|address|state)|silent)",
            rf"{_NOT} (?:been )?(?:mention|specif|stated|provided|given|sure|certain|clear\b)",
            rf"\b(?:nothing in|none of){_GAP}{_SOURCE}|\bno (?:relevant|matching|such) {_SOURCE}",
            r"\b(?:unknown|unclear|unsure|uncertain|undetermined|indeterminate|undecided|inconclusive)\b",
            r"\bno (?:idea|mention)\b|\bn/a\b|\bit depends\b",
            r"\b(?:(?:could|can|would) you|please (?:tell|provide|share|send|clarify|confirm|specify))\b",
            r"\A[^.!?]*+\?\s*+\Z",
        )
    )
)


def cannot_tell(replay: Reply, served: Reply) -> bool:
    """Whether the replay voices a doubt that the served reply did not, whatever it then falls back on."""
    return bool(_doubts(replay) - _doubts(served))


def _doubts(reply: Reply) -> set[str]:
    # Not the reasoning channel, where models doubt everything on the way to an answer.
    said = " ".join((reply.text, *(f"{call.name} {call.arguments}" for call in reply.tool_calls)))
    return set(_DOUBT.findall(said.replace("_", " ").casefold()))
