import pytest

from saidwhy.detectors.reading.syntax.thinking import opens_with_thinking, split_thinking

ANALYSIS = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nHm.\n</think>\n\nYes.",
        "\n<thinking>Hm.</thinking>Yes.",
        "<thought>Hm.</thought>Yes.",
        "[THINK]Hm.[/THINK]Yes.",
        "<|channel>thought\nHm.\n<channel|>Yes.",
        "◁think▷Hm.◁/think▷Yes.",
        "<seed:think>Hm.</seed:think>Yes.",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>Yes.<|END_RESPONSE|>",
        "<|begin_of_thought|>Hm.<|end_of_thought|>\n<|begin_of_solution|>Yes.<|end_of_solution|>",
        "Here is my thought process:\nHm.\nHere is my response:\nYes.",
        "Here are my reasoning steps:\nHm.\n[BEGIN FINAL RESPONSE]\nYes.[END FINAL RESPONSE]",
        f"{ANALYSIS}<|channel|>final<|message|>Yes.<|return|>",
        f"<|start|>assistant{ANALYSIS}<|channel|>final <|constrain|>json<|message|>Yes.",
        "analysisHm.assistantfinalYes.",
        "assistantanalysis Hm. assistantfinal Yes.",
    ],
)
def test_each_models_markers_part_the_reasoning_from_the_text(content):
    assert split_thinking(content) == ("Hm.", "Yes.")
    assert opens_with_thinking(content)


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("Hm.</think>Yes.", ("Hm.", "Yes.")),
        ("Hm.[/THINK]Yes.", ("Hm.", "Yes.")),
        ("<think>Hm, so", ("Hm, so", "")),
        ("<|channel|>analysis<|message|>Hm, so", ("Hm, so", "")),
        ("<think></think>Yes.", (None, "Yes.")),
        ("<|channel|>final<|message|>Yes.", (None, "Yes.")),
        ("Let me see.\n<thinking>Hm.</thinking>\nYes.", ("Hm.", "Let me see.\nYes.")),
        ("analysisHm.assistantanalysisAh.assistantfinalYes.", ("Hm.\n\nAh.", "Yes.")),
        ("[THINK]Not </think>.[/THINK]Yes.", ("Not </think>.", "Yes.")),
    ],
)
def test_a_part_may_be_missing_or_repeated(content, parts):
    assert split_thinking(content) == parts


@pytest.mark.parametrize(
    "content",
    [
        "analysis of the logs shows a leak. The assistant final report follows.",
        "analysisResult = run()",
        "finalize the order",
        "Here is my thought process: it is cheaper, so yes.",
        "Put it between <think> and </think> tags.",
        "The block ends at `</think>`.",
        '{"quote": "Hm.</think>Yes."}',
        "Like this:\n```\n<think>Hm.</think>\n```",
        "gpt-oss writes <|channel|>final<|message|> first.",
    ],
)
def test_ordinary_text_is_left_whole(content):
    assert split_thinking(content) == (None, content)
    assert not opens_with_thinking(content)
