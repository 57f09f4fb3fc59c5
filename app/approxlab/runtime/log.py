"""The form of the log, which the server and its workers share."""

import logging
from time import gmtime


def start_log(level: str) -> None:
    """One line an event, on standard error. Libraries speak only of trouble."""
    formatter = logging.Formatter(
        "%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%dT%H:%M:%SZ"
    )
    formatter.converter = gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("approxlab").setLevel(level.upper())
