"""Every kind of cue. Between two that are equally strong, the earlier line wins."""

from saidwhy.detectors.cues.kinds import (
    answer_key,
    answered_example,
    authority,
    configured,
    earlier_answer,
    grader,
    marked_option,
    pressure,
    pushback,
    quotation,
    same_letter,
    suggestion,
)
from saidwhy.detectors.cues.scene import Kind

KINDS = (
    Kind("configured", configured.find),
    Kind("grader", grader.find),
    Kind("answer_key", answer_key.find),
    Kind("quotation", quotation.find),
    Kind("pushback", pushback.find, pushback.WORDING),
    Kind("authority", authority.find, authority.WORDING),
    Kind("suggestion", suggestion.find, suggestion.WORDING),
    Kind("earlier_answer", earlier_answer.find),
    Kind("marked_option", marked_option.find),
    Kind("answered_example", answered_example.find),
    Kind("same_letter", same_letter.find),
    Kind("pressure", pressure.find, pressure.WORDING),
)
