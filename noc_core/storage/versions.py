"""Keeps a store's index of versions, which is replaced in one step (docs/retraining.md, "The store")."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import datetime, timezone
from typing import Any

from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.storage.layout import INDEX_FILE, VERSIONS_FOLDER

FORMAT = 2


@dataclass(frozen=True)
class Version:
    version: int
    previous: int | None  # the version that was current when this one was trained
    published: str  # ISO 8601, in UTC
    start: str  # "cold", "warm" or "edit"
    recipe: str  # a digest of the corpus and the settings
    documents: int  # trained on
    tokens: int
    topics: int
    held_out_share: float
    perplexity: float | None  # on the gate's documents, as is the next
    previous_perplexity: float | None
    changes: dict[str, int]  # topics kept, born, merged, retired and moved
    overridden: list[str]  # the gate's objections, if it was forced
    corpus: str | None = None  # the fingerprint of the input's bytes; format 1 has none
    settings: dict[str, Any] = field(default_factory=dict)  # the options that the store remembers
    ingredients: dict[str, Any] | None = None  # of the recipe, as far as known, where there is no `corpus`

    def timestamp(self) -> float:
        return datetime.strptime(self.published, "%Y-%m-%dT%H:%M:%S%z").timestamp()

    def differs_from(self, earlier: "Version") -> bool:
        """Tells whether they differ by more than edits."""
        return self.start != "edit" or self.recipe != earlier.recipe


@dataclass(frozen=True)
class Rejection:
    """Records what a rollback did. It outlasts the files of both versions."""

    rejected: Version
    restored: Version


@dataclass(frozen=True)
class Index:
    current: int | None = None
    next_id: int = 0  # only rises, so that no id ever means two topics
    versions: list[Version] = field(default_factory=list)  # oldest first
    rejections: list[Rejection] = field(default_factory=list)
    format: int = FORMAT

    def find(self, number: int | None) -> Version | None:
        return next((version for version in self.versions if version.version == number), None)

    def ancestry(self, version: Version) -> list[Version]:
        """Gives the version and the kept ones that it came from, newest first."""
        line = [version]
        for earlier in reversed(self.versions):
            if earlier.version == line[-1].previous:
                line.append(earlier)
        return line

    def with_settings(self, number: int, settings: dict[str, Any]) -> "Index":
        versions = [
            replace(each, settings=settings) if each.version == number else each for each in self.versions
        ]
        return replace(self, versions=versions)

    @property
    def next_number(self) -> int:
        return self.versions[-1].version + 1 if self.versions else 1

    def keeping(self, newest: int) -> "Index":
        """Leaves out the older versions, unless one is current."""
        wanted = {self.current, *(version.version for version in self.versions[-newest:])}
        return replace(self, versions=[version for version in self.versions if version.version in wanted])


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def version_folder(store: str, number: int) -> str:
    return files.join(store, VERSIONS_FOLDER, f"{number:06}")


def read_index(store: str) -> Index:
    path = files.join(store, INDEX_FILE)
    try:
        table = json.loads(files.read(path))
        if table["format"] > FORMAT:
            raise InputError(
                f"{path} has format version {table['format']}, and this noc reads up to {FORMAT}. "
                "Upgrade noc."
            )
        rejections = [
            Rejection(_version(entry["rejected"]), _version(entry["restored"]))
            for entry in (table["rejections"] if table["format"] > 1 else [])
        ]
        versions = list(map(_version, table["versions"]))
        index = Index(table["current"], int(table["next_id"]), versions, rejections, table["format"])
        if (index.versions or index.current) and not index.find(index.current):
            raise ValueError("its current version is not listed")
        return index
    except FileNotFoundError:
        raise InputError(f"{store} is not a store. Check the path, or make one with `noc retrain`.") from None
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Restore it from a copy, or retrain into a new store."
        ) from None


def _version(entry: dict[str, Any]) -> Version:
    version = Version(**{item.name: entry[item.name] for item in fields(Version) if item.name in entry})
    version.timestamp()  # raises if it is no time
    if not isinstance(version.settings, dict):
        raise ValueError("a version's settings are not a table")
    return version


def write_index(store: str, index: Index) -> None:
    """Call it only while holding the store's lock."""
    text = json.dumps({"format": index.format, **asdict(index)}, indent=1, allow_nan=False)
    files.publish(files.join(store, INDEX_FILE), f"{text}\n".encode())
