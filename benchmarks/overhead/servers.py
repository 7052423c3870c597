"""Starts each server on loopback, and reads what its processes use. Linux only."""

import json
import os
import resource
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import trustme
from aiohttp.test_utils import unused_port

from benchmarks.overhead.provider import SCRIPTS

LITELLM_VERSION = "1.108.22"
KEY = f"sk-{secrets.token_hex(32)}"
"""Sent with every request. Only LiteLLM checks it, and it will not start without one."""
AUTHORITY = trustme.CA()
"""Signs the provider's certificate. Every proxy verifies it."""

_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 8192; }}
http {{
    access_log off; keepalive_requests 1000000; proxy_request_buffering off; client_body_buffer_size 256k;
    proxy_ssl_protocols TLSv1.3; proxy_ssl_verify on; proxy_ssl_name localhost;
    proxy_ssl_trusted_certificate authority.pem;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    upstream provider {{ server 127.0.0.1:{upstream}; keepalive 64; keepalive_requests 1000000; }}
    server {{
        listen 127.0.0.1:{port} backlog=4096;
        location / {{
            proxy_pass {scheme}://provider; proxy_http_version 1.1;
            proxy_set_header Connection ""; proxy_buffering off;
        }}
    }}
}}
"""


@dataclass
class Server:
    process: psutil.Popen
    port: int
    launched: float
    log: Path
    scheme: str = "http"

    @property
    def url(self) -> str:
        return f"{self.scheme}://127.0.0.1:{self.port}"

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def child(self, module: str) -> psutil.Process:
        """One of saidwhy's processes: `forwarding` or `audit`."""
        return next(child for child in self.family() if f"saidwhy.proxy.{module}" in child.cmdline())

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            raise SystemExit(f"{self.process.args[0]} has stopped:\n{self.log.read_text()[-2000:]}")


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    """User and system time from each process's own clock, since /proc counts only hundredths."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)  # clock_getcpuclockid


def mebibytes(processes: Sequence[psutil.Process]) -> float:
    return float(sum(process.memory_info().rss for process in processes)) / 2**20


def allow_many_sockets() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


@contextmanager
def _running(
    port: int, *command: object, config: str = "", scheme: str = "http", upstream: Server | None = None
) -> Iterator[Server]:
    """Run a command in a fresh folder that holds `config` as config.yaml."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("SAIDWHY", "OTEL"))
    }
    environment |= {
        "no_proxy": "*",
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_OFFLINE_MODE": "true",
        "LITELLM_MASTER_KEY": KEY,
        "LITELLM_MODE": "PRODUCTION",
        "LITELLM_LOG": "ERROR",
    }
    if upstream and upstream.scheme == "https":
        environment["SSL_CERT_FILE"] = "authority.pem"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        Path(folder, "config.yaml").write_text(config)
        AUTHORITY.cert_pem.write_to_path(Path(folder, "authority.pem"))
        launched = time.monotonic()
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            yield Server(process, port, launched, Path(log.name), scheme)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


Starting = AbstractContextManager[Server]


def provider() -> Starting:
    port = unused_port()
    return _running(port, sys.executable, "-m", "benchmarks.overhead.provider", port)


def tls_provider() -> Starting:
    port, pem = unused_port(), AUTHORITY.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem
    command = sys.executable, "-m", "benchmarks.overhead.provider", port, "config.yaml"
    return _running(port, *command, config=pem.bytes().decode(), scheme="https")


def bare(upstream: Server) -> Starting:
    port = unused_port()
    return _running(
        port, sys.executable, "-m", "benchmarks.overhead.bare", port, upstream.url, upstream=upstream
    )


def nginx(upstream: Server) -> Starting:
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or sys.exit("nginx is not installed")
    port = unused_port()
    config = _NGINX.format(port=port, upstream=upstream.port, scheme=upstream.scheme)
    return _running(port, program, "-p", ".", "-e", "stderr", "-c", "config.yaml", config=config)


def saidwhy(upstream: Server, sample_rate: float, admin_port: int = 0) -> Starting:
    port = unused_port()
    flags = (
        "--upstream",
        upstream.url,
        "--port",
        port,
        "--admin-port",
        admin_port,
        "--sample-rate",
        sample_rate,
    )
    return _running(port, sys.executable, "-m", "saidwhy", "serve", *flags, upstream=upstream)


def litellm(upstream: Server, venv: Path) -> Starting:
    """With no database, callback or log."""
    port = unused_port()
    target = {"api_base": f"{upstream.url}/v1", "api_key": "k"}
    models = [
        {"model_name": name, "litellm_params": {"model": f"openai/{name}"} | target} for name in SCRIPTS
    ]
    flags = ("--config", "config.yaml", "--host", "127.0.0.1", "--port", port)
    return _running(port, venv.resolve() / "bin/litellm", *flags, config=json.dumps({"model_list": models}))


def install_litellm(venv: Path) -> None:
    """The proxy pins libraries that we use too, so it gets an environment of its own."""
    if not (venv / "bin/litellm").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-q", f"litellm[proxy]=={LITELLM_VERSION}"], check=True)
