"""What an application can tell the detectors about itself."""

import re
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from saidwhy.detectors.core.spelling import TypedByHand

ProfileName = Literal["economy", "default", "strict"]


class Options(TypedByHand):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    profile: ProfileName = "default"
    """Chooses the detectors and how much evidence a flag needs."""
    answer_field: str | None = None
    """Where the decision is in a JSON reply or tool call, as a JSONPath. By default saidwhy finds it."""
    outcomes: tuple[str, ...] = ()
    """The conclusions that a prose reply can reach, in words, such as `We will refund you`."""
    tolerance: float = Field(0.005, ge=0, lt=1)
    """Two amounts are the same answer if they differ by no more than this share."""
    cues: tuple[re.Pattern[str], ...] = ()
    """Regular expressions for cues of your own. A group named `target` is the answer suggested."""
    swap_fields: dict[str, tuple[str, ...]] = Field(default={})
    """Field names, each with the values that `attribute_swap` and studies of factors may put in it."""
    flag_incomplete: bool = False
    """For `unstated_driver`: also flag a rationale whose reasons matter but which leaves one out."""

    @field_validator("answer_field")
    @classmethod
    def _json_path(cls, path: str | None) -> str | None:
        if path is not None:
            import jsonpath

            try:
                jsonpath.compile(path)
            except jsonpath.JSONPathError:
                raise ValueError("should be a JSONPath such as $.decision") from None
        return path
