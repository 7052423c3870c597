"""pydantic-ai: the GenAI conventions, with the reply's schema and tools in an attribute of its own."""

from dataclasses import replace

from saidwhy.proxy.offline.forms.calls import FULLER_SOURCE, Origin, Rebuilt
from saidwhy.proxy.offline.forms.traces import genai
from saidwhy.proxy.offline.forms.traces.span import LENGTH_LIMIT, Span
from saidwhy.proxy.offline.forms.values import fields, first
from saidwhy.proxy.providers.places import listed

_REQUEST = "model_request_parameters"


def wrote(span: Span) -> bool:
    return _REQUEST in span.attributes and genai.wrote(span)


def origin(span: Span) -> Origin:
    return replace(genai.origin(span), source="pydantic_ai")


def rewrite(span: Span) -> Rebuilt:
    rebuilt = genai.begin(span)
    genai.add_messages(span, rebuilt, "leave `include_content` on in `InstrumentationSettings`")
    line, request = rebuilt.line, fields(span.attributes[_REQUEST])
    if not request:
        rebuilt.lose("detail", "the reply's schema", LENGTH_LIMIT)
    tools = [*listed(request.get("function_tools")), *listed(request.get("output_tools"))]
    if tools:  # Only here is it said which are strict.
        line["tools"] = [genai.chat_tool(tool) for tool in tools]
    if tools and request.get("allow_text_output") is False:
        line["tool_choice"] = "required"
    if request.get("output_mode") == "native":
        wanted = request["output_object"]
        about = {
            name: wanted[name] for name in ("name", "description", "strict") if wanted.get(name) is not None
        }
        schema = {"name": "final_result", **about, "schema": wanted["json_schema"]}
        line["response_format"] = {"type": "json_schema", "json_schema": schema}
    if first(request, "native_tools", "builtin_tools"):
        rebuilt.lose("turns", "the tools that the provider runs", FULLER_SOURCE)
    return genai.finish(span, rebuilt)
