"""The topics that a user wants, with their seed words (docs/editing.md, "A guide")."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from noc_core.editing.edits import checked_name
from noc_core.errors import InputError
from noc_core.meaning.descriptions import nearest_words
from noc_core.meaning.embedder import Embedder
from noc_core.model.settings import Settings
from noc_core.reading.documents import Document
from noc_core.storage.toml import read_toml
from noc_core.text.forms import WORD, role_of
from noc_core.text.spelling import WordIndex
from noc_core.text.text_rules import TextRules
from noc_core.text.tokeniser import Tokeniser
from noc_core.tree_search.anchors import SeedWords

log = logging.getLogger(__name__)

MOST_TOPICS, MOST_SEED_WORDS = 1000, 200
_SHAPE = (
    'Each topic is a [[topic]] table with name = "...", words = ["...", "..."] and perhaps parent = "...". '
    'With --embedder, description = "..." can stand for the words.'
)


@dataclass(frozen=True)
class WantedTopic:
    name: str
    words: list[str]
    parent: str  # empty for the root
    description: str = ""

    @property
    def has_seeds(self) -> bool:
        return bool(self.words or self.description)


@dataclass(frozen=True)
class Guide:
    topics: list[WantedTopic]  # parents first

    def digest(self) -> str:
        """Empty for no guide."""
        listed = json.dumps(
            [[each.name, each.words, each.parent, *filter(None, [each.description])] for each in self.topics]
        )
        return hashlib.sha256(listed.encode()).hexdigest() if self.topics else ""

    def check(self, settings: Settings) -> None:
        if self.topics and settings.themes:
            raise InputError("--guide and --themes would both decide the first level. Give just one.")
        room = settings.topics if settings.kind.fixed_size and settings.topics else settings.most_topics - 1
        if (wanted := sum(topic.has_seeds for topic in self.topics)) > room:
            raise InputError(
                f"The guide has {wanted} topics, with room for {room}. Raise --topics or --max-topics."
            )

    def seed_words(
        self, rules: TextRules, vocabulary: list[str], embedder: Embedder | None = None
    ) -> list[SeedWords]:
        """Reads each topic's seed words as text. Those that the corpus lacks are reported, and left out."""
        tokeniser, index = Tokeniser(rules), WordIndex(rules, vocabulary)

        def numbers(text: str) -> list[int]:
            if text in index.numbers and vocabulary[index.numbers[text]] == text:  # perhaps a ready-made word
                return [index.numbers[text]]
            tokeniser.add(Document("", text))
            found = [index.find(index.read(form)) for form in tokeniser.take()[1] if role_of(form) & WORD]
            return [] if -1 in found else np.unique(found).tolist()

        found, descriptions = [], {topic.description for topic in self.topics} - {""}
        nearest = (
            nearest_words(sorted(descriptions), vocabulary, embedder) if embedder and descriptions else {}
        )
        for topic in self.topics:
            seed_words = {text: numbers(text) for text in topic.words}
            if described := nearest.get(topic.description):
                seed_words |= {vocabulary[word]: [word] for word in described}
                listed = ", ".join(vocabulary[word] for word in described)
                log.info(f"By its description, {topic.name!r} has the seed words {listed}")
            found.append(list(filter(None, seed_words.values())))
            if lacking := ", ".join(text for text, words in seed_words.items() if not words):
                log.warning(
                    f"The corpus lacks these seed words of {topic.name!r}, or they are rare or stop words: "
                    f"{lacking}."
                    + ("" if found[-1] else " None is left, so it gets no documents of its own.")
                )
        return found


NO_GUIDE = Guide([])


def read_guide(path: str | None) -> Guide:
    return NO_GUIDE if path is None else parse_guide(read_toml(path, "--guide"), path)


def parse_guide(table: dict[str, Any], place: str) -> Guide:
    entries = _fields(table, {"topic"}, place).get("topic")
    if not isinstance(entries, list | tuple) or not entries:
        raise InputError(f"{place} lists no topic. {_SHAPE}")
    if len(entries) > MOST_TOPICS:
        raise InputError(f"{place} has {len(entries):,} topics, and a guide may have {MOST_TOPICS:,}.")
    by_name: dict[str, WantedTopic] = {}
    for number, entry in enumerate(entries, 1):
        topic = _topic(entry, f"{place}, topic {number}")
        if by_name.setdefault(topic.name.casefold(), topic) is not topic:
            raise InputError(f"{place} has two topics named {topic.name!r}. Rename one.")
    ordered = [topic for topic in by_name.values() if not topic.parent]
    for parent in ordered:
        children = [topic for topic in by_name.values() if topic.parent.casefold() == parent.name.casefold()]
        ordered += [replace(child, parent=parent.name) for child in children]
        if not (children or parent.has_seeds):
            raise InputError(f"{place}: {parent.name!r} has no seed words and no subtopics. {_SHAPE}")
    for name in by_name.keys() - {topic.name.casefold() for topic in ordered}:
        topic = by_name[name]
        fault = "does not lead to the root" if topic.parent.casefold() in by_name else "is not in the guide"
        raise InputError(
            f"{place}: the parent of {topic.name!r}, {topic.parent!r}, {fault}. Mend the parents."
        )
    return Guide(ordered)


def _topic(entry: object, place: str) -> WantedTopic:
    fields = _fields(entry, {"name", "words", "parent", "description"}, place)
    name, words, parent = fields.get("name"), fields.get("words", []), fields.get("parent") or ""
    description = fields.get("description", "")
    words = words.split(",") if isinstance(words, str) else words
    if not isinstance(words, list | tuple) or not all(
        isinstance(text, str) for text in (name, parent, description, *words)
    ):
        raise InputError(f"{place} lacks a name, or has something other than text in it. {_SHAPE}")
    if not (name := checked_name(str(name))) or len(words) > MOST_SEED_WORDS:
        raise InputError(f"{place} needs a name, and may have up to {MOST_SEED_WORDS} seed words.")
    return WantedTopic(
        name, list(dict.fromkeys(filter(None, map(str.strip, words)))), parent.strip(), description.strip()
    )


def _fields(table: object, known: set[str], place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{place} is not a table. {_SHAPE}")
    fields = {str(key).lower(): value for key, value in table.items()}
    for key in fields.keys() - known:
        raise InputError(f"{place}: {key!r} is not understood. {_SHAPE}")
    return fields
