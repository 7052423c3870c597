"""The fleet's queue: a Redis stream, read by one consumer group.

A worker renews its claims while it lives. A claim that goes quiet is taken over by whoever asks next.
Every method but `tend` waits for as long as Redis is away.
"""

import asyncio
import itertools
import logging
import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from redis.exceptions import OutOfMemoryError

from saidwhy.proxy.audit.messages import Job
from saidwhy.proxy.config import DEFAULT_ROUTE, Settings
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.service.job_fields import from_fields, to_fields
from saidwhy.proxy.service.queue import Claim, Dropped, is_awaited, room_for
from saidwhy.proxy.service.redis_connection import FAILURES, RedisConnection
from saidwhy.proxy.service.redis_news import RedisNews
from saidwhy.proxy.service.scrubbing import scrubbed

log = logging.getLogger(__name__)

STREAM, GROUP = "saidwhy:audits", "auditors"
_AWAITED = f"{{{STREAM}}}:awaited"
"""A list of the entries that go before the others. The braces put it in the stream's slot of a cluster."""
TAKEOVER_SECONDS = 15
_POLL_SECONDS = 0.2
_CALL_SECONDS = 5

# A put that timed out may still have happened, so each job leaves a marker against its own repeat.
# A full Redis refuses only a script's first write, so the stream is never without its group.
_PUT = """
local stream, awaited, marker = unpack(KEYS)
local group, most, lifetime, is_awaited = unpack(ARGV, 1, 4)
if redis.call('EXISTS', marker) == 1 then return 1 end
if redis.call('XLEN', stream) >= tonumber(most) then return 0 end
local id = redis.call('XADD', stream, '*', unpack(ARGV, 5))
if is_awaited == '1' then redis.call('RPUSH', awaited, id); redis.call('EXPIRE', awaited, lifetime) end
redis.pcall('XGROUP', 'CREATE', stream, group, '0')
redis.call('EXPIRE', stream, lifetime)
redis.call('SET', marker, '', 'EX', 300)
return 1
"""

# Gives an entry's id, its fields and how often it has been delivered.
# Abandoned entries come first, then awaited ones. Those are taken out of turn, so the group steps over them.
_CLAIM = """
local stream, awaited, group, worker, quiet_ms, take_over = KEYS[1], KEYS[2], unpack(ARGV)
local function is_held(id) return redis.call('XPENDING', stream, group, id, id, 1)[1] end
if redis.call('EXISTS', stream) == 0 then return false end
local quiet = take_over == '1' and redis.call('XPENDING', stream, group, 'IDLE', quiet_ms, '-', '+', 1)[1]
local old = quiet and redis.call('XCLAIM', stream, group, worker, 0, quiet[1])[1]
if old then return {old[1], old[2], quiet[4] + 1} end
for id in function() return redis.call('LPOP', awaited) or nil end do
  local first = not is_held(id)
    and redis.call('XCLAIM', stream, group, worker, 0, id, 'RETRYCOUNT', 1, 'FORCE')[1]
  if first then return {first[1], first[2], 1} end
end
local last = redis.call('XINFO', 'GROUPS', stream)[1][8]  -- last-delivered-id
while true do
  local following = redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', 1)[1]
  if not (following and is_held(following[1])) then break end
  last = following[1]
  redis.call('XGROUP', 'SETID', stream, group, last)
end
local read = redis.call('XREADGROUP', 'GROUP', group, worker, 'COUNT', 1, 'STREAMS', stream, '>')
local new = read and read[1][2][1]
return new and {new[1], new[2], 1}
"""

# Renews the given claims, then removes old entries that no live worker holds. Ages are by Redis's clock.
# Gives the length, the oldest entry's age, and the id, route and trigger of each job that it removed.
_TEND = """
local stream, group, worker, quiet_ms, oldest_ms, lifetime = KEYS[1], unpack(ARGV, 1, 5)
if redis.call('EXPIRE', stream, lifetime) == 0 then return {0, 0, {}} end
for i = 6, #ARGV do redis.call('XCLAIM', stream, group, worker, 0, ARGV[i], 'JUSTID') end
local now, expired = redis.call('TIME')[1] * 1000, {}
local too_old = string.format('%d', math.max(0, now - oldest_ms))
for _, entry in ipairs(redis.call('XRANGE', stream, '-', too_old, 'COUNT', 200)) do
  local held = redis.call('XPENDING', stream, group, entry[1], entry[1], 1)[1]
  if not held or held[3] > tonumber(quiet_ms) then
    redis.call('XACK', stream, group, entry[1])
    redis.call('XDEL', stream, entry[1])
    local id = string.match(entry[2][6] or '', '"id": "(.-)"') or ''
    table.insert(expired, {id, entry[2][2], entry[2][4]})
  end
end
local first = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
return {redis.call('XLEN', stream), first and now - string.match(first[1], '%d+') or 0, expired}
"""

# Gives the next few entries without their bodies.
_PEEK = """
local entries = redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', 50)
for _, entry in ipairs(entries) do entry[2] = {unpack(entry[2], 1, math.min(6, #entry[2]))} end
return entries
"""

_FINISH = "redis.call('XACK', KEYS[1], ARGV[1], ARGV[2]); return redis.call('XDEL', KEYS[1], ARGV[2])"


class RedisQueue:
    def __init__(self, url: str, settings: Settings, dropped: Dropped) -> None:
        self._settings = settings
        self._dropped = dropped
        self.connection = RedisConnection(url)
        self.news = RedisNews(self.connection.named)
        self._who = (GROUP, socket.gethostname(), int(TAKEOVER_SECONDS * 1000))
        self._polling = asyncio.Lock()  # However many wait for a job, they take one connection.
        self._claimed: set[bytes] = set()
        self._failed_at = -float("inf")
        self.length, self.oldest_seconds = 0, 0.0
        self.horizon = 0.0
        """No job that is now in the stream was put there before this time."""

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    async def put(self, job: Job) -> bool:
        """False if it was dropped."""
        if isinstance(job, Exchange):
            clean = await asyncio.to_thread(scrubbed, job, self._settings.max_body)
            if isinstance(clean, Outcome):
                self._dropped(job.id, job.route, job.trigger, clean)
                return False
            job = replace(clean, upstream=None)  # With no key left, a worker may use another address.
        most = self._settings.queue_size * room_for(job)
        fields = itertools.chain.from_iterable(to_fields(job).items())
        marker = f"{{{STREAM}}}:put:{job.id}"
        terms = (GROUP, most, self._lifetime, int(is_awaited(job)))
        if await self._persist(_PUT, 3, STREAM, _AWAITED, marker, *terms, *fields):
            self.length += 1
            return True
        self._dropped(job.id, job.route, job.trigger, Outcome.QUEUE_FULL)
        return False

    async def claim(self) -> Claim:
        while True:
            receipt, fields, attempt = await self._next_entry()
            try:
                return Claim(_job(fields), attempt, receipt)
            except (TypeError, ValueError):
                await self._remove(receipt)
                self._dropped("", DEFAULT_ROUTE, "sampled", Outcome.SET_ASIDE)

    async def finish(self, claim: Claim) -> bool:
        return await self._remove(claim.receipt)

    def release(self, claim: Claim) -> None:
        self._claimed.discard(claim.receipt)

    async def purge(self, deleted: Callable[[Job], bool]) -> None:
        """Remove these jobs, whether they wait or a worker has them."""
        start = b"-"
        while entries := await self._persist(_PEEK, 1, STREAM, start):
            for receipt, fields in entries:
                with suppress(TypeError, ValueError):  # Whoever claims garbage sets it aside.
                    if deleted(job := _job(fields)) and await self._remove(receipt):
                        self.length = max(0, self.length - 1)
                        self._dropped(job.id, job.route, job.trigger, Outcome.DELETED)
            start = b"(" + entries[-1][0]

    async def tend(self) -> None:
        """Renew our claims, expire old jobs and measure the stream. Call it every few seconds."""
        asked, ages = time.time(), (int(self._settings.queue_seconds * 1000), self._lifetime)
        if answer := await self._attempt(_TEND, 1, STREAM, *self._who, *ages, *self._claimed):
            self.length, oldest, expired = answer
            self.oldest_seconds = max(0, oldest / 1000)
            self.horizon = asked - self.oldest_seconds - 1  # The script counts in whole seconds.
            for job_id, route, trigger in expired:
                self._dropped(job_id.decode(), route.decode(), trigger.decode(), Outcome.EXPIRED)

    @property
    def _lifetime(self) -> int:
        """Of the whole stream, so that its text goes even if every saidwhy has."""
        return math.ceil(self._settings.queue_seconds + 2 * TAKEOVER_SECONDS)

    async def _next_entry(self) -> tuple[bytes, list[bytes], int]:
        async with self._polling:
            while True:
                # After an outage every claim looks abandoned, until its worker has had time to renew it.
                take_over = time.monotonic() - self._failed_at > TAKEOVER_SECONDS / 2
                entry = await self._attempt(_CLAIM, 2, STREAM, _AWAITED, *self._who, int(take_over))
                if entry and entry[0] not in self._claimed:
                    self._claimed.add(entry[0])
                    return tuple(entry)
                await asyncio.sleep(_POLL_SECONDS)

    async def _remove(self, receipt: bytes) -> bool:
        started = time.monotonic()
        removed = await self._persist(_FINISH, 1, STREAM, GROUP, receipt)
        self._claimed.discard(receipt)
        return bool(removed) or self._failed_at > started  # Then it was our own first try that removed it.

    async def _persist(self, script: str, keys: int, *arguments: Any) -> Any:
        while (answer := await self._attempt(script, keys, *arguments)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        return answer

    async def _attempt(self, script: str, keys: int, *arguments: Any) -> Any:
        """The script's answer: 0 if Redis is full, and None if it cannot be used."""
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                return await self.connection.call("EVAL", script, keys, *arguments)
        except OutOfMemoryError:
            return 0
        except FAILURES as error:
            if time.monotonic() - self._failed_at > TAKEOVER_SECONDS:
                cause = str(error).partition(", with args")[0]  # Those may be a job, or a password.
                log.error("cannot use Redis (%s); audits wait until it is back", cause or "no answer")
            self._failed_at = time.monotonic()
            return None


def _job(fields: list[bytes]) -> Job:
    return from_fields({name.decode(): value for name, value in zip(fields[::2], fields[1::2], strict=True)})
