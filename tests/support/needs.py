"""Skips for what a machine may lack. In CI a missing program is a failure."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_SEARCH = os.pathsep.join(
    [
        os.environ["PATH"],
        str(ROOT / ".tools/bin"),
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
    ]
)


def missing(what):
    if os.environ.get("SAIDWHY_TESTS_NEED_ALL"):
        pytest.fail(f"{what} is not available")
    pytest.skip(f"{what} is not available")


def program(name):
    """The path of a program that this test needs."""
    return shutil.which(name, path=_SEARCH) or missing(name)


def recordings(name):
    """Rows of a public data file, such as `wire/exchanges`, which is not part of the repository."""
    path = Path(os.environ.get("RECORDINGS", ROOT.parent / "shared")) / f"{name}.jsonl.gz"
    if not path.exists():
        pytest.skip(f"the recordings {name} are absent")
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]
