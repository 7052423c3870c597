"""A reply's Markdown or JSON, laid out for a person.

The text is hostile until shown otherwise. So only the tags named here are written, none takes an
attribute from the text, and links, images and HTML stay the characters that they were. Where a
layout would hide any letter or digit, there is none, and the page shows the text as it is.
"""

import json
from collections.abc import Callable, Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from saidwhy.proxy.review.passages import visible

_LONGEST = 20_000
_DEEPEST = 6
_MARKDOWN = MarkdownIt("zero").enable(
    ["backticks", "blockquote", "emphasis", "escape", "fence", "heading", "hr", "list", "newline", "table"]
)
_TAGS = {"p", "blockquote", "ul", "ol", "li", "em", "strong", "table", "thead", "tbody", "tr", "th", "td"}

Piece = Markup | str
"""Our own markup, or the user's text."""


class _Fields(list[tuple[str, object]]):
    """A JSON object, with its repeated keys."""


def laid_out(text: str, passage: str | None = None, answer: str | None = None) -> Markup | None:
    """With `passage` underlined, and the field that holds `answer` picked out. None if it has no layout."""
    if len(text) > _LONGEST:
        return None
    pieces = _as_json(text, answer) or _as_markdown(text, answer)
    return Markup().join(_underlined(pieces, passage or "")) if pieces else None


def gist(text: str, length: int) -> str:
    """Its first words on one line, without the marks of its layout."""
    pieces = _as_json(text, None) if len(text) <= _LONGEST else None
    pieces = pieces or _as_markdown(text[: 2 * length], None) or [text[: 2 * length]]
    gaps = {
        "<dd>": ": ",
        "<strong>": "",
        "</strong>": "",
        "<em>": "",
        "</em>": "",
        "<code>": "",
        "</code>": "",
    }
    line = " ".join("".join(gaps.get(one, " ") if isinstance(one, Markup) else one for one in pieces).split())
    return line if len(line) <= length else line[:length].rsplit(" ", 1)[0] + " …"


def _as_json(text: str, answer: str | None) -> list[Piece] | None:
    try:  # Numbers stay as they were written.
        value = json.loads(
            text, object_pairs_hook=_Fields, parse_int=str, parse_float=str, parse_constant=str
        )
        return list(_value(value, answer, 0)) if value and isinstance(value, list) else None
    except (ValueError, RecursionError):
        return None


def _value(value: object, answer: str | None, depth: int) -> Iterator[Piece]:
    if depth > _DEEPEST:
        raise ValueError("too deep to read as a list")
    if isinstance(value, _Fields) and value:
        yield Markup('<dl class="fields">')
        for name, item in value:
            decides = isinstance(item, str) and item.casefold() == (answer or "").casefold() != ""
            yield from (Markup("<dt>"), name, Markup('<dd class="decides">' if decides else "<dd>"))
            yield from _value(item, answer, depth + 1)
        yield Markup("</dl>")
    elif isinstance(value, list) and value:
        yield Markup("<ul>")
        for item in value:
            yield Markup("<li>")
            yield from _value(item, answer, depth + 1)
        yield Markup("</ul>")
    else:
        yield value if isinstance(value, str) else "{}" if isinstance(value, _Fields) else json.dumps(value)


def _as_markdown(text: str, answer: str | None) -> list[Piece] | None:
    tokens = _MARKDOWN.parse(shown := visible(text))
    pieces = list(_pieces(tokens, lambda _: None))
    if _letters(pieces) != _letters([shown]):
        return None
    return list(_pieces(tokens, lambda code: _as_json(code, answer)))


def _pieces(tokens: Iterable[Token], as_data: Callable[[str], list[Piece] | None]) -> Iterator[Piece]:
    for token in tokens:
        if token.children is not None:
            yield from _pieces(token.children, as_data)
        elif token.type == "fence":
            data = as_data(token.content) if token.info.strip() in ("", "json") else None
            yield from data or (
                Markup("<pre><small>"),
                token.info,
                Markup("</small>"),
                token.content,
                Markup("</pre>"),
            )
        elif token.type == "code_inline":
            yield from (Markup("<code>"), token.content, Markup("</code>"))
        elif token.type in ("heading_open", "heading_close"):  # A reply must not add to the page's outline.
            yield Markup('<p class="heading">' if token.nesting > 0 else "</p>")
        elif token.type == "list_item_open" and token.info:  # A list would number itself afresh.
            yield from (Markup("<li><span>"), token.info + token.markup, Markup("</span>"))
        elif token.tag in ("br", "hr"):
            yield Markup("<{}>").format(token.tag)
        elif token.tag in _TAGS and not token.hidden:
            yield Markup("<{}>" if token.nesting > 0 else "</{}>").format(token.tag)
        else:
            yield token.content


def _letters(pieces: Iterable[Piece]) -> str:
    return "".join(one for piece in pieces if not isinstance(piece, Markup) for one in piece if one.isalnum())


def _underlined(pieces: list[Piece], passage: str) -> Iterator[Markup]:
    """The passage is found by its letters and digits, which are all that it shares with the layout."""
    wanted = _letters([passage])
    first = _letters(pieces).find(wanted) if wanted else -1
    seen = 0
    for piece in pieces:
        if isinstance(piece, Markup):
            yield piece
            continue
        places = [place for place, one in enumerate(piece) if one.isalnum()]
        inside = places[max(first - seen, 0) : max(first + len(wanted) - seen, 0)] if first >= 0 else []
        seen += len(places)
        if inside:
            parts = piece[: inside[0]], piece[inside[0] : inside[-1] + 1], piece[inside[-1] + 1 :]
            yield Markup("{}<u>{}</u>{}").format(*map(visible, parts))
        else:
            yield escape(visible(piece))
