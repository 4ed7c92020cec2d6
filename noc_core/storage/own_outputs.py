"""Knows noc's results by how they start, so that those of earlier releases and copies are known too."""

import os
import re
import zlib
from contextlib import suppress

from noc_core.filesystems import files

OPENING_BYTES = 1 << 14

_OPENINGS = {
    "tagged table": r"id,status,topic,(\w+,)*topics,phrases\b",
    "tagged JSON": r'\{"id": "([^"\\]|\\.)*", "status": "(ok|empty|unknown_words)", '
    r'[^\n]*?"topics": \[(\], "phrases"|\{"id": \d+, )',
    "table of topics": r"id,parent,level,label,documents,tokens,",
    "topics as JSON": r'\{"topics": \[\{"id": \d+, "parent": null, ',
    "breakdown": r"(topic,label|aspect),[^\n]*,documents,share(,out_of,[^\n]*)?\r?\n",
    "report": r'<!doctype html>\s<html lang="en">\s<head>\s<meta charset="utf-8">\s'
    r"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; [^\"]*'sha256-",
    "model or index": r"noc \w+ \d+ [0-9a-f]{32}\n|noc-index \d+\n",
    "metrics": r"# HELP noc_",
}
# A spreadsheet may have saved a table again, with a byte-order mark and another delimiter.
_OWN = re.compile(f"\ufeff?({'|'.join(_OPENINGS.values())})".replace(",", r"[,;\t]"))
# Opening each of very many files would be slow, and nobody gives a result such a name.
_OTHERS = re.compile(r"/(part-[^/]*|[\d_]+)$|\.(txt|md|parquet|orc|avro|xlsx|zip)$", re.IGNORECASE)


def is_own_output(path: str) -> bool:
    with suppress(OSError):  # the shell has made it for this very command, so it is still empty
        if os.path.samestat(os.stat(path), os.fstat(1)):
            return True
    if _OTHERS.search(path) or not files.exists(path) or not files.size(path):
        return False
    with files.open_binary(path) as stream:
        start = stream.read(OPENING_BYTES)
    with suppress(zlib.error):  # most are not compressed
        start = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(start, OPENING_BYTES)
    return bool(_OWN.match(start.decode(errors="replace")))
