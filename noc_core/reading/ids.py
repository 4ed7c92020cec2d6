"""Refuses a repeated id in a stream of documents."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from noc_core.reading.documents import Document, repeated_id


def with_distinct_ids(documents: Iterable[Document]) -> Iterator[Document]:
    # A nameless database spills to a temporary file, so memory does not grow with the corpus.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, place BLOB) WITHOUT ROWID")
        for document in documents:
            place = document.place.encode(errors="backslashreplace")
            if not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (document.id, place)).rowcount:
                (first,) = seen.execute("SELECT place FROM ids WHERE id = ?", (document.id,)).fetchone()
                raise repeated_id(document.id, document.place, first.decode())
            yield document
