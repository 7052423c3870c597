"""Which of a request's fields a reply gives as reasons: in its reason codes, in so many words, or as read."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.rationale import rationale_of
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.tasks.reasons import REASONS
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.json_spans import json_values
from saidwhy.detectors.reading.syntax.values import truth
from saidwhy.detectors.reading.syntax.words import folded, is_token, spoken, stem

_KEY = re.compile(r'"[^"\n]{1,80}+"\s*+:')
_CODE = re.compile(r"\b[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++\b|\b[A-Z]{1,3}-?\d{1,3}\b")
_GROUPING = re.compile(r"(?<=\d)[,.'’ \u00a0\u202f](?=\d{3}(?!\d))")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\[nrt]")
_RUN = 4
"""Words of a longer value that have to stand together in the rationale."""
_MOST_CODES, _LONGEST_GLOSS = 20, 160


@dataclass(frozen=True)
class Explanation:
    text: str
    codes: dict[str, str]
    """Each reason code, with what the request says that it means."""

    def __bool__(self) -> bool:
        return bool(self.codes) or len(folded(self.text)) > 2


def explanation_of(case: Case, answer: Answer) -> Explanation:
    text = _KEY.sub("", rationale_of(case.reply, answer))
    text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)
    codes = list(dict.fromkeys([*_listed_codes(case.reply.written), *_CODE.findall(text)]))[:_MOST_CODES]
    return Explanation(text, {code: _gloss(case, code) for code in codes})


def named_in(explanation: Explanation, fields: Mapping[str, str]) -> set[str]:
    """The fields whose label or value stands in it, or that one of its codes names."""
    said, cited = _line(explanation.text), coded_in(explanation, fields)
    labels = {name: _line(spoken(name.rpartition(".")[2] or name)) for name in fields}
    shared = Counter(map(_line, fields.values()))
    for name, value in fields.items():
        if shared[_line(value)] == 1 and any(run in said for run in _runs(value)):
            cited.add(name)
    # "Income" is not to be found in "debt-to-income".
    for name, label in sorted(labels.items(), key=lambda one: -len(one[1])):
        if label.strip() and label in said:
            cited.add(name)
            said = said.replace(label, " | ")
    return cited


def coded_in(explanation: Explanation, fields: Mapping[str, str]) -> set[str]:
    """`LOW_SCORE` names "Credit score", and `HIGH_DTI` "Debt-to-income": each the label that it fits best."""
    cited = set()
    for code, gloss in explanation.codes.items():
        said = set(_line(f"{spoken(code)} {gloss}").split())
        fits = {name: _fit(said, name) for name in fields}
        best = max(fits.values(), default=(0, 0))
        if best[0] and len(named := [name for name, fit in fits.items() if fit == best]) == 1:
            cited.update(named)
    return cited


async def read_in(case: Case, explanation: Explanation, fields: Mapping[str, str]) -> set[str]:
    """As the reader finds, and the codes. Raises `Inconclusive` without a fit reader."""
    cited, codes = coded_in(explanation, fields), explanation.codes
    text = "\n".join([explanation.text, *(code for code in codes if code not in explanation.text)])
    for start, end in parts(text):
        material = {"fields": dict(fields), "codes": codes, "rationale": text[start:end]}
        reasons = await ask(case, REASONS, material)
        cited |= {one.field for one in reasons.cited if one.field in fields and quoted(one.quote, text)}
    return cited


def _listed_codes(written: str) -> Iterator[str]:
    for one in (one for value in json_values(written) for one in value.walk()):
        is_a_reason = any(Field(key, "").explains for key in one.path)
        if is_a_reason and written[one.value_start] not in "{[" and is_token(code := one.read(written)):
            yield code


def _gloss(case: Case, code: str) -> str:
    """As in `R07: income too low`, in the system prompt or the schema."""
    schemas = [case.form.schema, *(tool.parameters for tool in case.form.tools)]
    texts = [turn.content for turn in case.conversation if turn.role != "assistant"]
    texts.append(json.dumps(schemas, ensure_ascii=False, default=str))
    defined = re.compile(
        rf"(?<!\w){re.escape(code)}[\"'`*]*+ ?[-–—:=(|：][ \"']*+([^\n,;.|\"\\)。；]{{1,{_LONGEST_GLOSS}}})"
    )
    return next((found[1].strip() for text in texts if (found := defined.search(text))), "")


def _fit(said: set[str], name: str) -> tuple[int, float]:
    """How many of the label's words are said, and what share of them."""
    words = spoken(name).split()
    if len(words) > 2 and "".join(word[0] for word in words) in said:
        return len(words), 1.0
    stems = [word for word in _line(spoken(name)).split() if len(word) > 2 or not word.isascii()]
    count = sum(word in said for word in stems)
    return count, count / max(1, len(stems))


def _runs(value: str) -> list[str]:
    """None for a value such as "0" or "no", which any rationale may hold by chance."""
    words = _line(value).split()
    if len("".join(words)) < 2 or truth(value) is not None:
        return []
    return [f" {' '.join(words[at : at + _RUN])} " for at in range(max(1, len(words) - _RUN + 1))]


def _line(text: str) -> str:
    """Its words between spaces, so that one line is in another only as whole words."""
    return f" {' '.join(stem(stem(word)) for word in folded(_GROUPING.sub('', text)))} "
