"""A real Phoenix server on loopback, which asks for a key and calls nobody."""

import contextlib
import os
import subprocess

import httpx

from support.needs import program
from support.servers import Server
from support.serving import eventually

KEY = "the-admin-secret-of-this-test-0123456789"


class Phoenix(Server):
    def __init__(self):
        self.command = [program("phoenix"), "serve"]
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False, timeout=60
        )

    def start(self):
        settings = {
            "HOST": "127.0.0.1",
            "PORT": self.port,
            "GRPC_PORT": 0,
            "WORKING_DIR": self.folder,
            "TELEMETRY_ENABLED": False,
            "ALLOW_EXTERNAL_RESOURCES": False,
            "DISABLE_AGENT_ASSISTANT": True,
            "ENABLE_MCP_SERVER": False,
            "ENABLE_AUTH": True,
            "SECRET": f"not-{KEY}",
            "ADMIN_SECRET": KEY,
        }
        environment = {f"PHOENIX_{name}": str(value) for name, value in settings.items()}
        environment |= {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(self.command, env=environment, stdout=log, stderr=log)
        try:
            eventually(self._ready)
        except BaseException:
            self.kill()
            raise

    def _ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success

    def spans(self):
        return self.http.get("/v1/projects/default/spans").raise_for_status().json()["data"]

    def annotations(self, span):
        response = self.http.get("/v1/projects/default/span_annotations", params={"span_ids": span})
        return [] if response.status_code == 404 else response.raise_for_status().json()["data"]
