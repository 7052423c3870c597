"""A dozen short items that the served model must read right before it reads anything real."""

from saidwhy.detectors.core.reader import Reader

VERSION = "1"
"""A result holds only for the prompts and items that it was earned on."""


async def passes(reader: Reader, at_once: int = 1) -> bool:
    """Uses only `reader.answer`. Raises `Inconclusive` if a call fails before the result is sure."""
    raise NotImplementedError
