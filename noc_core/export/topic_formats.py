"""Lays the topics of `noc topics` out as a table."""

from typing import Any

_COLUMNS = ["id", "parent", "level", "label", "documents", "tokens", "words", "phrases"]


def topic_table(described: list[dict[str, Any]], examples: int = 0) -> tuple[list[str], list[list[object]]]:
    """Gives the header and the records. Each example has two columns, for its text and its document."""
    quoted = [f"example_{number + 1}{part}" for number in range(examples) for part in ("", "_id")]
    return _COLUMNS + quoted, [_cells(topic, examples) for topic in described]


def _cells(topic: dict[str, Any], examples: int) -> list[object]:
    listed = {
        "words": "; ".join(word["text"] for word in topic["words"]),
        "phrases": "; ".join(phrase["written"] for phrase in topic["phrases"]),
    }
    quoted = [example[part] for example in topic.get("examples", ()) for part in ("text", "id")]
    missing = [None] * (2 * examples - len(quoted))
    return [listed.get(column, topic[column]) for column in _COLUMNS] + quoted + missing
