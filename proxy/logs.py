"""Log lines go to standard error, and hold neither conversation text nor keys."""

import logging


def configure() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("saidwhy").setLevel(logging.INFO)
