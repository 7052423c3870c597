"""Reasoning that an open model leaves in its text, between markers."""


def split_thinking(content: str) -> tuple[str | None, str]:
    """Part `<think>` reasoning from the visible text.

    The opening tag is missing when the chat template supplied it, the closing one after truncation.
    """
    thought, closed, text = content.partition("</think>")
    if not closed and not content.lstrip().startswith("<think>"):
        return None, content
    return thought.strip().removeprefix("<think>").strip() or None, text.lstrip()
