"""Defines what every reader takes and yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from noc_core.arrays import Array
from noc_core.errors import InputError

# Of one record as it stands in the file. War and Peace has about three million.
MAX_DOCUMENT_CHARACTERS = 10_000_000
FORMATS = ("jsonl", "json", "csv", "tsv", "txt", "html", "xlsx", "parquet", "orc", "avro")


@dataclass(frozen=True)
class ReadOptions:
    text_fields: Sequence[str] = ("text",)
    id_field: str = "id"
    encoding: str = "utf-8"
    file_per_document: bool = False
    format: str | None = None  # None leaves it to each file's name
    embedding_field: str | None = None

    def __post_init__(self) -> None:
        # Options are compared, and a list that comes back from JSON equals no tuple.
        object.__setattr__(self, "text_fields", tuple(dict.fromkeys(self.text_fields)))


@dataclass
class Document:
    id: str
    text: str | None  # None only when there are runs
    runs: list[list[str]] | None = None  # ready-made, so not to be tokenised
    label: str | None = None
    sublabel: str | None = None  # a finer class than `label`
    place: str = ""  # file:line, for messages
    columns: dict[str, str] = field(default_factory=dict)  # those asked for, by the names as given
    vector: Array | None = None  # the user's own


def too_large(place: str, remedy: str = "Split it into smaller documents.") -> InputError:
    return InputError(
        f"{place}: the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. {remedy}"
    )


def repeated_id(document_id: str, place: str, first_place: str) -> InputError:
    return InputError(
        f"{place}: the id {document_id!r} is also at {first_place}. "
        "Give each document its own id, or name another field with --id-field."
    )
