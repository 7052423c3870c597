"""What a reading asks of a server beyond its text, and what to give up when the server refuses."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

Effort = Literal["none", "minimal", "low"]

_NEXT_EFFORT: dict[Effort | None, Effort] = {"none": "minimal", "minimal": "low"}
# No provider has a code for these, but most name the field. The cheapest to lose comes first.
_COMPLAINTS = {
    "temperature": re.compile(rb"temperature", re.IGNORECASE),
    "effort": re.compile(rb"reasoning|think|effort|budget", re.IGNORECASE),
    "structured": re.compile(rb"format|schema|mime|structured|json.mode|output.?config", re.IGNORECASE),
    "system_role": re.compile(rb"system|developer|role", re.IGNORECASE),
}


class Style(BaseModel):
    """By default, all that we would like."""

    model_config = ConfigDict(frozen=True)

    temperature: bool = True
    """Whether to ask for 0."""
    effort: Effort | None = "none"
    """Of reasoning. None leaves it to the model."""
    structured: bool = True
    system_role: bool = True
    """Without one, the brief opens the user's turn."""
    roomy: bool = True
    """Whether the model's context has room to think in."""

    def after(self, refusal: bytes) -> "Style | None":
        """What to try after an error with this body. None if there is nothing left to give up."""
        asked = [name for name in _COMPLAINTS if getattr(self, name)]
        named = [name for name in asked if _COMPLAINTS[name].search(refusal)]
        if not asked:
            return None
        if (name := (named or asked)[0]) == "effort":
            return self.model_copy(update={"effort": _NEXT_EFFORT.get(self.effort) if named else None})
        return self.model_copy(update={name: False})
