"""Names as people type them: in any letter case, and with stray spaces."""

from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


def folded(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def meant(typed: str, names: Iterable[str]) -> str:
    """The one of `names` that was typed. If there is none, or two fit, the text as it is."""
    fitting = {name for name in names if folded(name) == folded(typed)}
    return fitting.pop() if len(fitting) == 1 else typed


class TypedByHand(BaseModel):
    """Its texts lose the spaces around them, and its fixed choices are taken in any letter case."""

    model_config = ConfigDict(str_strip_whitespace=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: Any, info: ValidationInfo) -> Any:
        choices = _choices(cls.model_fields[info.field_name or ""].annotation)
        if isinstance(value, list) and choices:
            return [meant(item, choices) if isinstance(item, str) else item for item in value]
        return meant(value.strip(), choices) if isinstance(value, str) else value


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [choice for choice in get_args(annotation) if isinstance(choice, str)]
    return [choice for part in get_args(annotation) for choice in _choices(part)]
