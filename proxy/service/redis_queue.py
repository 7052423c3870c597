"""The fleet's queue: a Redis stream, read by one consumer group.

A worker renews its claims while it lives. A claim that goes quiet is taken over by whoever asks next.
Every method but `tend` waits for as long as Redis is away.
"""

import asyncio
import itertools
import logging
import socket
import time
from collections.abc import Awaitable, Callable
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import OutOfMemoryError, RedisError

from saidwhy.proxy.audit.messages import Job
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.service.queue import Claim, Dropped, room_for
from saidwhy.proxy.service.redis_jobs import from_fields, to_fields

log = logging.getLogger(__name__)

STREAM, GROUP = "saidwhy:audits", "auditors"
TAKEOVER_SECONDS = 15

# A put that timed out may still have happened, so each job leaves a marker against its own repeat.
_PUT = """
if redis.call('EXISTS', KEYS[2]) == 1 then return 1 end
if redis.call('XLEN', KEYS[1]) >= tonumber(ARGV[1]) then return 0 end
redis.call('XADD', KEYS[1], '*', unpack(ARGV, 3))
redis.call('EXPIRE', KEYS[1], ARGV[2])
redis.call('SET', KEYS[2], '', 'EX', 300)
return 1
"""

# Gives an entry and how often it has been delivered: an abandoned one if asked to look, else a new one.
_CLAIM = """
if redis.call('EXISTS', KEYS[1]) == 0 then return false end
redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], '0')
local quiet = ARGV[4] == '1' and redis.call('XPENDING', KEYS[1], ARGV[1], 'IDLE', ARGV[3], '-', '+', 1)[1]
if quiet then
  local entry = redis.call('XCLAIM', KEYS[1], ARGV[1], ARGV[2], 0, quiet[1])[1]
  if entry then return {entry[1], entry[2], quiet[4] + 1} end
end
local new = redis.call('XREADGROUP', 'GROUP', ARGV[1], ARGV[2], 'COUNT', 1, 'STREAMS', KEYS[1], '>')
return new and {new[1][2][1][1], new[1][2][1][2], 1}
"""

# Renews the given claims, then removes old entries that no live worker holds. Ages are by Redis's clock.
_TEND = """
if redis.call('EXISTS', KEYS[1]) == 0 then return {0, 0, {}} end
redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], '0')
redis.call('EXPIRE', KEYS[1], ARGV[5])
for i = 6, #ARGV do redis.call('XCLAIM', KEYS[1], ARGV[1], ARGV[2], 0, ARGV[i], 'JUSTID') end
local now, expired = redis.call('TIME')[1] * 1000, {}
local too_old = string.format('%d', math.max(0, now - ARGV[4]))
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], '-', too_old, 'COUNT', 200)) do
  local held = redis.call('XPENDING', KEYS[1], ARGV[1], entry[1], entry[1], 1)[1]
  if not held or held[3] > tonumber(ARGV[3]) then
    redis.call('XACK', KEYS[1], ARGV[1], entry[1])
    redis.call('XDEL', KEYS[1], entry[1])
    table.insert(expired, {entry[2][2], entry[2][4]})
  end
end
local first = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
return {redis.call('XLEN', KEYS[1]), first and now - string.match(first[1], '%d+') or 0, expired}
"""

_FINISH = "redis.call('XACK', KEYS[1], ARGV[1], ARGV[2]); return redis.call('XDEL', KEYS[1], ARGV[2])"


class RedisQueue:
    def __init__(self, url: str, settings: Settings, dropped: Dropped) -> None:
        self._settings = settings
        self._dropped = dropped
        self._redis = Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0)
        )
        self._who = (GROUP, socket.gethostname(), TAKEOVER_SECONDS * 1000)
        self._claimed: set[bytes] = set()
        self._failed_at = -float("inf")
        self.length, self.oldest_seconds = 0, 0.0

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    async def put(self, job: Job) -> None:
        most = self._settings.queue_size * room_for(job)
        fields = itertools.chain.from_iterable(to_fields(job).items())
        arguments = (STREAM, f"{STREAM}:put:{job.id}", most, self._lifetime, *fields)
        if await self._persist(lambda: self._redis.eval(_PUT, 2, *arguments)):
            self.length += 1
        else:
            self._dropped(job.route, job.trigger, Outcome.QUEUE_FULL)

    async def claim(self) -> Claim:
        while True:
            # After an outage every claim looks abandoned, until its worker has had time to renew it.
            settled = int(time.monotonic() - self._failed_at > TAKEOVER_SECONDS / 2)
            found = await self._persist(
                lambda look=settled: self._redis.eval(_CLAIM, 1, STREAM, *self._who, look)
            )
            if not found:
                await asyncio.sleep(0.2)
            elif found[0] not in self._claimed:
                receipt, fields, attempt = found
                self._claimed.add(receipt)
                try:
                    return Claim(
                        from_fields(dict(zip(fields[::2], fields[1::2], strict=True))), attempt, receipt
                    )
                except (KeyError, TypeError, ValueError):
                    await self._remove(receipt)
                    self._dropped("default", "sampled", Outcome.SET_ASIDE)

    async def finish(self, claim: Claim) -> bool:
        return await self._remove(claim.receipt)

    def release(self, claim: Claim) -> None:
        self._claimed.discard(claim.receipt)

    async def tend(self) -> None:
        """Renew our claims, expire old jobs and measure the stream. Call it every few seconds."""
        ages = (int(self._settings.queue_seconds * 1000), self._lifetime)
        try:
            self.length, oldest, expired = await self._redis.eval(
                _TEND, 1, STREAM, *self._who, *ages, *self._claimed
            )
        except RedisError as error:
            self._note(error)
            return
        self.oldest_seconds = max(0, oldest / 1000)
        for route, trigger in expired:
            self._dropped(route.decode(), trigger.decode(), Outcome.EXPIRED)

    @property
    def _lifetime(self) -> int:
        """Of the whole stream, so that its text goes even if every saidwhy has."""
        return int(self._settings.queue_seconds) + 2 * TAKEOVER_SECONDS

    async def _remove(self, receipt: bytes) -> bool:
        started = time.monotonic()
        removed = await self._persist(lambda: self._redis.eval(_FINISH, 1, STREAM, GROUP, receipt))
        self._claimed.discard(receipt)
        return bool(removed) or self._failed_at > started  # Then it was our own first try that removed it.

    async def _persist(self, call: Callable[..., Awaitable[Any]]) -> Any:
        while True:
            try:
                return await call()
            except OutOfMemoryError:
                return None
            except RedisError as error:
                self._note(error)
                await asyncio.sleep(1)

    def _note(self, error: RedisError) -> None:
        if time.monotonic() - self._failed_at > TAKEOVER_SECONDS:
            log.error("cannot use Redis (%s); audits wait until it is back", type(error).__name__)
        self._failed_at = time.monotonic()
