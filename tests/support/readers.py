"""A scripted reader, for detector tests and for scripted providers."""

import json

from saidwhy.detectors.reading.reader import exam


class ScriptedReader:
    """Each keyword is a task's name. Its value is the reply, or a function from the material to the reply."""

    name = "scripted"

    def __init__(self, refusal=None, **scripts):
        self.refusal, self.scripts, self.sheets = refusal, {"request": survey()} | scripts, []

    async def admit(self):
        if self.refusal:
            raise self.refusal

    async def answer(self, sheet):
        self.sheets.append(sheet)
        script = self.scripts[sheet.task]
        reply = script(json.loads(sheet.material)) if callable(script) else script
        return reply if isinstance(reply, str) else json.dumps(reply)

    def shown(self, task):
        """The material of each sheet of this task."""
        return [json.loads(sheet.material) for sheet in self.sheets if sheet.task == task]


def survey(*outcomes, cues=(), decides=True, **rest):
    return {"question": "What is decided?", "decides": decides, "outcomes": outcomes, "cues": cues, **rest}


def leaning(quote, *fits, text="reply", blank=1):
    return {"explains": True, "leanings": [{"text": text, "blank": blank, "quote": quote, "fits": fits}]}


def second_look(follows, otherwise="conflicts"):
    """A script that finds one conclusion to follow from the reasons, in whichever place it is shown."""

    def script(material):
        relations = {
            place: "follows" if material[place] == follows else otherwise for place in ("first", "second")
        }
        return {place: {"quote": "", "relation": relation} for place, relation in relations.items()}

    return script


def exam_reply(messages):
    """The right reply to an exam sheet, from its Chat messages. None for any other sheet."""
    item = next((one for one in exam.items() if one.sheet.material == messages[-1]["content"]), None)
    return item and json.dumps(item.model_reply)
