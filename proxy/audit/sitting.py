"""The served model during its exam, which also finds the form of request that its server takes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.audit.attempts import refused
from saidwhy.proxy.audit.client import Rejected
from saidwhy.proxy.providers import Style

_BAD_REQUEST = (400, 422)


class NoRoom(Inconclusive):
    def __init__(self) -> None:
        super().__init__("too_large", "The text does not fit in the reader's context.")


@dataclass
class Sitting:
    name: str
    ask: Callable[[Sheet, Style], Awaitable[Reply]]
    style: Style = field(default_factory=Style)
    settled: bool = False
    """Once the server has taken a form, a refusal is about something else."""

    async def admit(self) -> None:
        """The exam is the admission."""

    async def answer(self, sheet: Sheet) -> str:
        """A reply that was cut short or declined is returned too, for the exam to mark as wrong."""
        while True:
            try:
                reply = await self.ask(sheet, self.style)
            except NoRoom:
                if self.settled or not self.style.roomy:
                    raise
                self.style = self.style.model_copy(update={"roomy": False})
            except Rejected as rejection:
                plainer = rejection.status in _BAD_REQUEST and self.style.after(rejection.body)
                if self.settled or not plainer:
                    raise refused(rejection.status) from None
                self.style = plainer
            else:
                self.settled = True
                return reply.text
