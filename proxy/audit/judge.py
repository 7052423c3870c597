"""The configured judge, with its tokens booked like any replay's."""

import os

from saidwhy.detectors.library import litellm
from saidwhy.detectors.readers.judge import Judge
from saidwhy.proxy.audit.account import Account, Usage
from saidwhy.proxy.config import JudgeSettings

_TEMPLATE_TOKENS = 64


def budgeted_judge(settings: JudgeSettings, account: Account) -> Judge:
    key = os.environ.get(settings.api_key_env or "", "").strip() or None

    async def complete(messages: list[dict[str, str]], limit: int) -> str:
        # No tokeniser makes more tokens than there are bytes.
        most = sum(len(message["content"].encode()) for message in messages) + _TEMPLATE_TOKENS
        async with account.call("judge", settings.model, Usage(most, limit)) as usage:
            done = await litellm.complete(
                settings.model, messages, limit, api_base=settings.api_base, api_key=key
            )
            usage.correct(done.input_tokens, done.output_tokens)
        return done.text

    return Judge(complete, settings.model)
