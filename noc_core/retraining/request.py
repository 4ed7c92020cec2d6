"""Joins the options that one retrain was given with those that the store remembers."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from noc_core.errors import InputError
from noc_core.model.settings import Settings
from noc_core.reading.documents import ReadOptions
from noc_core.retraining.choices import (
    Choices,
    announce,
    as_options,
    build,
    guide_of,
    inherited,
    read_choices,
)
from noc_core.retraining.policy import Policy
from noc_core.text.stop_words import TextOptions
from noc_core.training.driver import find_embedder, find_source
from noc_core.training.preparation import Source


@dataclass(frozen=True)
class Request:
    source: Source
    settings: Settings
    policy: Policy
    choices: Choices  # for the store to remember
    given: Mapping[str, Any]  # the options of this very command

    def recipe(self, fingerprint: str) -> str:
        """Makes a digest of all that decides the model, given the fingerprint of the input."""
        text = [asdict(self.source.text_rules), self.source.guide.digest()]
        if self.source.embedder:
            text.append(self.source.embedder.id.digest)
        return recipe_of(
            fingerprint, asdict(self.settings), asdict(self.source.options), text, self.policy.held_out
        )


def recipe_of(
    fingerprint: str, settings: dict[str, Any], reading: dict[str, Any], text: list[Any], held_out: int
) -> str:
    """What is unset is left out, so that a new option does not change the recipes that do without it."""
    groups = [
        {name: value for name, value in group.items() if value is not None} for group in (settings, reading)
    ]
    parts = [fingerprint, *groups, *text, held_out]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def make_request(
    inputs: Sequence[str], given: Mapping[str, Any], remembered: Choices, forget: Collection[str]
) -> Request:
    own = read_choices(given)
    taken = inherited(remembered, own, forget)
    announce(taken)
    choices = taken | own
    try:
        settings, guide = build(Settings, choices), guide_of(choices)
        guide.check(settings)
        options, text = build(ReadOptions, choices), build(TextOptions, choices)
        embedder = find_embedder(choices.get("embedder"), options, guide)
    except InputError as error:
        if not taken:
            raise
        raise InputError(
            f"{error} The store remembers {as_options(taken)}; --forget NAME unsets one."
        ) from None
    if embedder:  # by its revision or its whole path, so that cron gets the very same
        choices["embedder"] = embedder.id.name
    policy = build(Policy, dict(given) | choices)
    source = find_source(inputs, options, text, guide, embedder)
    return Request(source, settings, policy, choices, given)
