"""A short name for each topic, from the terms that its documents use (docs/commands.md, "Labels")."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from noc_core.arrays import Array
from noc_core.phrases.phrasebook import Phrase
from noc_core.phrases.table import is_negated
from noc_core.portable_math import log
from noc_core.topics.catalogue import Catalogue

ROOT_LABEL = "all topics"
CANDIDATES = 30
FEWEST_TERMS, MOST_TERMS = 3, 5
COVERAGE = 0.85  # of the topic's documents, that a label should reach if its terms were independent
LEADING_SHARE = 0.3  # of its documents, that should have the first term
PHRASE_SHARE = 0.4  # of the documents with a word, that must have it in a phrase for that to stand for it
STEM_CHARACTERS = 5  # words that start alike would say the same thing twice


class Term(NamedTuple):
    text: str
    share: float  # of the topic's documents
    score: float


def label_topics(catalogue: Catalogue) -> list[str]:
    """A branch is named for all that it holds."""
    tree = catalogue.tree
    below = tree.subtrees()
    users, documents = (below @ catalogue.word_documents).tocsr(), below @ catalogue.documents
    everyone = users[[0]].toarray()[0]
    labels, leads = [catalogue.names[0] or ROOT_LABEL], set[tuple[int, str]]()
    for topic, parent in enumerate(tree.parents.tolist()[1:], 1):
        if catalogue.names[topic]:
            labels.append(catalogue.names[topic])
            continue
        own, size = users[[topic]].toarray()[0], documents[topic]
        used = np.flatnonzero(own)
        own, usual = own[used], everyone[used] / documents[0]
        # Half by the siblings, so that they are told apart, and half by the corpus, so that it stands alone.
        others = (
            _rate(users[[parent]].toarray()[0, used] - own, documents[parent] - size, usual)
            + _rate(everyone[used] - own, documents[0] - size, usual)
        ) / 2
        phrases = list(catalogue.phrasebook.pooled(below[[topic]].indices).values())
        terms = sorted(
            _terms(catalogue, used, own, size, others, phrases, documents[0]), key=lambda term: -term.score
        )
        free = [term for term in terms if (parent, term.text) not in leads] or terms
        if not free:  # it is no document's main topic
            words = catalogue.top_words(topic, FEWEST_TERMS)[0]
            labels.append(", ".join(catalogue.vocabulary[word] for word in words))
            continue
        lead = max(free, key=lambda term: term.score * math.prod([min(term.share / LEADING_SHARE, 1)] * 3))
        leads.add((parent, lead.text))
        labels.append(_compose([lead, *terms]))
    return labels


def _rate(users: Array, documents: float, usual: Array) -> Array:
    """Adds one more document, which uses each word at its usual rate."""
    return (users + usual) / (documents + 1)


def _score(users: Array, documents: float, others: Array) -> Array:
    """Measures how much it tells of a document's topic that it has the term. One user may be chance."""
    share = (users - 0.5).clip(0) / max(documents, 1)
    return share * log((share / others.clip(1e-12)).clip(1 + 1e-6))


def _terms(
    catalogue: Catalogue,
    words: Array,
    users: Array,
    documents: float,
    others: Array,
    phrases: list[Phrase],
    corpus: float,
) -> Iterator[Term]:
    """`users` and `others` have one for each of those words."""
    book, scores = catalogue.phrasebook, _score(users, documents, others)
    phrases = sorted(phrases, key=lambda phrase: -phrase.documents)[: 10 * CANDIDATES]
    for word in np.argsort(-scores, kind="stable")[:CANDIDATES].tolist():
        if not scores[word]:
            break
        text, share = catalogue.vocabulary[words[word]], users[word] / documents
        key = book.speller.word_key(text)
        least = float(max(PHRASE_SHARE * users[word], min(LEADING_SHARE * documents, users[word]), 2))
        for phrase in phrases:
            if phrase.documents < least:
                break
            is_plain = len(set(phrase.words)) == len(phrase.words) <= FEWEST_TERMS
            if key in phrase.words and is_plain and not is_negated(phrase.parts):
                text, share = book.text(phrase), phrase.documents / documents
                break
        yield Term(text, share, scores[word])
    for phrase in phrases:
        if is_negated(phrase.parts) and documents:
            holders = np.array(phrase.documents)
            elsewhere = _rate(holders * (1 / phrase.share - 1), corpus - documents, holders / corpus)
            score = _score(holders, documents, elsewhere)
            yield Term(book.text(phrase), phrase.documents / documents, float(score))


def _compose(terms: list[Term]) -> str:
    chosen: list[str] = []
    stems: set[str] = set()
    missed = 1.0
    for term in terms:
        own = {word.removesuffix("s")[:STEM_CHARACTERS] for word in term.text.split()}
        if own.isdisjoint(stems) and "," not in term.text:
            chosen.append(term.text)
            stems |= own
            missed *= 1 - min(term.share, 1)
        if len(chosen) == MOST_TERMS or (len(chosen) >= FEWEST_TERMS and missed <= 1 - COVERAGE):
            break
    return ", ".join(chosen)
