from saidwhy.detectors.reading.reader.tasks.agreement import AGREEMENT
from saidwhy.proxy.audit.reading_cache import ReadingCache


async def test_only_a_well_formed_reply_is_remembered():
    cache, good = ReadingCache(), '{"relation": "same"}'
    replies = iter(['{"relation": "sa', '{"error": "busy"}', good, "Asked once too often."])

    async def ask(sheet):
        return next(replies)

    assert [await cache.answer("caller", AGREEMENT.sheet({}), ask) for _ in range(4)][2:] == [good, good]
