"""Works out from its models what a store of format 1 did not record (docs/retraining.md, "Older stores")."""

from contextlib import suppress
from dataclasses import asdict, replace
from itertools import product
from typing import Any

from noc_core.errors import InputError
from noc_core.model.model import Model
from noc_core.model.model_file import read_model
from noc_core.retraining.choices import Choices
from noc_core.retraining.request import Request, recipe_of
from noc_core.storage.versions import FORMAT, Index, Rejection, Version, version_folder
from noc_core.text.stop_lists_v1 import language_of
from noc_core.text.stop_words import TextOptions, same_choices
from noc_core.text.text_rules import TextRules
from noc_core.training.preparation import default_shards

# As they were while stores had format 1.
_DEFAULTS: dict[str, Any] = {
    "model": "noc-buddy",
    "sweeps": 100,
    "sweeps_per_job": 10,
    "merge_every": 10,
    "seed": 0,
    "depth": 3,
    "ngram": 3,
    "max_topics": 1000,
}
_TEXT_FIELDS = ("stop_words", "negations", "languages", "fold_words", "cuts_unspaced", "version")


def migrated(store: str, index: Index) -> Index:
    """Gives the index in the present format. Nothing is written."""
    if index.format == FORMAT:
        return index
    models = {}
    for version in index.versions:
        with suppress(InputError):
            models[version.version] = read_model(version_folder(store, version.version), whole=False)
    sweeps = sorted({_DEFAULTS["sweeps"], *(model.settings.sweeps or 0 for model in models.values())})
    versions = [
        replace(each, settings=_choices(model, each, index), ingredients=_ingredients(model, sweeps))
        if (model := models.get(each.version))
        else each
        for each in index.versions
    ]
    index = replace(index, versions=versions, format=FORMAT)
    if not (current := index.find(index.current)):
        return index
    line = index.ancestry(current)
    rejections = []
    for version in versions:
        restored = next((each for each in line if each.version < version.version), current)
        is_back = any(each.recipe == version.recipe and each.version >= version.version for each in line)
        if version.version in models and not is_back and version.differs_from(restored):
            rejections.append(Rejection(version, restored))
    return replace(index, rejections=rejections)


def has_old_corpus(version: Version, request: Request, fingerprint: str) -> bool:
    """Tells whether that input gives the version's recipe, which is all that it recorded of its corpus.

    A model has the sweeps and shards that it took, and not those asked for, so the likely ones are tried.
    """
    if not (known := version.ingredients):
        return False
    asked, settings, held_out = request.settings, known["settings"], request.policy.held_out
    reading = asdict(request.source.options)
    reading["text_field"] = "\n".join(reading.pop("text_fields"))
    return any(
        version.recipe
        == recipe_of(
            fingerprint, settings | {"sweeps": sweeps, "shards": shards}, reading, known["text"], held_out
        )
        for sweeps, shards in product(
            {asked.sweeps, *known["sweeps"]}, {asked.shards, settings["shards"], None}
        )
    )


def has_old_settings(version: Version, request: Request) -> bool:
    """Tells whether the request has the version's guide, and the settings that its model records."""
    if not (known := version.ingredients):
        return False
    asked = _DEFAULTS | {name: value for name, value in asdict(request.settings).items() if value is not None}
    return known["guide"] == request.source.guide.digest() and all(
        asked.get(name) == value
        for name, value in known["settings"].items()
        if name not in ("sweeps", "shards")
    )


def _ingredients(model: Model, sweeps: list[int]) -> dict[str, Any]:
    rules, guide = model.text_rules, model.arrangement.guide if model.arrangement else ""
    text = [{name: getattr(rules, name) for name in _TEXT_FIELDS}, guide]
    return {
        "settings": asdict(model.settings),
        "sweeps": sweeps,
        "guide": guide,
        "text": [rules.stop_words] if rules.version == 1 else text,
    }


def _choices(model: Model, version: Version, index: Index) -> Choices:
    """Gives the options that the model shows to have been given."""
    unasked = _DEFAULTS | {"shards": default_shards(version.tokens)}
    unasked |= {name: getattr(model.settings, name) for name in model.settings.forced()}
    trained = next((each for each in index.ancestry(version) if each.start != "edit"), version)
    if trained.start != "cold":  # a warm run takes only a part of its --sweeps
        unasked["sweeps"] = model.settings.sweeps
    given = {name: value for name, value in asdict(model.settings).items() if value != unasked.get(name)}
    return given | _text_choices(model.text_rules)


def _text_choices(rules: TextRules) -> Choices:
    language = ",".join(rules.languages) or "none"
    if rules.version == 1 and rules.stop_words:
        language = language_of(rules.stop_words) or TextOptions.language
    options = {"language": language, "fold_words": rules.fold_words}
    choices = {name: value for name, value in options.items() if value != getattr(TextOptions, name)}
    usual = TextOptions(language, fold_words=rules.fold_words).rules()
    stored, listed = set(rules.stop_words), set(usual.stop_words)
    if stored == listed or same_choices(rules, usual):
        return choices
    name, words = ("extra_stop_words", stored - listed) if listed < stored else ("stop_words", stored)
    return choices | {name: {"file": None, "content": sorted(words)}}
