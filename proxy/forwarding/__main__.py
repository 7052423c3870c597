"""`python -m saidwhy.proxy.forwarding LINK_FD LISTEN_FD`, as `saidwhy serve` starts it."""

import gc
import logging
import resource
import signal
import socket
import sys
import traceback
from contextlib import suppress

import uvloop

from saidwhy.proxy.forwarding.server import forward
from saidwhy.proxy.link import Link


class _TextlessFormatter(logging.Formatter):
    """Says where something failed and never with what, since libraries quote requests in their messages."""

    def format(self, record: logging.LogRecord) -> str:
        kind, _, trace = record.exc_info or (None, None, None)
        what = kind.__name__ if kind else record.levelname
        frames = "".join(traceback.format_tb(trace))
        return f"forwarder: {what} in {record.name} ({record.filename}:{record.lineno})\n{frames}".rstrip()


async def _run(link_fd: int, listen_fd: int) -> None:
    await forward(await Link.over(socket.socket(fileno=link_fd)), socket.socket(fileno=listen_fd))


def main() -> None:
    # A terminal or an init system signals the whole group, but the supervisor leads the shutdown.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    # Each stream takes two sockets, so the usual soft limit would stop at 500.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError):  # macOS refuses its own "unlimited".
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(_TextlessFormatter())
    bytes(2**22)  # Once it has freed this much, glibc stops asking the kernel for each large read's memory.
    gc.freeze()  # Collections need not walk the modules again.
    uvloop.run(_run(int(sys.argv[1]), int(sys.argv[2])))


if __name__ == "__main__":
    main()
