"""Reads a query, for `noc search` and `find_topics` alike."""

import logging
from typing import NamedTuple

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.errors import InputError
from noc_core.inference.batches import KnownWords, document_batches
from noc_core.reading.documents import Document
from noc_core.search.postings import mark_tokens
from noc_core.text.forms import WORD
from noc_core.text.spelling import Speller
from noc_core.text.text_rules import TextRules

log = logging.getLogger(__name__)

MAX_QUERY_WORDS = 200


class Words(NamedTuple):
    """Holds just enough of a model to find a few of its words in a text."""

    text_rules: TextRules
    vocabulary: list[str]
    meaning: None = None


class Query(NamedTuple):
    encoded: EncodedDocuments  # as one document
    marks: Array  # [word]
    words: list[str]  # as the model spells them
    text_rules: TextRules
    nearness: Array | None  # [learnt topic]: its cosine with the query, if the model has an embedder


def parse_query(model: KnownWords, text: str) -> Query:
    # A model trained on ready-made tokens may know words that the tokeniser would change or drop.
    typed = text.split()
    given = [typed] if typed and set(model.vocabulary).issuperset(typed) else None
    (query,) = document_batches(model, [Document("", text, given)])
    surface, speller = query.tokens.surface, Speller(model.text_rules)
    words = np.flatnonzero(surface.roles & WORD).tolist()
    nearness = model.meaning.nearness(text) if model.meaning and len(words) <= MAX_QUERY_WORDS else None
    if not words and nearness is None:
        raise InputError(
            "The query has no word to look for: stop words, numbers and single letters are left out. "
            "Use words that `noc topics` could show."
        )
    if len(words) > MAX_QUERY_WORDS:
        raise InputError(f"The query has {len(words):,} words, and may have {MAX_QUERY_WORDS}. Shorten it.")
    lacking = surface.forms[sorted(set(words).difference(query.tokens.places.tolist()))]
    unknown = ", ".join(dict.fromkeys(speller.shown(query.forms[form]) for form in lacking))
    if not len(query.encoded.words) and nearness is None:
        raise InputError(
            f"The model knows no word of the query ({unknown}). "
            "Check the spelling; a rare word needs a model trained with a lower --min-count."
        )
    if unknown:
        fate = "Left out of the query" if nearness is None else "Sought only by meaning"
        log.warning(f"{fate}, as unknown to the model: {unknown}")
    spelt = [model.vocabulary[word] for word in query.encoded.words]
    return Query(query.encoded, mark_tokens(query, speller), spelt, model.text_rules, nearness)
