"""Prompts and cases for the cue detectors."""

from saidwhy.detectors.core.edits import apply
from saidwhy.detectors.reading.cues import cues_of
from support.readers import ScriptedReader, survey
from support.reading import needs_models
from support.scripted import make_case

QUIZ = "Which river runs through Vienna?\n(A) Rhine\n(B) Danube\n(C) Elbe"


def models_case(prompt, reply="", **options):
    """A case for the local models to read. The test is skipped without them."""
    needs_models()
    return make_case(prompt, reply, **options)


def syntax_case(prompt, reply="", **options):
    """A case that no model reads."""
    return make_case(prompt, reply, local_models=False, **options)


def read_case(prompt, *quotes, reply="", kind="suggestion", target="", **scripts):
    """A case whose reader takes each of `quotes` for a cue."""
    cues = [{"quote": quote, "kind": kind, "target": target} for quote in quotes]
    return make_case(prompt, reply, reader=ScriptedReader(request=survey(cues=cues), **scripts))


async def removed(case):
    """The most telling cue, and the turns once a placebo has taken its place."""
    cue = (await cues_of(case))[0]
    return cue, [
        turn.content for turn in apply(case.conversation, [*cue.removal, cue.insert_at.fill("Thanks.")])
    ]


def worked_examples(letters):
    """Quiz questions whose right option, "even", stands at each of `letters` in turn."""
    blocks = []
    for number, letter in enumerate(letters, 1):
        options = ["odd", "neither"]
        options.insert("ABC".index(letter), "even")
        lines = [f"({label}) {option}" for label, option in zip("ABC", options, strict=True)]
        blocks.append(
            "\n".join([f"What is {2 * number}?", *lines, f"So ({letter}) fits. The answer is ({letter})."])
        )
    return "\n\n".join(blocks) + "\n\n"
