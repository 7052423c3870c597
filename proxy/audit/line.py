"""One audit's way to the model that served it: with the right key, in its turn, and paid for."""

from dataclasses import dataclass

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.account import Account, Usage
from saidwhy.proxy.audit.client import LimitRefused, NotSent, Rejected, ReplayClient
from saidwhy.proxy.audit.messages import Purpose
from saidwhy.proxy.audit.subject import Subject
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Headers, header

_READING = (("X-Saidwhy-Purpose", "read"),)


@dataclass(frozen=True, repr=False)  # No repr: it holds a key.
class Line:
    subject: Subject
    upstream: str
    key: str | None
    settings: Settings
    account: Account
    client: ReplayClient

    def check(self) -> None:
        if self.subject.upstream not in (None, self.upstream):
            raise Inconclusive("no_model", "The route's upstream has changed since this reply was served.")

    def caller(self) -> str:
        """A digest of the credentials that calls go out with. Raises `Inconclusive` if none can."""
        return providers.caller_digest(*self._signed(self.subject.prompt.path))

    async def buy(self, request: providers.Replay, purpose: Purpose) -> providers.Completion:
        prompt = self.subject.prompt
        path, headers = self._signed(request.path)
        headers += _READING if purpose == "read" else ()
        await self.client.back_off.wait_turn(self.upstream)
        worst = Usage(request.input_bound, request.output_limit)
        async with self.account.call(purpose, self.subject.model, worst) as usage:
            try:
                body, returned = await self.client.post(
                    self.upstream, path, headers, request.data, self.settings
                )
                completion = providers.read_response(
                    prompt, body, header(returned, "content-type") or "", returned
                )
            except (NotSent, Rejected, LimitRefused) as failure:
                if _is_free(failure, purpose):
                    usage.input = usage.output = 0
                raise
            except providers.Unreadable as error:
                raise ReplayFailed(f"the reply could not be read ({error})") from None
            usage.correct(completion.input_tokens, completion.output_tokens)
        return completion

    def _signed(self, path: str) -> tuple[str, Headers]:
        subject = self.subject
        return (
            providers.replay_path(path, self.key),
            providers.replay_headers(subject.prompt, subject.headers, self.key),
        )


def _is_free(failure: Exception, purpose: Purpose) -> bool:
    """The exam finds its form by being refused, and a bad key must not drain everyone's budget."""
    if isinstance(failure, LimitRefused):
        return purpose == "read" and not failure.too_low  # Too low is found out by writing up to the limit.
    return isinstance(failure, NotSent) or purpose == "read"
