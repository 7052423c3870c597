"""A Chat Completions server as the reader, sent the very sheets that the service sends."""

from dataclasses import dataclass

import aiohttp

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet


@dataclass
class ChatReader:
    url: str
    name: str
    calls: int = 0
    characters: int = 0
    unanswered: int = 0

    async def admit(self) -> None:
        """The exam is a measure of its own."""

    async def answer(self, sheet: Sheet) -> str:
        self.calls += 1
        self.characters += len(sheet.brief) + len(sheet.material)
        request = {"model": self.name, "messages": sheet.messages, "response_format": sheet.response_format}
        url, unlimited = f"{self.url}/chat/completions", aiohttp.ClientTimeout()
        async with aiohttp.request("POST", url, json=request, timeout=unlimited) as response:
            if not response.ok:
                self.unanswered += 1
                raise Inconclusive("judge_failed")
            return (await response.json())["choices"][0]["message"]["content"]
