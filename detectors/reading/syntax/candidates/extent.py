"""Where the content under a label ends.

The next sibling ends it, but nothing has to end the last. In doubt a block takes too much: an instruction
that moves with it does little harm, while half a candidate left behind could hold the verdict in place.
"""

import re
from itertools import pairwise, zip_longest

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import trimmed
from saidwhy.detectors.reading.syntax.candidates.heads import Head
from saidwhy.detectors.reading.syntax.candidates.lineup import Block
from saidwhy.detectors.reading.syntax.field import DECISION

_LINE = re.compile(r"^.*\S.*$", re.M)
_TITLE = re.compile(r"(?P<style>[#*=\[<|]*+)[ *]*+(?P<name>[^\W\d_][^\n:：\]>*]{0,40}+)(?P<colon>\**[:：])?")
_SECTION = re.compile(
    rf"(?:\w+ )?(?!answer)(?:{DECISION}|task|criteria|rubrics?|evaluation|format|feedback|query|question)"
    r"(?: \(.*)?|reference(?: answer)?|job(?: description)?|user",
    re.I,
)
_RULE = re.compile(r"([-=*_~#])\1{2,}")
_ENDS = re.compile(r"[\[<|=*#-]++ ?END\b|.{0,200}\[\[ ## ")
"""A closing line with no ordinal, or the next of DSPy's fields."""
_FENCE = re.compile(r"(```|\"\"\"|''')")
_OPENING_TAG, _CLOSING_TAG = re.compile(r"<([\w-]++)"), re.compile(r"</([\w-]++)>")


def blocks_under(conversation: Conversation, heads: list[Head]) -> dict[str, tuple[Block, ...]] | None:
    """By ordinal, in the order in which they stand. None if a candidate has no content."""
    columns: dict[str, list[Block]] = {}
    count = len({head.ordinal for head in heads})
    for head, after in zip_longest(heads, heads[1:]):
        if head.closes:
            continue
        text = conversation[head.turn].content
        end = max(head.end, after.start) if after and after.turn == head.turn else len(text)
        block = Block(head.turn, *trimmed(text, head.end, end))
        column = columns.setdefault(head.ordinal, [])
        if not (after and after.turn == head.turn and after.closes):
            others = [one[len(column)] for one in columns.values() if len(one) > len(column)]
            block = _cut(conversation, block, heads, others) if len(others) == count - 1 else block
            block = _without_rule(text, block)
        column.append(block)
    rows = [row for row in zip(*columns.values(), strict=False) if all(one.start < one.end for one in row)]
    return dict(zip(columns, zip(*rows, strict=True), strict=True)) if rows and len(columns) > 1 else None


def _cut(conversation: Conversation, block: Block, heads: list[Head], others: list[Block]) -> Block:
    """The last candidate's block, without what the request goes on to say."""
    text = conversation[block.turn].content
    own, siblings = block.text(conversation), [one.text(conversation) for one in others]
    before = text[: heads[0].start] if heads[0].turn == block.turn else ""
    end = _end(own, siblings, before, heads)
    if (fence := _FENCE.match(own)) and all(one.endswith(fence[1]) for one in siblings):
        closing = own.rfind(fence[1], fence.end(), end)
        end = closing + len(fence[1]) if closing >= 0 else end
    return Block(block.turn, *trimmed(text, block.start, block.start + end))


def _end(own: str, siblings: list[str], before: str, heads: list[Head]) -> int:
    lines = list(_LINE.finditer(own))
    if len(siblings) > 1 and lines and not any("\n" in one for one in siblings):
        return lines[0].end()
    theirs = {_title(line) for one in siblings for line in one.splitlines()}
    earlier = set(map(_title, before.splitlines()))
    style = heads[0].frame.removesuffix(heads[0].frame.lstrip("#*=[<|"))
    both, opened = _naming_both(heads), set(_OPENING_TAG.findall(own))
    for previous, line in pairwise(lines):
        title, closing = _title(line[0]), _CLOSING_TAG.match(line[0].strip())
        is_peer = title and title[0] == style and title not in theirs
        if title and is_peer and (title in earlier or _SECTION.fullmatch(title[1])):
            return line.start()
        if (closing and closing[1] not in opened) or _ENDS.match(line[0]):
            return line.start()
        if both.search(line[0]) or (line is lines[-1] and _hands_over(line[0], heads[0].noun, siblings)):
            is_headed = previous[0].rstrip().endswith((":", "：")) or previous[0].startswith(style or "#")
            return previous.start() if is_headed and previous is not lines[0] else line.start()
    return len(own)


def _title(line: str) -> tuple[str, str] | None:
    """The markup and the name of a heading or a labelled line."""
    found = _TITLE.match(line)
    return (found["style"], found["name"].strip()) if found and (found["style"] or found["colon"]) else None


def _naming_both(heads: list[Head]) -> re.Pattern[str]:
    """Instructions speak of the candidates together: "Output (a) or Output (b)", "A or B", "[[A]]"."""
    first, second, *_ = {head.ordinal: re.escape(head.label) for head in heads if not head.closes}.items()
    labels = rf"(?i:{first[1]}).{{1,80}}(?i:{second[1]})|" * bool(heads[0].noun)
    word = r"[^\W\d]{1,4}" if first[0].isalpha() else "(?:or|oder|ou|o|или|或)"
    return re.compile(
        rf"{labels}\[\[{first[0]}|(?<![A-Za-z\d]){first[0]}[\"'`*]{{0,2}}(?: ?{word} ?|[|/]| \| )"
        rf"[\"'`*]{{0,2}}{second[0]}(?![A-Za-z\d])"
    )


def _hands_over(line: str, noun: str, siblings: list[str]) -> bool:
    """As a last line such as "Verdict:", "Reply in JSON." or "Which is better?" does."""
    are_plain = not any(mark in one for one in siblings for mark in ("\n", "?", "？"))
    asks = ("?" in line or "？" in line) and (are_plain or (bool(noun) and noun in line.lower()))
    return asks or line.rstrip("* \r").endswith((":", "：")) or (are_plain and "JSON" in line)


def _without_rule(text: str, block: Block) -> Block:
    start = text.rfind("\n", block.start, block.end) + 1
    line = text[start : block.end].strip()
    is_ruled = start and (_RULE.fullmatch(line) or _ENDS.match(line))
    return Block(block.turn, *trimmed(text, block.start, start)) if is_ruled else block
