"""Words apart from their typesetting: case, Markdown, TeX, quotation marks."""

import re
import unicodedata
from typing import NamedTuple

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words, so that each character has to count as one."""

_WORD = re.compile(
    rf"[{UNSPACED}]|(?:(?<![\w)])-)?\d++(?:[.,]\d++)*+"
    rf"|(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])++(?:['’]t\b)?"
    r"|(?<=\w)[+#]++|(?<=\b[A-Z])-(?![\w-])|[<>=≤≥]"
)
_DECORATION = re.compile(r"\*\*|(?<!\w)__|__(?!\w)|`|\\[()\[\]]|\\[,;! ]|\A[☀-➿🌀-🫿\ufe0f]++ (?=[*\w])")
_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox)\s?\{([^{}]*+)\}")
_ENDING, _LAST_Y = re.compile(r"(?<=\w{3})(?:ed|al|e|(?<!s)s)$"), re.compile(r"(?<=\w{3})y$")
_QUOTES = "\"'“”‘’„«»「」"


class Word(NamedTuple):
    folded: str
    start: int
    end: int


def words(text: str) -> list[Word]:
    return [Word(_fold(found[0]), *found.span()) for found in _WORD.finditer(text)]


def folded(text: str) -> tuple[str, ...]:
    """What two spellings of one name share: "NOT_SPAM" and "not spam", "The Nile" and "Nile"."""
    said = tuple(word.folded for word in words(text))
    return said[1:] if len(said) > 1 and said[0] in ("a", "an", "the") and said[1].isalnum() else said


def _fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def spoken(identifier: str) -> str:
    """`issueRefund` and `issue_refund` as "issue refund"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", identifier).strip().lower()


def plain(text: str) -> str:
    """Without Markdown emphasis, a leading emoji, TeX delimiters, or the quotes and full stop around it."""
    text = _DECORATION.sub("", _WRAPPER.sub(r" \1", text)).replace("\\$", "$").replace("\\%", "%")
    text = text.strip().strip(f" *_{_QUOTES}").rstrip(f".。,;: *{_QUOTES}")
    return text.strip("$ ") if text.startswith("$") and text.endswith("$") else text


def is_token(text: str) -> bool:
    """Whether it is a single word, code or number, as a label is and free text is not."""
    if re.search(f"[{UNSPACED}]", text):
        return len(text) <= 5 and text.isalnum()
    return len(text) <= 80 and len(text.split()) == 1


def is_name(text: str) -> bool:
    """As "George Eliot" is."""
    return 0 < len(text.split()) <= 4 and all(word[0].isupper() and is_token(word) for word in text.split())


def is_short(text: str, most_words: int = 6) -> bool:
    length = len(text.split()) + len(re.findall(f"[{UNSPACED}]", text[:200])) // 2
    return length <= most_words and len(text) <= 20 * most_words


def stem(word: str) -> str:
    """Without an English ending, so that "Denied" meets "deny"."""
    return _ENDING.sub("", _LAST_Y.sub("i", word))
