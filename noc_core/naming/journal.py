"""Keeps the names that have come so far, so that a stopped command does not ask for them again."""

import json
from contextlib import suppress

from xxhash import xxh3_128_hexdigest

from noc_core.filesystems import files
from noc_core.naming.server import Message


class Journal:
    """A name is filed under a hash of its request, so it is never taken for another topic's."""

    def __init__(self, path: str, llm_model: str) -> None:
        self._path, self._llm_model, self._names = path, llm_model, dict[str, str]()
        with suppress(FileNotFoundError, ValueError, AttributeError):  # a damaged one only costs the asking
            self._names = {key: str(name) for key, name in json.loads(files.read(path)).items()}

    def get(self, messages: list[Message]) -> str | None:
        return self._names.get(self._key(messages))

    def put(self, messages: list[Message], name: str) -> None:
        self._names[self._key(messages)] = name
        files.publish(self._path, json.dumps(self._names).encode())

    def remove(self) -> None:
        files.remove(self._path)

    def _key(self, messages: list[Message]) -> str:
        return xxh3_128_hexdigest(json.dumps([self._llm_model, messages]).encode())
