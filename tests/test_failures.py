"""The tests' own guard, `support.failures`."""

import subprocess
import sys
from pathlib import Path

TESTS = """
import subprocess, sys, pytest

FAIL = "from saidwhy.detectors.core.failures import log_failure; log_failure('a chore', KeyError())"

def test_here():
    exec(FAIL)

def test_in_a_child():
    subprocess.run([sys.executable, "-c", FAIL], check=True)

@pytest.mark.logs_failure("an audit")
def test_another_than_expected():
    exec(FAIL)

@pytest.mark.logs_failure("a chore")
def test_expected():
    exec(FAIL)

def test_none():
    pass
"""


def test_a_logged_failure_fails_the_test_that_did_not_expect_it(tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "support.failures", "-q", "-rA", "--tb=no"]
    env = {"PYTHONPATH": str(Path(__file__).parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    printed = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    results = {tuple(line.split()[:2]) for line in printed.splitlines() if " test_it.py::" in line}
    assert results == {
        ("FAILED", "test_it.py::test_here"),
        ("FAILED", "test_it.py::test_in_a_child"),
        ("FAILED", "test_it.py::test_another_than_expected"),
        ("PASSED", "test_it.py::test_expected"),
        ("PASSED", "test_it.py::test_none"),
    }
