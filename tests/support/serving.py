"""The real `saidwhy` command, in its own processes."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import httpx
import psutil
import yaml
from prometheus_client.parser import text_string_to_metric_families

from saidwhy.proxy.config import Settings
from saidwhy.proxy.datadir import DATABASE_FILE, prepare
from saidwhy.proxy.store import open_store
from support import forks
from support.servers import free_port

COMMAND = [os.environ.get("SAIDWHY_TESTS_COMMAND") or str(Path(sys.executable).with_name("saidwhy"))]


def environment(**variables):
    """Without the developer's own settings, or the local models, which take each process seconds to load."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("SAIDWHY_", "OTEL_"))}
    return (
        kept
        | {"NO_PROXY": "127.0.0.1,localhost", "COLUMNS": "120", "SAIDWHY_LOCAL_MODELS": "false"}
        | variables
    )


def saidwhy(*arguments, env=None, cwd=None, input="", check=False):
    """Run a command to its end."""
    command, env = [*COMMAND, *map(str, arguments)], environment(**env or {})
    run = forks.run if forks.can_fork(env) else partial(subprocess.run, capture_output=True, text=True)
    ended = run(command, env=env, cwd=cwd, input=input)
    assert not (check and ended.returncode), ended.stderr
    return ended


def eventually(check, seconds=240):
    """The first true value of `check`. The limit only keeps a broken test from hanging."""
    started = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - started
        assert waited < seconds, "it never happened"
        time.sleep(min(0.05 + waited / 4, 1))  # Eager polling would take the cores from what we wait for.
    return value


@cache
def _empty_store():
    with tempfile.TemporaryDirectory() as folder:
        open_store(Settings(data_dir=folder)).close()
        return (Path(folder) / DATABASE_FILE).read_bytes()


def with_store(folder):
    """The folder, now with a store in it. Copying an empty one is much quicker than migrating one."""
    if not (folder / DATABASE_FILE).exists():
        prepare(folder).write_bytes(_empty_store())
    return folder


class Serving:
    """`with Serving(tmp_path, provider.url, detectors="cue_sensitivity") as serving:` samples everything.

    Keyword arguments are settings, and go to a YAML file. Unless its data folder exists, it is given a store
    that is already migrated.
    """

    def __init__(self, folder, upstream, *flags, command="serve", env=None, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config, self.data_dir = self.folder / "saidwhy.yaml", self.folder / "data"
        if not self.data_dir.exists():
            with_store(self.data_dir)
        self.port, self.admin_port = free_port(), free_port()
        self.url, self.admin = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{self.admin_port}"
        self.settings = {"upstream": upstream, "sample_rate": 1, "data_dir": str(self.data_dir)}
        self.configure(port=self.port, admin_port=self.admin_port, **settings)
        self._command = [*COMMAND, command, "--config", str(self.config), *map(str, flags)]
        self._env = environment(**env or {})
        self.http = httpx.Client(
            timeout=60, trust_env=False, verify=False
        )  # No TLS, so load no certificates.

    def configure(self, **settings):
        self.settings |= settings
        self.config.write_text(yaml.safe_dump(self.settings))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.http.close()
        print(self.log)

    def start(self):
        start = forks.Fork if forks.can_fork(self._env) else subprocess.Popen
        with (self.folder / "log").open("a") as log:
            self.process = start(self._command, env=self._env, stdout=log, stderr=log)
        try:
            eventually(self._ready)
        except BaseException:
            self.kill()
            raise
        return self

    def _ready(self):
        assert self.process.poll() is None, self.log
        with contextlib.suppress(httpx.TransportError):
            return self.http.get(f"{self.admin}/readyz").status_code == 200

    def stop(self):
        """SIGTERM, and the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process.poll() is None:
            for process in (self.process, *self.children()):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()

    def children(self, module=""):
        """Live children, or those of `audit` or `forwarding`."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if f"saidwhy.proxy.{module}" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def chat(self, text, headers=None, path="/v1/chat/completions", **fields):
        body = {"model": "m", "messages": [{"role": "user", "content": text}], **fields}
        return self.http.post(self.url + path, json=body, headers=headers)

    def get(self, path, **query):
        return self.http.get(self.admin + path, params=query).raise_for_status()

    def audits(self, count, **query):
        """Wait for this many finished audits, and return them whole, newest first."""

        def finished():
            items = self.get("/api/audits", limit=1000, **query).json()["items"]
            done = [item for item in items if item["status"] == "done"]
            return done if len(done) >= count else None

        return [self.get(f"/api/audits/{item['id']}").json() for item in eventually(finished)]

    def metric(self, name, **labels):
        """The sum of the samples with this name and these labels."""
        lines = [line for line in self.get("/metrics").text.splitlines() if line.startswith(name)]
        families = text_string_to_metric_families("\n".join(lines))
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())
