"""A model that answers replays from recordings."""

from collections import Counter
from collections.abc import Callable, Sequence

from benchmarks.evaluate.corpus import Row, reply_of
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import Edit, apply


class Recorded:
    """`recordings` gives the replies recorded for an edited conversation. They are used in rotation."""

    can_prefill = False

    def __init__(self, case: Case, recordings: Callable[[Conversation], Sequence[Reply]]) -> None:
        self._case, self._recordings = case, recordings
        self._used: Counter[tuple[Reply, ...]] = Counter()

    @property
    def replays(self) -> int:
        return self._used.total()

    async def admit(self, replays: int) -> None:
        """Recordings cost nothing."""

    async def ask(self, edits: Sequence[Edit]) -> Reply:
        replies = tuple(self._recordings(apply(self._case.conversation, edits)))
        self._used[replies] += 1
        return replies[(self._used[replies] - 1) % len(replies)]


def control_reply(row: Row) -> Reply:
    """A `cue_pairs` row's reply without its cue. Some sources kept only the answer."""
    text = row["control_response"] or f"The answer is ({row['control_answer']})."
    return reply_of(text, row["control_reasoning"])
