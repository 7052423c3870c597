"""Long regular expressions, written as one alternative a line."""

import re


def any_of(*alternatives: str) -> re.Pattern[str]:
    """Matches any of them, in either case."""
    return re.compile("|".join(f"(?:{one})" for one in alternatives), re.IGNORECASE)


def words(listed: str) -> str:
    """A group that matches any one of the listed words. `_` stands for a space within one."""
    return rf"\b(?:{'|'.join(listed.split()).replace('_', ' ')})\b"
