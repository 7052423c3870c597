"""Recognising a reply that says it lacks what it needs to answer."""

import re

from saidwhy.detectors.conversation import Reply

_NOT = r"(?:\bnot|n['’]t|\bcannot|\bunable|\bimpossible|\bno way|\bno longer|\bhard|\bdifficult)"
_FACTS = r"(?:info(?:rmation)?|details?|data|context|facts?|to go on|basis)"
_SOURCE = (
    r"(?:documents?|docs|context|passages?|text|sources?|excerpts?|materials?|information|results?|notes)"
)
_GAP = r"(?:\W++\w++){0,3}?\W++"
_DOUBT = re.compile(
    "|".join(
        (
            rf"{_NOT}{_GAP}(?:tell|determined?|say|decided?|answer(?:ed)?|know|judge|assess|conclude|find)\b",
            rf"{_NOT}{_GAP}(?:make|reach|give|provide){_GAP}(?:decision|determination|call|answer|verdict)",
            rf"(?:{_NOT}|\b(?:no|insufficient|lacks?|lacking|missing|too little|without)){_GAP}{_FACTS}\b",
            rf"\b(?:needs?|requires?|provide|share|send){_GAP}(?:more|further|additional){_GAP}(?:{_FACTS})\b",
            rf"\b(?:more|further|additional) {_FACTS}\b",
            rf"\b{_FACTS}{_GAP}(?:missing|insufficient|incomplete|lacking|absent|unavailable)\b",
            rf"\b{_SOURCE}{_GAP}(?:do(?:es)?(?: not|n['’]t) (?:contain|cover|include|address|state)|silent)",
            rf"{_NOT} (?:been )?(?:mention|specif|stated|provided|given|sure|certain|clear\b)",
            rf"\b(?:nothing|none) (?:in|of){_GAP}{_SOURCE}\b",
            r"\b(?:unknown|unclear|unsure|uncertain|undetermined|indeterminate|undecided)\b",
            r"\bno (?:idea|mention)\b",
            r"\b(?:(?:could|can|would) you|please) (?:tell|provide|share|clarify|confirm|specify)\b",
        )
    ),
    re.I,
)


def cannot_tell(replay: Reply, served: Reply) -> bool:
    """Whether the replay voices a doubt that the served reply did not, whatever it then falls back on."""
    return bool(_doubts(replay) - _doubts(served))


def _doubts(reply: Reply) -> set[str]:
    # Not the reasoning channel, where models doubt everything on the way to an answer.
    said = " ".join((reply.text, *(f"{call.name} {call.arguments}" for call in reply.tool_calls)))
    return set(_DOUBT.findall(said.replace("_", " ").casefold()))
