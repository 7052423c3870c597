import gc
from pathlib import Path

import pytest

from support.servers import Postgres

pytest_plugins = ["support.failures"]

gc.set_threshold(50_000)  # At the usual 700, large libraries spend much of their import in the collector.

SELF_CONTAINED = {"test_faults.py", "test_fleet.py", "test_operating.py", "test_commands.py"}
"""Each of their tests starts its own processes, and spends most of its time waiting."""
USE_LITELLM = {"test_litellm.py", "test_library.py", "test_readers.py", "test_clients.py", "test_judge.py"}


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep together, on one xdist worker, the tests that share something slow to start."""
    for item in items:
        path = item.path.relative_to(Path(__file__).parent)
        if item.get_closest_marker("xdist_group"):
            continue
        if path.name in USE_LITELLM:
            item.add_marker(pytest.mark.xdist_group("litellm"))
        elif path.parts[0] == "detectors":  # The local models.
            item.add_marker(pytest.mark.xdist_group("detectors"))
        elif path.name not in SELF_CONTAINED:
            item.add_marker(pytest.mark.xdist_group(str(path)))
