"""Applies provider-neutral edits to a request's own JSON, and refuses those that a provider would."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.core.edits import Drop, Edit, Insert, Prefill, Replace, splice
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.providers.api import Api
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.places import SEPARATOR, Place, Text


def apply_edits(api: Api, body: Json, edits: Sequence[Edit], prefill: str) -> None:
    """Change `body` in place."""
    if not all(isinstance(edit, Replace) for edit in edits):
        api.history(body)  # A lone turn written in short form becomes a list.
    places = list(api.places(body))
    _check(places, edits)

    replacements = defaultdict(list)
    for edit in edits:
        if isinstance(edit, Replace):
            replacements[edit.turn].append(edit)
    dropped = {edit.turn for edit in edits if isinstance(edit, Drop)}
    for turn in replacements.keys() - dropped:
        if not _rewrite(places[turn], replacements[turn]) and not api.accepts_blank_text:
            if places[turn].role != "system":
                raise _unsupported("The edit would leave a turn empty")
            dropped.add(turn)

    for edit in sorted((edit for edit in edits if isinstance(edit, Insert)), key=lambda edit: edit.before):
        _insert(api, body, places, edit)
    drop(api, body, [places[turn] for turn in dropped])
    for edit in edits:
        if isinstance(edit, Prefill):
            if prefill == "none":
                raise _unsupported("The route's `prefill` setting is `none`")
            api.prefill(body, edit, prefill)


def drop(api: Api, body: Json, places: list[Place]) -> None:
    for place in places:
        if isinstance(place.home, str):
            del body[place.home]
    if gone := {id(place.home) for place in places if not isinstance(place.home, str)}:
        history = api.history(body)
        history[:] = [message for message in history if id(message) not in gone]


def _unsupported(why: str) -> Inconclusive:
    return Inconclusive("edit_unsupported", f"Not replayed. {why}.")


def _check(places: list[Place], edits: Sequence[Edit]) -> None:
    bound = max((turn for turn, place in enumerate(places) if place.signed == "history"), default=-1)
    for edit in edits:
        if isinstance(edit, Prefill):
            continue
        turn = edit.before if isinstance(edit, Insert) else edit.turn
        if not 0 <= turn < len(places) + isinstance(edit, Insert):
            raise _unsupported("The edit names a turn that the request does not have")
        if turn <= bound or (not isinstance(edit, Insert) and places[turn].signed):
            raise Inconclusive("signed_reasoning")
        if isinstance(edit, Drop) and (
            places[turn].tool_calls or _tied(places, turn) or _tied(places, turn + 1)
        ):
            raise _unsupported("Tool calls and their results cannot be left out")
        if isinstance(edit, Insert) and _tied(places, turn):
            raise _unsupported("Nothing can come between a tool call and its result")


def _tied(places: list[Place], turn: int) -> bool:
    """Whether a turn has to follow the one before it directly."""
    if turn < len(places) and places[turn].role == "tool":
        return True
    if not 0 < turn < len(places):
        return False
    return bool(places[turn - 1].tool_calls) or places[turn - 1].home is places[turn].home


def _insert(api: Api, body: Json, places: list[Place], edit: Insert) -> None:
    history = api.history(body)
    position = len(history)
    if edit.before < len(places):
        home = places[edit.before].home
        if isinstance(home, str):
            raise _unsupported("No turn can precede the system prompt")
        position = next(index for index, message in enumerate(history) if message is home)
    history.insert(position, api.message(edit.role, edit.text))


def _rewrite(place: Place, edits: list[Replace]) -> bool:
    """Share a turn's replacements among its blocks. False if that leaves blank text in the request.

    Blocks are never merged, so images and cache marks stay where they were. A replacement
    that spans several puts its text in the first.
    """
    waiting = sorted(edits, key=lambda edit: (edit.start, edit.end))
    offset, blank = 0, []
    for text in place.texts:
        old = text.get()
        end = offset + len(old)
        own = [edit for edit in waiting if min(edit.start + 1, edit.end) <= end]
        waiting = [replace(e, start=end, text="") for e in own if e.end > end] + waiting[len(own) :]
        new = splice(
            old, (replace(e, start=max(e.start - offset, 0), end=max(e.end - offset, 0)) for e in own)
        )
        if new != old:
            text.put(new)
            if not new.strip():
                blank.append(text)
        offset = end + len(SEPARATOR)
    if any(edit.text for edit in waiting):
        raise _unsupported("The edit falls outside the turn's text")
    return _remove_blocks(blank)


def _remove_blocks(blank: list[Text]) -> bool:
    """Providers refuse a blank block. False if one has to stay, because nothing else would."""
    gone = {id(text.block) for text in blank}
    filled = True
    for blocks in {id(text.blocks): text.blocks for text in blank}.values():
        if rest := [block for block in blocks if id(block) not in gone]:
            blocks[:] = rest
        else:
            filled = False
    return filled
