"""Where a document stands in the tree, given its main topic, and what that place is called."""

from typing import NamedTuple

from noc_core.tree import Tree

NO_TOPIC = "no topic"


class Placement(NamedTuple):
    topic: int  # its number in the catalogue
    label: str
    fit: str  # specific, general or none


def placements(tree: Tree, labels: list[str], level: int | None) -> list[Placement]:
    """Places each main topic. One at `level` stands for its whole branch, and has one label for it."""
    levels, is_inner = tree.levels(), tree.child_counts() > 0
    rolled = tree.ancestors_at(len(tree) if level is None else level).tolist()
    found = [Placement(0, NO_TOPIC, "none")]
    for main, topic in enumerate(rolled[1:], 1):
        general = topic == main and is_inner[main]
        label = f"general: {labels[topic]}" if general and levels[topic] != level else labels[topic]
        found.append(Placement(topic, label, "general" if general else "specific"))
    return found
