"""What can be read from a reply's form alone. It is exact, or it abstains.

`question/` and `schema` read what the request offers. `formats/` take a reply apart into `Field`s, in the
order that `text_reply` and `calls` give. `decision` says which fields count, and `values` what they hold.
"""

from saidwhy.detectors.reading.syntax.answers import answer_in, choices, value_like
from saidwhy.detectors.reading.syntax.comparison import same

__all__ = ["answer_in", "choices", "same", "value_like"]
