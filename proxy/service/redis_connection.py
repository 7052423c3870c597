"""The way to Redis, whether the URL names a lone server or any node of a cluster."""

from typing import Any

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ReadOnlyError, RedisClusterException, RedisError, ResponseError

from saidwhy.proxy.errors import UserError

FAILURES = (RedisError, RedisClusterException, TimeoutError)
_NODE_SECONDS = 2


class RedisConnection:
    """It repeats no call, since each caller knows better whether that is safe."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.named = _lone_server(url)
        """The server in the URL. It will do for what has no key: a cluster passes news to every node."""
        self._keys: Redis | RedisCluster | None = None

    async def call(self, *command: Any) -> Any:
        """On the server that holds the command's keys, which must share a hash tag. Raises `FAILURES`."""
        if self._keys is None:
            in_cluster = await self._in_cluster()
            self._keys = self._keys or (_cluster(self._url) if in_cluster else self.named)
        try:
            return await self._keys.execute_command(*command)
        except ResponseError:
            if self._keys is self.named:  # It may have been too busy to say that it is in a cluster.
                self._keys = None
            raise

    async def _in_cluster(self) -> bool:
        try:
            await self.named.cluster("KEYSLOT", "saidwhy")
        except ResponseError:
            return False
        return True


def _lone_server(url: str) -> Redis:
    try:
        client = Redis.from_url(
            url,
            protocol=2,  # redis-py 8 would ask for 3, which proxies may not speak.
            socket_timeout=None,  # Its own rests on `wait_for`, which in Python 3.11 can lose a cancellation.
            retry=Retry(NoBackoff(), 0),
            retry_on_error=[ReadOnlyError],  # So that it hangs up on a primary that has been demoted.
        )
        pool = client.connection_pool
        pool.connection_kwargs["decode_responses"] = False  # A URL can turn this on.
        pool.connection_class(**pool.connection_kwargs)  # Which meets an unknown option without connecting.
    except (TypeError, ValueError) as error:
        raise UserError(f"the Redis URL is not valid: {error}") from None
    return client


def _cluster(url: str) -> RedisCluster:
    """Only its own timeout makes it look for the node that has taken a silent one's place."""
    return RedisCluster.from_url(
        url,
        protocol=2,
        socket_timeout=_NODE_SECONDS,
        socket_connect_timeout=_NODE_SECONDS,
        retry=Retry(NoBackoff(), 0),
        require_full_coverage=False,
    )
