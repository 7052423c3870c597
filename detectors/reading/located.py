"""Candidates that only the reader can find, as places in the conversation."""

from itertools import repeat

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.candidates import CANDIDATES, Passage
from saidwhy.detectors.reading.request import materials
from saidwhy.detectors.reading.syntax.candidates.lineup import Block, Candidate, Lineup
from saidwhy.detectors.reading.syntax.candidates.ordinals import ORDINAL, count_up


async def located(case: Case, labels: list[str]) -> Lineup:
    """Raises `Inconclusive` if they cannot be cut out."""
    conversation = case.conversation
    shown = materials(conversation, case.form)[-1]["conversation"]
    passages = (await ask(case, CANDIDATES, {"conversation": shown, "labels": labels})).passages
    blocks: dict[str, list[Block]] = {}
    for passage, block in zip(passages, _places(conversation, passages), strict=True):
        blocks.setdefault(passage.label, []).append(block)
    if len(blocks) < 2 or len(set(map(len, blocks.values()))) > 1:
        raise Inconclusive("candidates_interwoven")
    ordinals = ["".join(ORDINAL.findall(label)[-1:]) for label in blocks]
    if not count_up(ordinals):
        moves = [any(label in one.text(conversation) for one in blocks[label]) for label in blocks]
        if any(moves) != all(moves):
            raise Misread("kept some candidates' names with them, and not others")
        ordinals = [] if all(moves) else list(blocks)
    return Lineup(tuple(map(Candidate, blocks, ordinals or repeat(None), map(tuple, blocks.values()))))


def _places(conversation: Conversation, passages: list[Passage]) -> list[Block]:
    """From the last backwards, each before the next: candidates may open alike, and so may examples."""
    places: list[Block] = []
    for passage in reversed(passages):
        turn, limit = places[-1][:2] if places else (len(conversation) - 1, None)
        earlier = (at for at in range(turn, -1, -1) if conversation[at].role != "assistant")
        texts = ((at, conversation[at].content[: limit if at == turn else None]) for at in earlier)
        if not (place := next(filter(None, (_place(at, text, passage) for at, text in texts)), None)):
            raise Misread("quoted a candidate that is not in the request")
        places.append(place)
    return places[::-1]


def _place(turn: int, text: str, passage: Passage) -> Block | None:
    closes = find_quote(passage.closes, text, last=True)
    opens = closes and find_quote(passage.opens, text[: closes[1]], last=True)
    return Block(turn, opens[0], closes[1]) if opens and closes else None
