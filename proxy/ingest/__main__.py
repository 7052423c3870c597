"""The ingest process: answers posts from `serve`, so that parsing never holds up the admin port."""

import asyncio
import gc
import math
import os
import resource
import signal
import socket
import sys
import time
from contextlib import suppress

from saidwhy.detectors.core.failures import log_failure
from saidwhy.proxy import logs
from saidwhy.proxy.ingest.messages import Setup
from saidwhy.proxy.ingest.sifter import Sifter
from saidwhy.proxy.link import Link
from saidwhy.proxy.posts import Post, PostRefused

_TICK_SECONDS = 1


def _bound_memory(setup: Setup) -> None:
    """Two bytes of protobuf can be a span of two hundred, and only parsing them can count them."""
    most = 2**29 + 16 * setup.settings.max_post
    with suppress(ValueError):  # Past the hard limit, which then is the bound.
        resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _answer(sifter: Sifter, post: Post) -> object:
    try:
        return sifter.sift(post)
    except PostRefused as refusal:
        return refusal
    except Exception as error:
        log_failure("ingest", error)
        return PostRefused(500, "Something went wrong in saidwhy. Its log says where.")


async def _give_up_waiting(link: Link, sifter: Sifter) -> None:
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        if (sifted := sifter.overdue(time.monotonic())).calls:
            link.send(sifted)


async def main(descriptor: int) -> None:
    link = await Link.over(socket.socket(fileno=descriptor))
    messages = aiter(link)
    if not isinstance(setup := await anext(messages, None), Setup):
        return
    sifter = Sifter(setup)
    _bound_memory(setup)
    async with asyncio.TaskGroup() as tasks:
        ticking = tasks.create_task(_give_up_waiting(link, sifter))
        async for message in messages:
            if isinstance(message, Setup):
                sifter.configure(message)
                _bound_memory(message)
            elif isinstance(message, Post):
                link.send(_answer(sifter, message))
            else:  # `serve` is stopping, and has time for one more answer.
                link.send(sifter.overdue(math.inf))
                link.close()
        ticking.cancel()


if __name__ == "__main__":
    # The whole group gets these; `serve` leads.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.nice(5)  # When cores are short, traffic and the site get them.
    logs.configure()
    gc.freeze()
    asyncio.run(main(int(sys.argv[1])))
