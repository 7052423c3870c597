"""One wire format a file."""

import re

from saidwhy.proxy.providers.api import Api
from saidwhy.proxy.providers.apis.anthropic import AnthropicMessages
from saidwhy.proxy.providers.apis.bedrock import BedrockConverse
from saidwhy.proxy.providers.apis.gemini import Gemini
from saidwhy.proxy.providers.apis.ollama import Ollama
from saidwhy.proxy.providers.apis.openai_chat import OpenAIChat
from saidwhy.proxy.providers.apis.openai_responses import OpenAIResponses

APIS: dict[str, Api] = {
    api.name: api
    for api in (
        OpenAIChat(),
        OpenAIResponses(),
        AnthropicMessages(),
        Gemini(),
        Ollama(),
        BedrockConverse(),
    )
}

AUDITABLE = re.compile("|".join(api.path.pattern for api in APIS.values()))
"""Found in the path, less its query, of a POST to any of these."""
