"""What each block that outlives a job holds, and how an older one is brought up to date (docs/formats.md)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from noc_core.arrays import Array, Tally, split_keys, sum_by
from noc_core.storage.encoding import Fields, Sections, encode

# Stored name -> type, or the layout of a nested part. A key (stored name, attribute) lets the two differ.
Layout = dict[Any, Any]

Stored = TypeVar("Stored", bound=type)


@dataclass(frozen=True)
class Schema:
    layout: Layout  # of the newest version
    migrations: tuple[Callable[[Fields], None], ...] = ()  # in place; the first takes version 1 to 2

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


# Parts. A change to one needs a migration of every kind that holds it.
_TALLY: Layout = {"keys": Array, "values": Array}
_COMPACT_COUNTS: Layout = {"starts": Array, "columns": Array, "counts": Array}
_TREE: Layout = {"parents": Array}
_NGRAMS: Layout = {"keys": Array, "starts": Array}
_DOCUMENTS: Layout = {"words": Array, "run_starts": Array, "document_starts": Array}
_TEXT_RULES: Layout = {
    "stop_words": list[str],
    "negations": list[str],
    "languages": list[str],
    "fold_words": bool,
    ("segments", "cuts_unspaced"): bool,
    "stop_stems": list[str],
    "version": int,
    "passages": list[list[int]],
    "placeholders": list[int],
}
_SETTINGS: Layout = {
    "model": str,
    "sweeps": int | None,
    "sweeps_per_job": int,
    "merge_every": int,
    "shards": int | None,
    "seed": int,
    "depth": int | None,
    "ngram": int,
    "max_topics": int | None,
    "topics": int | None,
    "min_count": int | None,
    "themes": int | None,
}
_PARAMETERS: Layout = {
    "model": str,
    "tree": _TREE,
    "weights": Array,
    "base": Array,
    "switches": Array | None,
    "hyper": {
        "discounts": Array,
        "concentrations": Array,
        "tree_concentration": float,
        "choice_concentrations": Array,
        "stop_priors": Array,
        "switch_prior": Array,
    },
    "segments": {"weights": Array, "concentration": float, "shares": Array, "keeping": float},
}
_EMBEDDER: Layout = {"name": str, "digest": str, "probes": Array, "has_files": bool}
_SEEDS: Layout = {"phrases": list[list[str]], "owners": Array}
_ASPECTS: Layout = {
    "names": list[str],
    "seeds": _SEEDS,
    "by_words": {"weights": _TALLY, "forms": _TALLY, "cuts": Array},
    "by_vectors": {"directions": Array, "cuts": Array},
}
_SEGMENT_STATISTICS = "segment_tables", "segment_sizes", "segment_draws", "segment_changes"
_CHAIN: Layout = {
    "step": int,
    "sweeps": int,
    "merged_at": int | None,
    "parameters": _PARAMETERS,
    "documents": dict.fromkeys(
        ("tables", "stops", "arrivals", "passes", "switches", *_SEGMENT_STATISTICS), _TALLY
    ),
    "words": dict.fromkeys(
        (
            *(
                "topic_tokens",
                "leaders",
                "word_sizes",
                "word_tables",
                "restaurant_customers",
                "restaurant_tables",
            ),
            *("discount_factors", "switch_uses", "bigram_uses", "buddy_contexts"),
        ),
        _TALLY,
    ),
    "assignments": list[str],
    "counts": list[str],
    "pinned": Array,
}
_PROPOSAL: Layout = {
    "tree": _TREE,
    **dict.fromkeys(("passages", "loads", "is_open", "is_newborn", "pinned", "successors"), Array),
    "shared_rates": _TALLY,
    "subtrees": list[str],
    "leaf_topics": _TALLY,
    "placements": list[str],
    "keeps_branches": bool,
    "rounds": int,
    "figures": dict[str, Any],
}


def _name_model(parameters: Fields, settings: Fields) -> None:
    parameters["model"], parameters["segments"] = settings["model"], None
    del parameters["switch_by_topic"], parameters["shared_bigrams"]


def _name_text_rules(fields: Fields) -> None:
    plain = {"negations": [], "languages": [], "fold_words": False, "segments": False}
    fields["text_rules"] = {"stop_words": fields.pop("stop_words"), **plain, "version": 1}


def _model_to_2(model: Fields) -> None:
    _name_text_rules(model)
    seating = model.pop("seating")
    ngrams, occurrences = seating["counts"]["ngrams"], seating["counts"]["occurrences"]
    model["tokens"] = {
        "keys": ngrams["keys"][: ngrams["starts"][1]],
        "values": occurrences[: ngrams["starts"][1]],
    }
    model["sizes"] = sum_by(model["tokens"]["keys"] >> 32, model["tokens"]["values"], len(model["ids"]))
    model["sections"] = Sections.of([encode("seating", 1, seating)])
    model["phrases"] = model["usage"] = None  # see `add_estimates`
    model["arrangement"] = None
    model["settings"]["themes"], model["sized_by_score"] = None, False
    _name_model(model["parameters"], model["settings"])


def _word_statistics_to_2(words: Fields) -> None:
    tokens, buddies = Tally(**words.pop("tokens")), Tally(**words.pop("buddies"))
    word_of, topic_of = split_keys(tokens.keys)
    tallies = {
        "topic_tokens": Tally.of(topic_of, tokens.values),
        "leaders": Tally.of(topic_of << 32 | word_of, tokens.values),
        "word_sizes": Tally.of(tokens.values),
        "bigram_uses": Tally.of(buddies.values),
        "buddy_contexts": Tally.of(Tally.of(split_keys(buddies.keys)[0], buddies.values).values),
    }
    del words["topic_tables"]
    words |= {name: vars(tally) for name, tally in tallies.items()}


def _checkpoint_to_2(checkpoint: Fields) -> None:
    checkpoint["settings"]["themes"], checkpoint["guide"] = None, ""
    if chain := checkpoint["chain"]:
        _name_model(chain["parameters"], checkpoint["settings"])
        documents, chain["pinned"] = chain["documents"], np.zeros(0, np.int64)
        chain["outline"] = None
        chain["counts"] = []  # the next job counts them again
        del documents["overlaps"], chain["seatings"]
        _word_statistics_to_2(chain["words"])
        for name in ("stops", "arrivals", *_SEGMENT_STATISTICS):  # the next job counts them
            documents[name] = {"keys": np.zeros(0, np.int64), "values": np.zeros(0, np.int64)}


def _corpus_to_2(corpus: Fields) -> None:
    del corpus["sample"]
    _name_text_rules(corpus)
    corpus |= {"lexicon": None, "wordings": [], "bridges": []}


def _text_rules_to_3(rules: Fields) -> None:
    rules |= {"stop_stems": [], "passages": [], "placeholders": []}


def _corpus_to_3(corpus: Fields) -> None:
    corpus["lexicon"] = corpus["lexicon"] or ""  # see `RunFolder.read_corpus`
    options = corpus["options"]
    options["format"], options["text_fields"] = None, options.pop("text_field").split("\n")
    _text_rules_to_3(corpus["text_rules"])
    options["embedding_field"], corpus["embedder"] = None, None
    corpus["dimensions"], corpus["embeddings"], corpus["cached"] = 0, [], []
    corpus["aspects"] = None


def _checkpoint_to_3(checkpoint: Fields) -> None:
    checkpoint["proposal"] = None  # If a tree was waiting, the next job searches for it again.
    if chain := checkpoint["chain"]:
        chain["merged_at"] = None if chain["merged_at"] < 0 else chain["merged_at"]
        del chain["outline"]


def _model_to_3(model: Fields) -> None:
    _text_rules_to_3(model["text_rules"])
    model["meaning"] = None
    model["seed_use"] = model["aspects"] = None
    model["leaf_words"] = model["calibration"] = None  # see `add_estimates`
    model["drift"] = 0.0
    if arrangement := model["arrangement"]:
        arrangement["literal"] = []
        arrangement["suggestions"] = [""] * len(arrangement["names"])


def _assignments_to_2(assignments: Fields) -> None:
    assignments |= {"leaves": None, "has_vectors": False, "ties": None}


SCHEMAS = {
    "model": Schema(
        {
            "settings": _SETTINGS,
            "vocabulary": list[str],
            "text_rules": _TEXT_RULES,
            "parameters": _PARAMETERS,
            "sizes": Array,
            "tokens": _TALLY,
            "sections": Sections,
            "ids": Array,
            "documents": int,
            "cooccurrence": _TALLY,
            "sized_by_score": bool,
            "drift": float,
            "phrases": {
                "keys": list[str],
                "written": list[str],
                **dict.fromkeys(("topics", "occurrences", "alone", "documents", "shares"), Array),
            },
            "usage": {"documents": Array, "words": _TALLY},
            "leaf_words": {"passages": Array, "sizes": Array, "words": _TALLY},
            "calibration": {"weights": Array, "usual_words": float, "wordless": Array | None},
            "meaning": {"embedder": _EMBEDDER, "centre": Array, "centroids": Array, "cohesion": Array},
            "seed_use": {
                "guide": {"names": list[str], "seeds": _SEEDS},
                **dict.fromkeys(("holders", "claimed", "words"), _TALLY),
            },
            "aspects": _ASPECTS,
            "arrangement": {
                "ids": Array,
                "parents": Array,
                "names": list[str],
                "suggestions": list[str],
                **dict.fromkeys(("fixed", "merged", "owners"), Array),
                "themed": bool,
                "guided": dict[str, int],
                "literal": list[str],
                "guide": str,
            },
        },
        (_model_to_2, _model_to_3),
    ),
    "checkpoint": Schema(
        {
            "settings": _SETTINGS,
            "corpus": str,
            "metrics": list[dict[str, Any]],
            "chain": _CHAIN,
            "proposal": _PROPOSAL,
            "published": bool,
            "guide": str,
        },
        (_checkpoint_to_2, _checkpoint_to_3),
    ),
    "corpus": Schema(
        {
            "fingerprint": str,
            "options": {
                "text_fields": Sequence[str],
                "id_field": str,
                "encoding": str,
                "file_per_document": bool,
                "format": str | None,
                "embedding_field": str | None,
            },
            "text_rules": _TEXT_RULES,
            "vocabulary": list[str],
            "word_counts": list[int],
            "documents": int,
            "shards": list[str],
            ("wordings", "surfaces"): list[str],
            "lexicon": str,
            "bridges": list[str],
            ("lottery", "hash_sample"): str | None,
            "held_out_share": float,
            "embedder": _EMBEDDER,
            "dimensions": int,
            "embeddings": list[str],
            "cached": list[str],
            "aspects": _ASPECTS,
        },
        (_corpus_to_2, _corpus_to_3),
    ),
    "shard": Schema({"documents": _DOCUMENTS, "ngrams": _NGRAMS, "grams": Array}),
    "wording": Schema({"forms": Array, "roles": Array, "starts": Array}),
    "lexicon": Schema({"forms": list[str], "terms": Array}),
    "word_pairs": Schema({"pairs": Array, ("joints", "connectors"): Array, "counts": Array}),
    "lottery": Schema({"documents": _DOCUMENTS, ("lots", "hashes"): Array}),
    "assignments": Schema(
        {"topics": Array, "links": Array, "leaves": Array | None, "has_vectors": bool, "ties": Array | None},
        (_assignments_to_2,),
    ),
    "embeddings": Schema({"vectors": Array, "starts": Array}),
    "vectors": Schema({"keys": Array, "vectors": Array}),
    "seating": Schema(
        {
            "counts": {"ngrams": _NGRAMS, "occurrences": Array, "endings": Array | None},
            "customers": Array,
            "tables": Array,
        }
    ),
    "shared_counts": Schema(
        {
            "ngrams": _NGRAMS,
            "dishes": Array,
            "totals": Array,
            "switches": Array | None,
            "bigrams": Array | None,
        }
    ),
    "subtree": Schema(
        {
            "places": _TALLY,
            "share": float,
            "members": Array,
            "features": Array,
            "counts": _COMPACT_COUNTS,
            "prior": {"base": Array, "concentration": float, "new_group_log_prior": float},
            "tokens": _COMPACT_COUNTS,
            "sizes": Array,
            "landmarks": {"centre": Array, "points": Array},
            "directions": Array | None,
        }
    ),
    "placement": Schema({"first": Array, "second": Array}),
    "arrivals": Schema({("lots", "hashes"): Array, "versions": Array}),
}

Completion = Callable[[dict[str, Any]], None]

STORED_KINDS: dict[type, str] = {}
COMPLETIONS: dict[type, Completion] = {}


def stored_as(kind: str, complete: Completion | None = None) -> Callable[[Stored], Stored]:
    """Marks the dataclass that blocks of this kind are read into.

    Where a migration would need code from above this package, it leaves None, and `complete` fills that in.
    """

    def mark(cls: Stored) -> Stored:
        STORED_KINDS[cls] = kind
        if complete:
            COMPLETIONS[cls] = complete
        return cls

    return mark
