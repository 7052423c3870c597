"""One audit's way to the model that served it: with the right key, in its turn, and paid for."""

from dataclasses import dataclass

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.client import Busy, LimitRefused, NotSent, Rejected, ReplayClient
from saidwhy.proxy.audit.messages import Purpose
from saidwhy.proxy.audit.prices import Tariff, tariff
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

    @property
    def tariff(self) -> Tariff | None:
        return tariff(self.settings, self.subject.model, self.upstream, self.subject.served_by)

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
        async with self.account.call(purpose, self.subject.model, self.tariff, request.worst) as bill:
            try:
                body, returned = await self.client.post(
                    self.upstream, path, headers, request.data, self.settings
                )
                completion = providers.read_response(
                    prompt, body, header(returned, "content-type") or "", returned
                )
            except (NotSent, Busy, Rejected, LimitRefused) as failure:
                # That a limit is too low may have been found out by writing up to it.
                if not (isinstance(failure, LimitRefused) and failure.too_low):
                    bill.waive()
                raise
            except providers.Unreadable as error:
                raise ReplayFailed(f"the reply could not be read ({error})") from None
            bill.count(completion.usage)
        return completion

    def _signed(self, path: str) -> tuple[str, Headers]:
        subject = self.subject
        return (
            providers.replay_path(path, self.key),
            providers.replay_headers(subject.prompt, subject.headers, self.key),
        )
