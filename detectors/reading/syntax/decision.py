"""Which of a reply's fields are its decision: by the schema, by their names, or by the form of values."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.rankings import with_rankings
from saidwhy.detectors.reading.syntax.values import is_value, offer_for, truth
from saidwhy.detectors.reading.syntax.words import is_name, is_short, is_token

_NOTHING = re.compile(r"|n/?a|null|none|[-_.?…]++", re.I)


def decision(case: Case, fields: list[Field]) -> list[Field]:
    """The fields that comparisons use, the headline first. Empty if the reply decides nothing."""
    fields = [field for field in with_rankings(fields) if not field.is_aside and len(field.offer) != 1]
    if any(
        field.is_score or (field.is_answer != field.decides and " " not in field.value) for field in fields
    ):
        fields = [field for field in fields if field.key != "correct answer"] or fields  # A grader's key.
    named = _outermost([field for field in fields if field.decides])
    named = [field for field in named if field.key.startswith(("final", "overall"))] or named
    fields = [field for field in fields if not field.is_null]
    declared = _outermost([field for field in fields if field.offer])
    if stated := [field for field in named if _is_stated(case, field)]:
        if any(offer_for(case, field) for field in stated):  # A phrase beside a label is advice.
            stated = [f for f in stated if f.is_answer or is_token(f.value) or is_value(case, f)]
        # What the schema closes is part of the decision, unless it closes the decision itself.
        chosen = stated if any(field.offer for field in stated) else stated + declared
    elif named:  # It declines, or answers in prose.
        chosen = declared if all(not _NOTHING.fullmatch(field.value) for field in named) else []
    else:
        chosen = _closed(case, [field for field in fields if field.offer or _is_stated(case, field)])
    chosen += [field for field in _operands(fields) if chosen and field not in chosen]
    lead = headline(chosen)
    return sorted(chosen, key=lambda field: field is not lead)


def headline(fields: list[Field]) -> Field | None:
    """The field that plainly leads, if one does."""
    single = [field for field in fields if field.items is None and "[" not in field.name]
    booleans = [field for field in single if truth(field.value) is not None]
    enums = [field for field in single if field.offer and field not in booleans]
    labels = [field for field in enums if not field.literal] or enums
    if booleans and not (labels and fields.index(labels[0]) < fields.index(booleans[0])):
        labels = booleans[:1]
    named = [field for field in single if field.decides]
    leaders = named or labels or [field for field in single if field.grades or field.is_amount] or fields
    return leaders[0] if len(leaders) == 1 else None


def _operands(fields: list[Field]) -> list[Field]:
    """What an action is to run, or to run on. Two that differ in it are not one decision."""
    acts = any(field.key in ("action", "tool") for field in fields)
    return [field for field in fields if field.is_code or (acts and field.is_argument)]


def _outermost(fields: list[Field]) -> list[Field]:
    """The steps of a plan, or the claims of a text, have verdicts of their own further in."""
    depths = [(field.name.count("["), field.name.count(".") * field.decides) for field in fields]
    return [field for field, depth in zip(fields, depths, strict=True) if depth == min(depths)]


def _is_stated(case: Case, field: Field) -> bool:
    if offer_for(case, field):
        return True
    short = all(is_short(item, 12 if field.is_answer else 6) for item in field.items or (field.value,))
    return not _NOTHING.fullmatch(field.value) and (short or is_value(case, field))


def _closed(case: Case, fields: list[Field]) -> list[Field]:
    """Where nothing is named as the decision, free text is no part of it."""
    declared = any(field.offer for field in fields)

    def counts(field: Field) -> bool:
        if field.offer or field.grades or field.is_amount:
            return True
        if field.items is not None or field.is_id:
            return False
        is_label = is_token(field.value) or (field.asked and is_name(field.value) and not declared)
        return is_label or is_value(case, field) or bool(offer_for(case, field))

    closed = [field for field in fields if counts(field)]
    closed = [field for field in closed if "[" not in field.name] or closed
    closed = [field for field in closed if not _grades_another(field, closed)]
    return closed or [f for f in fields if (f.asked if f.items is None else all(map(is_token, f.items)))]


def _grades_another(field: Field, fields: list[Field]) -> bool:
    """Whether it only says how strongly a label beside it holds: a risk_score for a risk_level, or a 0.97."""
    labels = [one.key.split() for one in fields if one.value[:1].isalpha()]
    if field.key.endswith("probability") or (field.value.startswith("0.") and not field.is_amount):
        return bool(labels)
    return field.is_score and any(
        set(field.key.split()[:-1]) & set(label) for label in labels if label != field.key.split()
    )
