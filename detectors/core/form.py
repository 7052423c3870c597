"""What a request declares about its reply, outside the conversation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Schema = Mapping[str, Any]
"""A JSON Schema, as the caller wrote it. It may be malformed."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    parameters: Schema = field(default_factory=dict)


@dataclass(frozen=True)
class Form:
    schema: Schema | None = None
    """Of a reply that has to be JSON."""
    tools: tuple[Tool, ...] = ()
    must_call: bool = False
    """Whether the reply has to call a tool. If the request names which, `tools` holds only that one."""
    other_tools: bool = False
    """Whether there are tools that `tools` cannot describe, such as a provider's shell or search."""
    partial_history: bool = False
    """Whether the provider holds, cuts or has summarised a part of the conversation."""

    @property
    def offers_tools(self) -> bool:
        return bool(self.tools) or self.other_tools
