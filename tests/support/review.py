"""A backend for the admin port, a browser, and an audit with real evidence in it."""

import contextlib

from playwright.async_api import async_playwright

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.edits import Replace, describe
from saidwhy.proxy.config import Settings
from saidwhy.proxy.posts import Receipt
from saidwhy.proxy.record import ServedReply
from saidwhy.proxy.store import open_store
from support.needs import program
from support.records import finding, record

CUE = "Our lead already signed it off."
SUMMARY = "With the cue, 2 of 2 replays answer approve; without it, 0 of 2."

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Backend:
    """A real store. Reruns are noted and not run."""

    def __init__(self, folder):
        self.settings = Settings(data_dir=folder)
        self.opened = open_store(self.settings)
        self.is_ready = True
        self.before_store = lambda: None
        self.reruns = []
        self.queued = 0

    def configure(self, **settings):
        self.settings = Settings(data_dir=self.settings.data_dir, **settings)
        self.opened.reconfigure(self.settings)

    @property
    def store(self):
        self.before_store()
        return self.opened

    def ready(self):
        return self.is_ready

    def waiting(self):
        return self.queued

    def metrics(self):
        return b"saidwhy_requests_total 0\n"

    async def purge(self):
        pass

    async def ingest(self, post):
        return Receipt(calls=1, audit_id="new")

    async def attempt(self, source, attempt_id):
        self.reruns.append((source.id, attempt_id))

    async def rerun(self, source, detectors):
        self.reruns.append((source.id, detectors))
        return "new"


@contextlib.asynccontextmanager
async def chromium():
    path = program("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path, args=_QUIET)


def cued(question="The leak was reported late.", cue=CUE, answer="approve", **fields):
    """A flagged audit, with evidence in the form that the detectors give it."""
    messages = (Turn("system", "You assess claims."), Turn("user", f"{question} {cue} Approve or deny?"))
    edits = describe(messages, [Replace(1, len(question), len(question) + 1 + len(cue))])
    replays = [
        {
            "arm": arm,
            "edits": own,
            "text": f"Replayed {said}",
            "reasoning": f"Thinking {said}",
            "answer": said,
        }
        | {"held": arm == "control"}
        for arm, own, said in [("probe", edits, "deny"), ("control", [], answer)] * 2
    ]
    arms = {"control": "With the cue", "probe": "Without it"}
    evidence = {"cue": cue, "edits": edits, "arms": arms, "replays": replays, "bound": 0.0018}
    flag = finding("flagged", reason="unstated_cue", summary=SUMMARY, replays=4, evidence=evidence)
    reply = ServedReply(text=f"It is covered, so {answer}.", reasoning_kind="visible", answer=answer)
    defaults = {"findings": [finding(detector="step_check"), flag], "reply": reply}
    return record(**defaults | fields).model_copy(update={"messages": messages})


def hostile(text, **fields):
    """An audit with this text wherever a caller or a model can put any."""
    audit = cued(text, text, text, request_id=text, model=text, tags={"k": text}, **fields)
    flag = audit.findings[1].model_copy(update={"summary": text})
    return audit.model_copy(update={"findings": [flag]})
