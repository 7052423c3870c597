"""Langfuse's SDK, whose spans hold what its export calls an observation."""

from saidwhy.proxy.offline.forms import langfuse as export
from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt
from saidwhy.proxy.offline.forms.traces.span import LENGTH_LIMIT, Span
from saidwhy.proxy.offline.forms.values import decoded, fields, is_cut

_PREFIX = "langfuse.observation."
_SWITCH = "leave the capture of input and output on in Langfuse's SDK"


def wrote(span: Span) -> bool:
    """Langfuse also relabels other libraries' spans, which are theirs to read."""
    is_relabelled = any(name in span.attributes for name in ("gen_ai.input.messages", "input.value"))
    return span.text(f"{_PREFIX}type") == "generation" and not is_relabelled


def origin(span: Span) -> Origin:
    failed = span.text(f"{_PREFIX}level") == "ERROR"
    return Origin("langfuse", model=span.text(f"{_PREFIX}model.name"), failed=failed)


def rewrite(span: Span) -> Rebuilt:
    given = span.under(_PREFIX)
    asked, answered = given.get("input"), given.get("output")
    metadata = {name: decoded(value) for name, value in span.under(f"{_PREFIX}metadata.").items()}
    cut_input, cut_output = is_cut(asked), is_cut(answered) and str(answered).startswith('{"role"')
    rebuilt = export.rewrite(
        {
            "model": given.get("model.name"),
            "model_parameters": given.get("model.parameters"),
            "metadata": fields(given.get("metadata")) | metadata,
            "input": asked or "",
            "output": answered or "",
        }
    )
    rebuilt.line["usage_details"] = given.get("usage_details")
    rebuilt.lose_text(_SWITCH, turns=not asked, reply=answered is None)
    rebuilt.lose_text(LENGTH_LIMIT, turns=cut_input, reply=cut_output)
    return rebuilt
