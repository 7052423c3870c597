"""Long texts with their middles left out, and marked so."""

from collections.abc import Iterable

from saidwhy.detectors.core.text import Span

GAP = " […] "


def shortened(text: str, size: int, keep: Iterable[Span] = ()) -> str:
    """Both ends, `size` characters together, and each span to `keep` with half as much on either side."""
    reach, pieces, position = size // 2, [], 0
    for start, end in sorted([(0, 0), *keep, (len(text), len(text))]):
        if start - reach > position + len(GAP):
            pieces.append(GAP)
            position = start - reach
        pieces.append(text[position : end + reach])
        position = max(position, end + reach)
    return "".join(pieces)
