"""What can be read from a reply's form alone. It is exact, or it abstains.

Each format has a file that takes it apart into `Field`s, and `text_reply` tries them in order. `decision` says
which fields count, and `values` makes answers of them. `question` and `schema` read what the request offers.
"""

from saidwhy.detectors.reading.syntax.answers import answer_in, choices, value_like
from saidwhy.detectors.reading.syntax.comparison import same

__all__ = ["answer_in", "choices", "same", "value_like"]
