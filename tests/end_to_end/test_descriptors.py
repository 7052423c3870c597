import socket
import sys
from contextlib import ExitStack

import psutil
import pytest

from support.servers import free_port
from support.serving import Serving, eventually


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lower the limit of a running process")
def test_running_out_of_descriptors_shows_in_readiness_the_log_and_a_metric_until_it_passes(tmp_path):
    with Serving(tmp_path, f"http://127.0.0.1:{free_port()}", sample_rate=0) as serving:

        def readiness():
            return serving.http.get(f"{serving.admin}/readyz").status_code

        [forwarder] = serving.children("forwarding")
        forwarder.rlimit(psutil.RLIMIT_NOFILE, (40, 40))
        with ExitStack() as stack:
            first, *_ = (
                stack.enter_context(socket.create_connection(("127.0.0.1", serving.port))) for _ in range(60)
            )
            eventually(lambda: readiness() == 503, 30)
            first.sendall(b"GET / HTTP/1.1\r\nHost: sidecar\r\n\r\n")
            assert first.recv(2**16).startswith(b"HTTP/1.1 503 ")
            eventually(lambda: serving.metric("saidwhy_request_errors_total", kind="out_of_descriptors"), 30)
        eventually(lambda: readiness() == 200, 30)
        assert serving.metric("saidwhy_descriptor_shortages_total") == 1
        assert serving.log.count("has run out of file descriptors") == 1
        assert serving.chat("Hello").json()["error"]["code"] == "unreachable"
