"""Hidden reasoning is counted in every form of log that has the count."""

import json

import pytest

from saidwhy.proxy.offline.files import Entry
from saidwhy.proxy.offline.forms import exchanges

MESSAGES = [{"role": "user", "content": "Approve?"}]
PLAIN = {"messages": MESSAGES, "response": "Yes."}
OPENAI = {"prompt_tokens": 90, "completion_tokens": 4000}
LANGCHAIN = {"type": "ai", "content": "Yes.", "additional_kwargs": {}}
LANGCHAIN["usage_metadata"] = {"input_tokens": 90, "output_tokens": 4000}
LANGFUSE = {"type": "GENERATION", "input": MESSAGES, "output": "Yes."}
LANGSMITH = {"run_type": "llm", "inputs": {"messages": MESSAGES}}
BODY = {"choices": [{"message": {"content": "Yes."}}]}


def usage_of(line):
    [(_, exchange)] = exchanges([Entry("line 1", line)])
    return exchange.usage.input, exchange.usage.output


@pytest.mark.parametrize(
    "line",
    [
        PLAIN | {"usage": OPENAI},
        PLAIN | {"usage": json.dumps(OPENAI)},
        PLAIN | OPENAI,
        PLAIN | {"usage": {"prompt_tokens": 90, "completion_tokens": 2, "total_tokens": 4090}},
        PLAIN | {"usage": {"input_tokens": 10, "cache_read_input_tokens": 80, "output_tokens": 4000}},
        PLAIN
        | {"usageMetadata": {"promptTokenCount": 90, "candidatesTokenCount": 2, "thoughtsTokenCount": 3998}},
        PLAIN | {"response": BODY | {"usage": OPENAI}},
        PLAIN | {"response": LANGCHAIN},
        LANGFUSE
        | {"usageDetails": {"input": 90, "output": 2, "output_reasoning_tokens": 3998, "total": 4090}},
        LANGFUSE | {"usage_details": '{"input": 10, "input_cached_tokens": 80, "output": 4000}'},
        LANGFUSE | {"promptTokens": 90, "completionTokens": 4000},
        LANGSMITH
        | {"outputs": {"generations": [[{"message": {"lc": 1, "id": ["AIMessage"], "kwargs": LANGCHAIN}}]]}},
        LANGSMITH | {"outputs": {"generations": [[{"text": "Yes."}]], "llm_output": {"token_usage": OPENAI}}},
        LANGSMITH | {"outputs": {"output": "Yes."}} | OPENAI,
        {"request_body": {"messages": MESSAGES}, "response_body": BODY}
        | {"prompt_tokens": "90", "completion_tokens": "2", "reasoning_tokens": "3998"},
    ],
)
def test_the_counts_beside_a_reply_are_read(line):
    assert usage_of(line) == (90, 4000)


def test_the_text_of_a_reply_is_no_count():
    assert usage_of(PLAIN | {"response": json.dumps({"usage": OPENAI})}) == (0, 0)
