"""A real nginx, with its defaults but for the `server` block that it is given."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support.needs import program
from support.servers import free_port

_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log log; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:%d; %s }
}
"""


@contextmanager
def nginx(server):
    """Its port."""
    command, port = [program("nginx"), "-p", ".", "-e", "log", "-c", "nginx.conf"], free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(_CONFIG % (port, server))
        process = subprocess.Popen(command, cwd=folder)
        try:
            while not Path(folder, "nginx.pid").exists():  # It is written once the port is open.
                assert process.poll() is None, Path(folder, "log").read_text()
                time.sleep(0.01)
            yield port
        finally:
            process.kill()
            process.wait()
