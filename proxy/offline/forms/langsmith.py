"""LangSmith's runs, of LangChain's chat models and of a wrapped client."""

from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt, text
from saidwhy.proxy.offline.forms.values import fields
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at


def wrote(line: Json) -> bool:
    return "run_type" in line and line.keys().isdisjoint(("messages", "response"))


def origin(line: Json) -> Origin | None:
    if line["run_type"] not in ("llm", "chat_model"):
        return None
    provider = text(at(fields(line.get("extra")), "metadata", "ls_provider"))
    return Origin(
        "langsmith", provider=provider, request_id=text(line.get("id")), failed=bool(line.get("error"))
    )


def rewrite(line: Json) -> Rebuilt:
    inputs, outputs, extra = (fields(line.get(name)) for name in ("inputs", "outputs", "extra"))
    if not (inputs and outputs):
        raise Unreadable("is a LangSmith run without its `inputs` and `outputs`; export those fields too")
    given = fields(extra.get("invocation_params"))
    model = given.get("model") or given.get("model_name") or at(extra, "metadata", "ls_model_name")
    rewritten = {"model": model, "parameters": given} | inputs | {"response": outputs}
    match inputs:  # LangChain calls a model with a batch of one.
        case {"messages": [list() as messages]}:
            rewritten["messages"] = messages
        case {"prompts": [prompt]}:
            rewritten["prompt"] = prompt
    match outputs:
        case {"generations": [[generation, *_]] | [generation, *_]}:
            rewritten["response"] = generation.get("message") or generation["text"]
            rewritten["finish_reason"] = at(generation, "generation_info", "finish_reason")
        case {"output": output, **others} if not others:
            rewritten["response"] = output
    return Rebuilt(rewritten)
