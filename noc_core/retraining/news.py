"""Tells the log what a new version changed, and what its user may have to see to."""

import logging
from typing import Any

from noc_core.model.model import Model
from noc_core.model.settings import option_name
from noc_core.retraining.request import Request
from noc_core.topics.catalogue import catalogue_of

log = logging.getLogger(__name__)


def log_news(born: list[dict[str, Any]], moves: dict[str, Any]) -> None:
    for topic in born:
        log.info(
            f"New topic {topic['id']} ({', '.join(topic['words'])}) has {topic['documents']:,} document(s)"
        )
    log.info(
        f"Of {moves['total']:,} documents, {moves['moved']:,} changed their topic and "
        f"{moves['moved_theme']:,} their theme; {moves['without_topic']:,} fit no topic, where "
        f"{moves['previously_without_topic']:,} fitted none of the last version's"
    )


def warn_of_emptied(model: Model, emptied: list[int]) -> None:
    names = dict(zip(catalogue_of(model).ids, catalogue_of(model).names, strict=True))
    for topic in emptied:
        named = f" ({names[topic]})" if names[topic] else ""
        log.warning(f"Topic {topic}{named} has no documents left. `noc edit --drop {topic}` removes it.")


def warn_of_edited_shape(model: Model, request: Request) -> None:
    """Edits outrank the options that shape the tree."""
    if not model.arrangement:
        return
    given, levels = request.given, catalogue_of(model).tree.levels()
    topics = len(levels) - 1 if model.settings.kind.flat else len(levels)
    themes, depth = int((levels == 1).sum()), levels.max() + 1
    findings = {}
    if themes != given.get("themes", themes):
        findings["themes"] = f"{themes} topics on its first level"
    if topics > given.get("max_topics", topics):
        findings["max_topics"] = f"{topics} topics"
    if depth > given.get("depth", depth):
        findings["depth"] = f"{depth} levels"
    for name, finding in findings.items():
        log.warning(
            f"{option_name(name)} {given[name]} is not met: edited topics keep their places, "
            f"so the tree has {finding}. Change it with `noc edit`, or retrain into a new store."
        )
