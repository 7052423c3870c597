"""Python runs this as it starts, in each process that a test starts. See `support.failures`."""

import gc
import logging
import os

gc.set_threshold(50_000)  # As in conftest.py.

if path := os.environ.get("TESTS_FAILURES_FILE"):
    logging.getLogger("saidwhy.detectors.core.failures").addHandler(logging.FileHandler(path, delay=True))
