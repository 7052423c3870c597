"""A reading's body: a fresh request to the served model, with our sheet and none of the caller's prompt."""

from dataclasses import replace

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.library.litellm import acts_unasked
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.providers.api import Request
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.hosts import known_provider
from saidwhy.proxy.providers.prompts import Prompt
from saidwhy.proxy.providers.replays import Replay, bypass_gateway_cache
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tokens import count_input


def acting_model() -> Inconclusive:
    return Inconclusive("no_reader", "This model can search or run tools unasked, so it never reads.")


def check_reads_inertly(prompt: Prompt, served_by: str | None) -> None:
    """A reading carries no tools and no state, so only what comes with the model itself can forbid one."""
    ran_tools = prompt.obstacle == "provider_tools"
    unasked = ran_tools and not APIS[prompt.api].obstacle(Request(prompt.path, prompt.body))
    if unasked or acts_unasked(prompt.model) or acts_unasked(served_by):
        raise acting_model()


def build_reading(
    prompt: Prompt,
    sheet: Sheet,
    style: Style,
    *,
    output_limit: int,
    upstream: str,
    served_by: str | None = None,
    served_headers: Headers = (),
) -> Replay:
    api = APIS[prompt.api]
    served = Request(prompt.path, prompt.body, known_provider(upstream), served_by)
    if not style.system_role:
        sheet = replace(sheet, material=f"{sheet.brief}\n\n{sheet.material}")
    request = replace(served, body=api.reading(served, sheet, style))
    if style.system_role:
        api.set_system(request.body, sheet.brief)
    api.prepare(request, output_limit)
    bypass_gateway_cache(request.body, prompt, served_headers)
    bound, estimate = count_input(request.body, prompt.model, None, ())
    return Replay(request.path, request.body, output_limit, bound, estimate)
