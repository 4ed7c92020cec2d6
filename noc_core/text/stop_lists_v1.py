"""Tells which built-in stop list a run had under version 1 of the text rules. It kept only the words."""

import zlib
from collections.abc import Iterable

# Each language, and the CRC-32 of its sorted words with spaces between them.
_CHECKSUMS = """
    af:b8d147ad ar:2232082f bg:1f4d361a bn:a592f86e br:ce7abaa5 ca:3c2c0fef cs:3029da52 da:16524f45
    de:99fc81f4 el:f3db1311 en:22959861 eo:37cf8405 es:e1715f33 et:9deb84bb eu:dc5512d5 fa:09a0ae0e
    fi:94061cec fr:7838105b ga:5bf1addf gl:87828de5 gu:e2ae27f8 ha:53c944c4 he:21e24b1a hi:e635400e
    hr:84822583 hu:5ed97998 hy:c01b6f60 id:a1926f41 it:4301311d ja:68ad73e0 ko:fea09a0a ku:471b7071
    la:a0f89812 lt:951ef385 lv:dc0f69cc mr:46c48266 ms:a2efef57 nl:82a43492 no:47beac8c pl:d8171786
    pt:9e8d0d0e ro:2c2f0c1c ru:0abd1be6 sk:fd75b13d sl:1f5c526e so:313f4717 st:d323ec33 sv:ace67928
    sw:ea672b8a th:33ed3903 tl:ca406b66 tr:c663fac7 uk:8f242ea9 ur:e4a36a7f vi:4ace087f yo:4462fa4f
    zh:48cd87e2 zu:b41c6f3e
"""


def language_of(stop_words: Iterable[str]) -> str | None:
    """Gives None for a list of the user's own."""
    checksum = zlib.crc32(" ".join(sorted(stop_words)).encode())
    return next((entry[:2] for entry in _CHECKSUMS.split() if int(entry[3:], 16) == checksum), None)
