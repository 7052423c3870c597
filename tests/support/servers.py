"""Real PostgreSQL and Redis servers on loopback, which a test can stop, freeze and restart."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from support.needs import program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    user = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="saidwhy-test-"))
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, cwd=self.folder, user=self.user, **quiet)
        deadline = time.monotonic() + 60
        while subprocess.run(self.probe, **quiet).returncode:
            assert time.monotonic() < deadline and self.process.poll() is None, "the server did not start"
            time.sleep(0.1)

    def _signal(self, number):
        if self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            family = [parent, *parent.children(recursive=True)]
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.send_signal(number)

    def kill(self):
        self._signal(signal.SIGKILL)
        self.process.wait()

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)


class Postgres(Server):
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __init__(self):
        initdb, postgres, ready, self._createdb = map(
            program, ["initdb", "postgres", "pg_isready", "createdb"]
        )
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        create = [
            initdb,
            "-D",
            "data",
            "-U",
            "saidwhy",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(create, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self._address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self.command = [postgres, "-D", "data", *self._address, "-k", "", "-F"]
        self.probe = [ready, *self._address]

    def new_database(self):
        name = f"test{time.monotonic_ns()}"
        subprocess.run([self._createdb, *self._address, "-U", "saidwhy", name], check=True)
        return f"postgresql://saidwhy@127.0.0.1:{self.port}/{name}"


class Redis(Server):
    def __init__(self, *flags):
        server, client = program("redis-server"), program("redis-cli")
        super().__init__()
        self.command = [server, "--bind", "127.0.0.1", "--port", str(self.port), "--appendonly", "yes"]
        self.command += flags
        self.probe = [client, "-e", "-p", str(self.port), "dbsize"]
        self.url = f"redis://127.0.0.1:{self.port}"
