"""A pytest plugin: whatever goes through `log_failure` fails the test that it happened in.

saidwhy outlives its own bugs, so a crash would otherwise look like a calm result. The test's process, and
every Python process below it, write such failures to one file. A test that causes one on purpose says so:
`@pytest.mark.logs_failure("the detector raises")`, with the words that the failure starts with.
"""

import logging
import os
import re
import tempfile
from pathlib import Path

import pytest

from saidwhy.detectors.core.failures import log

ON_START = Path(__file__).with_name("on_start")
_UNREAD = pytest.StashKey()
_EACH_FAILURE = re.compile(r"^\S.*(?:\n .*)*", re.MULTILINE)


def pytest_configure(config):
    config.addinivalue_line("markers", "logs_failure(*starts): the failures that a test causes on purpose")
    file = config.stash[_UNREAD] = tempfile.NamedTemporaryFile("r", errors="replace")  # noqa: SIM115
    config.add_cleanup(file.close)
    log.addHandler(logging.FileHandler(file.name, delay=True))
    os.environ["TESTS_FAILURES_FILE"] = file.name
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ON_START), os.environ.get("PYTHONPATH")]))


def _check(item):
    try:
        result = yield
    finally:
        expected = tuple(start for mark in item.iter_markers("logs_failure") for start in mark.args)
        failures = _EACH_FAILURE.findall(item.config.stash[_UNREAD].read())
        if unexpected := [failure for failure in failures if not failure.startswith(expected)]:
            pytest.fail(f"An unexpected failure was logged: {unexpected[0]}", pytrace=False)
    return result


pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = pytest.hookimpl(wrapper=True)(_check)
