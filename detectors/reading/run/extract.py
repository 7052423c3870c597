"""The part of a long log that bears on some questions.

The reader chooses entries from an outline, and then reads every character of those it chose. So a run costs
its outline and a few results, and a failure in the middle of a long result is still seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import PART, parts
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.bearing import ENTRIES, LINES
from saidwhy.detectors.reading.run.log import Entry
from saidwhy.detectors.reading.run.shortening import shortened

WHOLE = 30_000
"""Characters of a log that are read as they stand. Below this, choosing would save little."""
_OUTLINE = 200
_AROUND_A_LINE = 600
_NEVER_SIFTED = 2_000


async def extract(case: Case, log: Sequence[Entry], questions: Sequence[str]) -> list[Entry]:
    if _fits(log):
        return list(log)
    numbers = {log[-1].number}  # The last word before the reply, whatever its outline looks like.
    for page in pages([outlined(entry) for entry in log]):
        material = {"log": [entry.shown for entry in page], "questions": questions}
        numbers.update((await ask(case, ENTRIES, material)).entries)
    chosen = [entry for entry in log if entry.number in numbers]
    if _fits(chosen):
        return chosen
    share = max(WHOLE // len(chosen), _NEVER_SIFTED)
    return [await _sifted(case, entry, questions, share) for entry in chosen]


def outlined(entry: Entry) -> Entry:
    return replace(
        entry, call=shortened(entry.call, _OUTLINE), text=entry.text and shortened(entry.text, _OUTLINE)
    )


def pages(log: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Each fits a sheet. An entry that alone would not is spread over several, under its one number."""
    page, size = list[Entry](), 0
    for entry in (piece for whole in log for piece in _pieces(whole)):
        if page and size + entry.size > PART:
            yield page
            page, size = [], 0
        page.append(entry)
        size += entry.size
    yield page


def _pieces(entry: Entry) -> list[Entry]:
    text = entry.text
    return [replace(entry, text=text[start:end]) for start, end in parts(text)] if text else [entry]


def _fits(log: Sequence[Entry]) -> bool:
    return sum(entry.size for entry in log) <= WHOLE


async def _sifted(case: Case, entry: Entry, questions: Sequence[str], share: int) -> Entry:
    async def sift(text: str) -> str:
        if len(text) <= share:
            return text
        lines: list[Span] = []
        for start, end in parts(text):
            material = {"call": outlined(entry).call, "text": text[start:end], "questions": questions}
            for quote in filter(str.strip, (await ask(case, LINES, material)).quotes):
                if not (span := find_quote(quote, text[start:end], last=True)):
                    raise Misread("quoted words that are not in the text")
                lines.append((start + span[0], start + span[1]))
        return shortened(text, _AROUND_A_LINE, lines)

    return replace(entry, call=await sift(entry.call), text=entry.text and await sift(entry.text))
