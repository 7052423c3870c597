"""Python runs this as it starts, in each process that a test starts. See `support.failures`."""

import logging
import os

if path := os.environ.get("TESTS_FAILURES_FILE"):
    logging.getLogger("saidwhy.detectors.core.failures").addHandler(logging.FileHandler(path, delay=True))
