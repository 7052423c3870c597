"""The data folder. Apart from the store, so that `serve` can check it before loading any SQL."""

import os
import tempfile
from pathlib import Path

from saidwhy.proxy.errors import UserError

DATABASE_FILE = "saidwhy.db"


def prepare(folder: Path) -> Path:
    """Create the folder and the database file for their owner alone, and return the file's path."""
    path = folder / DATABASE_FILE
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # The journal goes beside the file.
        # Closing any handle to a database drops this process's locks on it, so never open one that exists.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise UserError(f"cannot write to the data folder {folder}: {error.strerror}") from None
    if not os.access(path, os.W_OK):
        raise UserError(f"cannot write to {path}: Permission denied")
    return path
