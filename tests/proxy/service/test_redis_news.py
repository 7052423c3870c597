import asyncio

import pytest
from redis.asyncio import Redis as Client

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import Limit
from saidwhy.proxy.live import LimitReport, LiveReport, Load, Span
from saidwhy.proxy.service.redis_news import RedisNews
from support.forwarding import until
from support.servers import Redis


async def test_news_reaches_the_others_whole_and_redis_keeps_none():
    span = Span(1, 3)
    report = LiveReport(
        {"default": Load(2, [span], [LimitReport("k", True, (("retry-after", "1"),), span)])}, "f"
    )
    call = OwnCall(
        "host", "m", "k", "c", 1, 2, (("tokens", None),), limits=[Limit("tokens", 9, 1, 2)], used=(1, 1)
    )
    with Redis() as server:
        async with Client.from_url(server.url) as client:
            teller, hearer, echoes, heard = RedisNews(client), RedisNews(client), [], []
            chores = teller.publish(), teller.listen(echoes.append), hearer.listen(heard.append)
            tasks = [asyncio.create_task(chore) for chore in chores]
            while await client.publish("saidwhy:news:0", "from a later release") < 2:
                await asyncio.sleep(0.01)
            teller.tell(report)
            teller.tell(call)
            await until(lambda: len(heard) == 2)
            assert (echoes, await client.keys()) == ([], [])
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
    shift = heard[0].loads["default"].served[0].start - span.start
    assert heard[0].loads["default"].limit_reports[0].span == pytest.approx((1 + shift, 3 + shift))
    assert (heard[0].forwarder, heard[0].loads["default"].open, vars(heard[1])) == ("f", 2, vars(call))
