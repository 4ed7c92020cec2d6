"""Draws the tree of topics: whole, or cut down to fit a terminal."""

import sys
from collections import Counter
from typing import Any

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from noc_core.terminal import one_line

SCREENS = 2
FEWEST_LINES = 20
DEMO_LINES = 8  # that `make demo` prints around the tree
GLIMPSED_TOPICS = 13  # of three lines each
_UNWRAPPED = 100_000  # columns, when the output is not a terminal
_INDENT = 4  # rich's, for each level

Topic = dict[str, Any]


def print_tree(described: list[Topic], whole: bool = False, other_lines: int = 0) -> None:
    """Only a terminal ever gets less than the whole."""
    on_terminal = sys.stdout.isatty()
    console = Console(width=None if on_terminal else _UNWRAPPED)
    tree = _whole_tree(described)
    room = max(SCREENS * (console.height - 1) - other_lines, FEWEST_LINES)
    if whole or not on_terminal or (len(described) <= room and len(console.render_lines(tree)) <= room):
        console.print(tree)
        return
    hint = Text("See more with `noc topics MODEL --all`, or with --level 1.", "dim")
    console.print(_short_tree(described, room - len(console.render_lines(hint)), console.width), hint)


def print_glimpse(described: list[Topic]) -> None:
    """Two screens at most. In a pipe, that is the root and its largest children, in their whole form."""
    if sys.stdout.isatty():
        print_tree(described, other_lines=DEMO_LINES)
        return
    shown = [topic for topic in described if topic["level"] <= 1][:GLIMPSED_TOPICS]
    print_tree(shown)
    if len(shown) < len(described):
        print(f"... and {len(described) - len(shown):,} more. With -o DIR, `noc topics DIR` shows all.")


def _whole_tree(described: list[Topic]) -> Tree:
    nodes: dict[int, Tree] = {}
    for topic in described:
        number, words = f"[{topic['id']}] ", ", ".join(word["text"] for word in topic["words"])
        text = Text.assemble(
            (number, "dim"),
            (one_line(topic["label"]), "bold"),
            (_documents(topic) + "\n", "dim"),
            one_line(words or topic["label"]),
            (f"  ({topic['tokens']:,} tokens)", "dim"),
        )
        if topic["phrases"]:
            text.append("\n" + one_line(", ".join(phrase["written"] for phrase in topic["phrases"])), "cyan")
        for example in topic.get("examples", ()):
            text.append(f"\n“{one_line(example['text'])}”", "italic")
            text.append(f"  ({one_line(example['id'])})", "dim")
        nodes[topic["id"]] = nodes[topic["parent"]].add(text) if topic["level"] else Tree(text)
    return nodes[described[0]["id"]]


def _short_tree(described: list[Topic], lines: int, width: int) -> Tree:
    """Draws a line for a topic: the first level, then the largest of the rest."""

    def line(topic: Topic) -> Text:
        return _heading(topic, width - _INDENT * topic["level"])

    root, *others = described
    nodes = {root["id"]: Tree(line(root))}
    hidden = Counter(topic["parent"] for topic in others)
    # No topic is larger than its parent, and the sort is stable, so parents come first.
    for topic in sorted(others, key=lambda topic: (topic["level"] > 1, -topic["documents"])):
        if len(nodes) + sum(hidden[shown] > 0 for shown in nodes) + 2 > lines:
            break
        nodes[topic["id"]] = nodes[topic["parent"]].add(line(topic))
        hidden[topic["parent"]] -= 1
    for shown, node in nodes.items():
        if hidden[shown]:
            node.add(Text(f"... {hidden[shown]:,} more", "dim"))
    return nodes[root["id"]]


def _heading(topic: Topic, width: int) -> Text:
    """A label that is too long gives way, so that the size shows."""
    start, label = f"[{topic['id']}] ", Text(one_line(topic["label"]), "bold")
    size = _documents(topic)
    label.truncate(max(width - len(start) - len(size), 1), overflow="ellipsis")
    return Text.assemble((start, "dim"), label, (size, "dim"))


def _documents(topic: Topic) -> str:
    return "  (1 document)" if topic["documents"] == 1 else f"  ({topic['documents']:,} documents)"
