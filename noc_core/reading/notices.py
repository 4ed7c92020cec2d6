"""Warns about input that is left out or may be misread."""

import logging
from functools import lru_cache

log = logging.getLogger(__name__)


@lru_cache(1024)  # a command may list or read its input more than once
def warn_once(message: str) -> None:
    log.warning(message)
