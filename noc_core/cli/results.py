"""Sends a command's result to the file that -o names, or to standard output."""

import sys
from collections.abc import Iterable

from noc_core.export.table_formats import gzipped
from noc_core.storage.outputs import publish_stream
from noc_core.terminal import printable


def write_result(lines: Iterable[bytes], output: str | None) -> None:
    if output:
        publish_stream(output, gzipped(lines) if output.lower().endswith(".gz") else lines)
    else:
        texts = (line.decode().rstrip("\r\n") for line in lines)
        sys.stdout.buffer.writelines(f"{printable(text)}\n".encode() for text in texts)
        sys.stdout.buffer.flush()
