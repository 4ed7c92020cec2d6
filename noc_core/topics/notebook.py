"""The tree as HTML without scripts, for a notebook."""

from collections import defaultdict
from html import escape
from typing import Any

SHOWN_TERMS = 6


def tree_html(described: list[dict[str, Any]]) -> str:
    """Draws the topics that `describe_topics` gives. Each opens at a click."""
    children = defaultdict(list)
    for topic in described:
        children[topic["parent"]].append(topic)

    def draw(topic: dict[str, Any]) -> str:
        words = ", ".join(word["text"] for word in topic["words"][:SHOWN_TERMS])
        phrases = ", ".join(phrase["written"] for phrase in topic["phrases"][:SHOWN_TERMS])
        details = "<details open>" if topic["parent"] is None else "<details>"
        return (
            f"{details}<summary><b>{escape(str(topic['label']))}</b> "
            f"<small>id {topic['id']}, {topic['documents']:,} documents</small></summary>"
            f'<div style="margin-left:1.5em">{escape(words)}<br><i>{escape(phrases)}</i>'
            f"{''.join(map(draw, children[topic['id']]))}</div></details>"
        )

    # The classes keep a notebook from reading users' dollar signs as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(draw, children[None]))}</div>'
