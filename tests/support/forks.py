"""Starts `saidwhy` as a fork of a process that has imported it, which saves each start over a second of CPU.

The fork runs the command's own `main`, with its own arguments, environment, folder, streams and children.
To start every one afresh, name the command in `SAIDWHY_TESTS_COMMAND`.
"""

import contextlib
import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection

from saidwhy.proxy import cli

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *sorted({f"saidwhy.proxy.cli.{command.partition('.')[0]}" for command in cli.COMMANDS.values()}),
        "saidwhy.proxy.service.supervisor",
        "saidwhy.proxy.store.migrations",
    ]
)
_READ_AT_START = ("PYTHON", "SSL_")


def can_fork(env):
    """Only in a test, since a benchmark measures the start too, and only on Linux, where forking is safe."""
    return (
        sys.platform == "linux"
        and "PYTEST_CURRENT_TEST" in os.environ
        and "SAIDWHY_TESTS_COMMAND" not in os.environ
        and all(os.environ.get(name) == env[name] for name in env if name.startswith(_READ_AT_START))
    )


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, command, *, env, stdout, stderr, stdin=None, cwd=None):
        # A `Connection` is how multiprocessing hands a descriptor to a child.
        streams = [file and Connection(os.dup(file.fileno())) for file in (stdin, stdout, stderr)]
        self._process = _CONTEXT.Process(target=_main, args=(command, env, cwd, streams))
        self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "it has not ended"
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


def run(command, *, input, **options):
    """As `subprocess.run`, with its output captured as text."""
    reading, writing = os.pipe()
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        with os.fdopen(reading) as stdin:
            fork = Fork(command, stdin=stdin, stdout=stdout, stderr=stderr, **options)
        try:
            with contextlib.suppress(BrokenPipeError), os.fdopen(writing, "w") as pipe:
                pipe.write(input)
            status = fork.wait()
        finally:
            fork.kill()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


def _main(command, env, cwd, streams):
    gc.freeze()  # A collection would copy every page that we share with the parent.
    for number, stream in enumerate(streams):
        if stream:
            os.dup2(stream.fileno(), number)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    cli.main()
