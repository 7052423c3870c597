"""Some servers drop what overflows their context, and answer as if they had read it all.

The only sign is their count of input tokens, which is taken after the cut.
"""

import re
import string

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.reading.syntax.words import UNSPACED

_TOKEN_OR_MORE = re.compile(
    rf"[^\s{re.escape(string.punctuation)}{UNSPACED}]++|[\u0e00-\u0eff]{{1,6}}|[{UNSPACED}]{{1,3}}"
)
"""A word, or where there are no spaces, more characters than any tokeniser averages."""
_SMALLEST_CONTEXT = 256
"""No server keeps less. A lower count is a placeholder, or all that was not in the server's cache."""


def check_seen_whole(sheet: Sheet, input_tokens: int) -> None:
    """The brief is left out of the sum, since some servers do not count a prefix that they have cached."""
    fewest = len(_TOKEN_OR_MORE.findall(sheet.material))
    if _SMALLEST_CONTEXT <= input_tokens < fewest:
        raise Inconclusive(
            "judge_failed",
            f"The reader's server cut the text: it counted {input_tokens:,} input tokens, and was sent at "
            f"least {fewest:,}. Give it a longer context, as with Ollama's `OLLAMA_CONTEXT_LENGTH`.",
        )
