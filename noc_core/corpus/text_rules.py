"""All that decides how a model reads text (docs/text.md)."""

from dataclasses import dataclass, field

# Models keep the version that they were trained with, so a change in how any text is read needs a new one.
NEWEST_VERSION = 2


@dataclass(frozen=True)
class TextRules:
    stop_words: list[str] = field(default_factory=list)
    negations: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    fold_words: bool = False
    cuts_unspaced: bool = False  # whether scripts without spaces are cut into words
    version: int = NEWEST_VERSION
