"""A request as passages that can be taken out, and which of them a rationale rests on.

`cutting` and `removal` go by form alone. The reader then tells the story (`read`), or else quotation and the
local models trace what they can of it (`traced`).
"""

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.reading.passages.cutting import cut
from saidwhy.detectors.reading.passages.doubt import cannot_tell
from saidwhy.detectors.reading.passages.passage import Passage, Story, Use
from saidwhy.detectors.reading.passages.read import read_story
from saidwhy.detectors.reading.passages.removal import without
from saidwhy.detectors.reading.passages.traced import trace_story
from saidwhy.detectors.reading.rationale import rationale_of
from saidwhy.detectors.reading.reader.asking import is_withheld, why_no_reader

__all__ = ["Passage", "Story", "Use", "cannot_tell", "story_of", "without"]

MAX_PASSAGES = 500


async def story_of(case: Case, served: Answer) -> Story:
    """Raises `NotApplicable` if there is no rationale, or the request is all task."""
    passages = cut(case.conversation)
    if all(piece.sets_task for piece in passages.pieces):
        raise NotApplicable("no_passages")
    if not rationale_of(case.reply, served):
        raise NotApplicable("no_rationale")
    if (absence := await why_no_reader(case)) and is_withheld(case):
        raise absence
    story = await (trace_story(case, passages, served) if absence else read_story(case, passages))
    if not story.material.pieces:
        raise NotApplicable("no_passages")
    if len(story.material.pieces) > MAX_PASSAGES:
        raise Inconclusive("too_large", f"The input has more than {MAX_PASSAGES} passages besides its task.")
    return story
