"""Guards the standard streams: users' text cannot steer the terminal, and a failed write gets a message."""

import io
import logging
import os
import re
import sys
from typing import Any

import click

from noc_core.filesystems import local

# Control characters, and those that reorder or break a line. Joiners are part of words, and stay.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Escapes control characters but line ends. It does so as JSON does, so JSON keeps its meaning."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def echo(text: str, err: bool = False) -> None:
    click.echo(printable(text), err=err)


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


class _Stream(io.FileIO):
    """Drops all that follows a failed write, so that Python's last flush does not fail again."""

    failed = False

    def write(self, data: Any) -> int:
        if not self.failed:
            try:
                return super().write(data)
            except OSError as error:
                self.failed = True
                if self.fileno() == 1:  # a fault of standard error cannot be told, and need not stop a run
                    if isinstance(error, BrokenPipeError):
                        sys.exit(1)  # silently, as under `| head`
                    with local.explained("write", "standard output"):
                        raise
        return len(data)


def open_streams() -> None:
    """Reopens them in UTF-8, since words must come out the same under cron, whatever the locale."""
    for number, name in enumerate(("stdout", "stderr"), 1):
        if getattr(sys, name) is None:  # closed; the next file to be opened must not take its number
            os.dup2(os.open(os.devnull, os.O_RDONLY), number)
        buffer = io.BufferedWriter(_Stream(number, "w", closefd=False))
        setattr(sys, name, io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True))
    if logging.lastResort:
        logging.lastResort.setFormatter(PrintableFormatter())
