"""Logs an unexpected exception. Its message may quote a conversation; its type and frames cannot."""

import logging
import traceback

log = logging.getLogger(__name__)


def log_failure(what: str, error: BaseException) -> None:
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s raised %s\n%s", what, type(error).__name__, frames)
