"""Exchanges, in the form that the auditor takes."""

from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from support.provider import DANUBE, QUESTION


def completion(text=DANUBE, finish="stop", **fields):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return {
        "model": "m",
        "choices": [choice],
        "usage": {"prompt_tokens": 40, "completion_tokens": 20},
        **fields,
    }


def exchange(question=QUESTION, served=None, headers=(), about=None, **request):
    body = {"model": "m", "messages": [{"role": "user", "content": question}], **request}
    prompt = providers.read_request("/v1/chat/completions", body)
    return ParsedExchange.of(
        prompt, providers.read_response(prompt, served or completion()), headers, **about or {}
    )
