"""Live traffic that runs beside a fault, and the sums that must hold afterwards."""

import threading

import httpx

from support.provider import QUESTION
from support.serving import eventually

_MOST_REQUESTS = 2000


class Load:
    """Plain and streamed requests, one after another. Leaving the block asserts that none failed."""

    def __init__(self, serving, pause=0.1, text=QUESTION):
        self._serving, self._pause, self._text = serving, pause, text
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._send)
        self.results = []

    def __enter__(self):
        self._thread.start()
        self.more(2)
        return self

    def __exit__(self, kind, *_):
        self._stop.set()
        self._thread.join()
        assert kind or set(self.results) == {200}

    def more(self, count):
        """Wait for this many more requests to be answered."""
        wanted = len(self.results) + count
        eventually(lambda: len(self.results) >= wanted)

    def _send(self):
        while not self._stop.wait(self._pause) and len(self.results) < _MOST_REQUESTS:
            try:
                self.results.append(
                    self._serving.chat(self._text, stream=len(self.results) % 2 == 1).status_code
                )
            except httpx.HTTPError as error:
                self.results.append(repr(error))


def outcomes(services, **labels):
    return sum(service.metric("saidwhy_outcomes_total", **labels) for service in services)


def settle(load, *services):
    """Wait until every request is finished or dropped, none is pending, and return the stored audits."""
    sent = len(load.results)
    eventually(lambda: outcomes(services) >= sent)
    assert outcomes(services) == sent

    def stored():
        items = services[0].get("/api/audits", limit=1000).json()["items"]
        return all(item["status"] == "done" for item in items) and [items]

    return eventually(stored)[0]
