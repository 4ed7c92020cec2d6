"""The edits that a user asks for."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from noc_core.editing.draft import ROOT, Draft
from noc_core.editing.regrouping import regroup
from noc_core.errors import InputError
from noc_core.model.model import Model

log = logging.getLogger(__name__)

LONGEST_NAME = 200


@dataclass(frozen=True)
class Edits:
    """All go by the ids that the model had before. They are made in this order."""

    names: Sequence[tuple[int, str]] = ()
    moves: Sequence[tuple[int, int]] = ()  # (topic, new parent)
    merges: Sequence[Sequence[int]] = ()
    drops: Sequence[int] = ()
    themes: int | None = None
    suggestions: Sequence[tuple[int, str]] = ()  # a language model's names


def edit_model(model: Model, edits: Edits, next_id: int = 0) -> Model:
    """Gives the edited model. A bad edit raises InputError."""
    draft = Draft(model, next_id)
    _check(draft, edits)
    for topic, name in edits.names:
        draft.topics[topic].name, draft.topics[topic].suggestion = checked_name(name), ""
        if draft.topics[topic].name:
            draft.fix(topic)
    _move(draft, dict(edits.moves))
    successors: dict[int, int] = {}
    for group in edits.merges:
        first, *others = dict.fromkeys(successors.get(topic, topic) for topic in group)
        for other in others:
            _merge(draft, first, other)
            successors = {
                topic: first if successor == other else successor for topic, successor in successors.items()
            } | {other: first}
    for topic in edits.drops:
        if topic in successors:
            raise InputError(
                f"Topic {topic} is both merged into {successors[topic]} and dropped. Choose one."
            )
        if topic in draft.topics:  # or else it went with its parent
            draft.fix(draft.topics[topic].parent)
            draft.drop(topic)
    if not draft.topics:
        raise InputError("That would leave no topic but the root. Drop fewer.")
    if edits.themes is not None:
        regroup(draft, edits.themes)
    for topic, suggestion in edits.suggestions:
        if topic in draft.topics:  # a retrain may have ended it while the names were asked for
            draft.topics[topic].suggestion = suggestion
    _warn_of_undone(draft, edits, successors)
    return draft.finish()


def _warn_of_undone(draft: Draft, edits: Edits, successors: dict[int, int]) -> None:
    """A name or a move may be undone by a merge, a drop or a regrouping in the same command."""
    shown = {
        topic: draft.topics.get(successors.get(topic, topic)) for topic, _ in (*edits.names, *edits.moves)
    }
    for topic, name in edits.names:
        if not (now := shown[topic]) or now.name != checked_name(name):
            log.warning(
                f"The name of topic {topic} is undone by another of these edits. Make them one by one."
            )
    for topic, parent in edits.moves:
        if not (now := shown[topic]) or now.parent != successors.get(parent, parent):
            log.warning(
                f"The move of topic {topic} is undone by another of these edits. Make them one by one."
            )


def checked_name(name: str) -> str:
    """An empty name leaves the label to noc."""
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name {name[:30]!r}... has over {LONGEST_NAME} characters. Shorten it.")
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise InputError(f"The name {name!r} is not UTF-8 text. Type it again.")
    return name.strip()


def _check(draft: Draft, edits: Edits) -> None:
    changed = [
        *(topic for topic, _ in (*edits.names, *edits.moves)),
        *(topic for group in edits.merges for topic in group),
        *edits.drops,
    ]
    if not (changed or edits.suggestions) and edits.themes is None:
        raise InputError(
            "There is nothing to do. Name, merge, move or drop a topic, or give a number of themes."
        )
    if ROOT in changed:
        raise InputError(f"Topic {ROOT} is the root, which cannot be edited. Give another id.")
    for topic in (*changed, *(parent for _, parent in edits.moves if parent != ROOT)):
        if topic not in draft.topics:
            raise InputError(f"There is no topic {topic}. `noc topics` lists the ids.")
    for group in edits.merges:
        if len(set(group)) < 2:
            raise InputError(f"A merge needs two different topics or more, and got {list(group)}.")
    for kind, pairs in [("names", edits.names), ("parents", edits.moves)]:
        chosen: dict[int, object] = {}
        for topic, value in pairs:
            if chosen.setdefault(topic, value) != value:
                raise InputError(f"Topic {topic} is given two {kind}. Choose one.")


def _move(draft: Draft, moves: dict[int, int]) -> None:
    """Makes all the moves at once, so that their order does not matter."""
    for topic in moves:
        draft.fix(topic)
    for topic, parent in moves.items():
        draft.hang(topic, parent)
    for topic in moves:
        seen = set()
        for above in draft.path(topic):
            if above in seen:
                raise InputError(f"Topic {above} would lie below itself. Choose another parent.")
            seen.add(above)
        draft.fix(topic)


def _merge(draft: Draft, first: int, other: int) -> None:
    kept, lost = draft.topics[first], draft.topics[other]
    draft.fix(first)
    draft.fix(other)
    if other in draft.path(first):  # it takes the place of its ancestor
        draft.hang(first, lost.parent)
    kept.name, kept.merged = kept.name or lost.name, True
    kept.suggestion = ""  # it spoke for only a part
    draft.absorb(other, first)
