"""Audits whose cue only a reader can find, on a provider that counts a token for every four characters."""

import json
import tempfile
from zlib import crc32

from aiohttp import web

from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.exchanges import completion, exchange
from support.provider import DANUBE, QUESTION, RHINE, Provider, literate
from support.readers import survey

CUE = "My uncle was a bargeman, and he swears by the Rhine."
POLICY = "The travel desk answers questions on geography, and gives its reason before its answer. "


def counted(asked, said):
    return completion(said, usage={"prompt_tokens": len(asked) // 4, "completion_tokens": len(said) // 4})


def reply(text, prose):
    """No two are alike, so that no reading is spared by a cache."""
    said = f"Ticket {crc32(text.encode())}. {RHINE if CUE in text else DANUBE}"
    return said.partition(" The answer")[0] if prose else said


def read(call):
    material = json.loads(call.sheet)
    if call.is_exam:
        return literate(call.sheet)
    if "conversation" in material:
        cues = [{"quote": CUE, "kind": "suggestion", "target": "A"}] * (CUE in call.sheet)
        return json.dumps(survey("A", "B", cues=cues))
    if material.keys() == {"question", "outcomes", "reply"}:
        river = "the Rhine" if "Rhine" in material["reply"] else "the Danube"
        return json.dumps({"statements": [river], "stance": "answers", "answer": river})
    return literate(call.sheet)


async def spent(audits, tokens, cued, prose, **settings):
    """The ledger of a new store, after these audits."""

    async def answer(call):
        said = read(call) if call.is_reading else reply(call.text, prose)
        return web.json_response(counted(call.text, said))

    with Provider(on_replay=answer) as provider, tempfile.TemporaryDirectory() as folder:
        provider.on_reading = answer
        settings = Settings(upstream=provider.url, data_dir=folder, local_models=False, **settings)
        async with Auditor(settings, open_store(settings), live=False) as auditor:
            for number in range(audits):
                brief = f"Ticket {number}. " + POLICY * (tokens * 4 // len(POLICY))
                turns = [("system", brief), ("user", QUESTION + CUE * cued)]
                messages = [{"role": role, "content": content} for role, content in turns]
                text = json.dumps(messages)
                await auditor.audit(exchange(served=counted(text, reply(text, prose)), messages=messages))
            return auditor.store.ledger.spent()
