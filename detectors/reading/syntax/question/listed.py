"""Options that a prompt lists: lettered, numbered or bulleted."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from saidwhy.detectors.core.answer import Option
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.syntax.words import plain

_MARK = r"""(?:(?:Option|Choice)\ )?
    (?: [(\[]\ ?(LABEL)\ ?[)\]][.:]? | "?(LABEL)(?:\)|"?[.:](?=[\s*])|\ [-–—](?=\ )) )"""
_LINE = r"^(?:[ \t>*•←-⯿🌀-🫿\ufe0f-]|\[[ xX✓✔]\](?=\ \W?\w\w?[.):]))*+"
"""A bullet, a tick or a box before an option belongs to that option's line."""
_LETTERED = re.compile(_LINE + _MARK.replace("LABEL", "[A-Za-z]"), re.M | re.X)
_IN_A_LINE = re.compile(r"(?<![^\s{*])(?<![-+/=] )" + _MARK.replace("LABEL", "[A-Za-z]"), re.X)
_NUMBERED = re.compile(_LINE + _MARK.replace("LABEL", r"\d\d?"), re.M | re.X)
_BULLETS = re.compile(r"(?:^[ \t]*+[-*•] [^\n]++\n?){2,}+", re.M)
_INVITATION = re.compile(
    r"\b(?:options|choices|candidates|categories|labels|classes|intents|one of|which of|which one"
    r"|choose|pick|select|classify|categori[sz]e)\b[^\n]*+\s*+\Z|\bwhich\b[^\n?]*+\?\s*+\Z",
    re.I,
)
_GLOSS = re.compile(r": | [-–—] | \(")
_JOINER = re.compile(r"(?:[,;]? or|[,;])$")
_END_OF_ITEM = re.compile(r"\n|(?<=\w\w)[.?](?:\s|$)")
_LONGEST = 1_000


class Listing(NamedTuple):
    options: tuple[Option, ...]
    span: Span


def last_listing(text: str) -> Listing | None:
    """Earlier lists belong to worked examples."""
    if found := _last_run(text, _LETTERED) or _last_run(text, _IN_A_LINE):
        return found
    # Numbers and bullets mostly list facts or rules, so these need an invitation to choose.
    lists = [*_runs(text, _NUMBERED), *(_bullets(found) for found in _BULLETS.finditer(text))]
    invited = [one for one in lists if _INVITATION.search(text[max(0, one.span[0] - 200) : one.span[0]])]
    return max(invited, key=lambda one: one.span, default=None)


def _last_run(text: str, marker: re.Pattern[str]) -> Listing | None:
    runs = list(_runs(text, marker))
    if runs and marker is _LETTERED and len(inline := list(_runs(text, _IN_A_LINE))) > 0:
        # Several options on each line: the run that starts at the same place and goes further.
        start, end = runs[-1].span
        runs += [
            one for one in inline if start <= one.span[0] < end and len(one.options) > len(runs[-1].options)
        ]
    return runs[-1] if runs else None


def counting_up(
    marks: Iterable[re.Match[str]], label: Callable[[re.Match[str]], str], reach: int
) -> list[list[re.Match[str]]]:
    """Each sequence of marks that counts up from A or 1, with under `reach` characters between two."""
    runs: list[list[re.Match[str]]] = []
    for mark in marks:
        if label(mark) in ("A", "a", "1"):
            runs.append([mark])
        elif (
            runs and label(mark) == _after(label(last := runs[-1][-1])) and mark.start() - last.end() < reach
        ):
            runs[-1].append(mark)
    return [run for run in runs if len(run) > 1]


def _runs(text: str, marker: re.Pattern[str]) -> Iterable[Listing]:
    listings = (_listing(text, run) for run in counting_up(marker.finditer(text), _label, _LONGEST))
    return (one for one in listings if all(option.text for option in one.options))


def _label(mark: re.Match[str]) -> str:
    return mark[1] or mark[2]


def _after(label: str) -> str:
    return str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)


def _listing(text: str, marks: list[re.Match[str]]) -> Listing:
    last = marks[-1].end()
    rest = text[last : last + _LONGEST]
    rest = rest[: len(rest) - len(rest.lstrip())] + rest.lstrip().partition("\n")[0]
    if "\n" not in text[marks[-2].end() : last]:
        rest = _END_OF_ITEM.split(rest, maxsplit=1)[0]
    ends = [*(mark.start() for mark in marks[1:]), last + len(rest)]
    texts = (
        _JOINER.sub("", text[mark.end() : end].strip().removesuffix('"}'))
        for mark, end in zip(marks, ends, strict=True)
    )
    options = (Option(plain(one), _label(mark).upper()) for mark, one in zip(marks, texts, strict=True))
    return Listing(tuple(options), (marks[0].start(), ends[-1]))


def _bullets(found: re.Match[str]) -> Listing:
    items = (_GLOSS.split(line.strip()[2:], maxsplit=1)[0] for line in found[0].splitlines())
    return Listing(tuple(Option(text) for item in items if (text := plain(item))), found.span())
