"""Finds the files that a folder or a glob stands for, both to read them and to check an output."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from noc_core.filesystems import files
from noc_core.storage import layout

WILDCARD = re.compile(r"[*?[]")
# Spark reads a partition such as _year=2020. EMR marks each folder with an empty file beside it.
_HIDDEN = re.compile(r"(?!\.\.?$)(\.|~\$).*|_[^=]*|.*_\$folder\$|thumbs\.db|desktop\.ini", re.I | re.DOTALL)

Listing = Callable[[str], list[str] | None]  # gives a folder's names, and None for a file


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.fullmatch(name))


def expand(source: str, listing: Listing) -> Iterator[str]:
    """Yields the files of an absolute path or pattern in order, without hidden names, runs and stores."""
    folder, parts = source, list[str]()
    while WILDCARD.search(folder) and not files.exists(folder):  # a real name may hold brackets
        folder, _, last = folder.rpartition("/")
        parts.insert(0, last)
    for match in sorted(_match(folder + "/", parts, listing)) if parts else [source]:
        yield from _walk(match, listing)


def takes_in(source: str, path: str) -> bool:
    """Tells whether the source stands for the path, which need not exist yet."""

    def towards(folder: str) -> list[str] | None:
        prefix = folder.rstrip("/") + "/"
        return [path.removeprefix(prefix).partition("/")[0]] if path.startswith(prefix) else None

    return path in expand(source, towards)


def _match(path: str, parts: Sequence[str], listing: Listing) -> Iterator[str]:
    if not parts:
        yield path
    elif (names := listing(path)) is not None:
        part, rest = parts[0], parts[1:]
        if part == "**":
            yield from _match(path, rest, listing)
        for name in names:
            if fnmatchcase(name, part) and (is_hidden(part) or not is_hidden(name)):
                inner = files.join(path, name)
                if name == part or not _is_own_folder(inner):
                    yield from _match(inner, parts if part == "**" else rest, listing)


def _walk(path: str, listing: Listing, above: tuple[str, ...] = ()) -> Iterator[str]:
    if (names := listing(path)) is None:
        yield path
    elif (folder := files.identity(path)) not in above:  # a link may lead back up
        for name in names:
            if not is_hidden(name) and not _is_own_folder(inner := files.join(path, name)):
                yield from _walk(inner, listing, (*above, folder))


def _is_own_folder(path: str) -> bool:
    return files.is_folder(path) and (layout.is_run(path) or layout.is_store(path))
