"""A short name for each topic, from the terms that its documents use (docs/commands.md, "Labels")."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, tee
from typing import NamedTuple

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, rows_by_group
from noc_core.matrices import largest_places
from noc_core.phrases.phrasebook import Phrase, Phrasebook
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


Word = tuple[str, float, float]  # its text, the documents of a topic that use it, and its score


class Term(NamedTuple):
    text: str
    share: float  # of the topic's documents
    score: float


def label_topics(catalogue: Catalogue) -> list[str]:
    """A branch is named for all that it holds."""
    book, parents = catalogue.phrasebook, catalogue.tree.parents.tolist()
    documents, pool = catalogue.tree.subtree_sums(catalogue.documents).tolist(), book.pooled()
    labels, leads = [catalogue.names[0] or ROOT_LABEL, *catalogue.names[1:]], defaultdict[int, set[str]](set)
    for topic, words in _telling_words(catalogue):
        if labels[topic]:
            continue
        rows, parent = pool.rows(topic), parents[topic]
        rows = rows[largest_places(pool.documents[rows], 10 * CANDIDATES)]
        least = _least_holders(min((users for _, users, _ in words), default=0), documents[topic])
        phrases = list(pool.phrases(rows[(pool.documents[rows] >= least) | book.negated[pool.entries[rows]]]))
        negated = _negated_terms(book, phrases, documents[topic], documents[0])
        terms = heapq.merge(_word_terms(book, words, phrases, documents[topic]), negated, key=_best_first)
        # Only the first few terms are ever worked out.
        free, every, rest = tee(terms, 3)
        if lead := _lead(term for term in free if term.text not in leads[parent]) or _lead(every):
            leads[parent].add(lead.text)
            labels[topic] = _compose(chain([lead], rest))
        else:  # it is no document's main topic
            commonest = catalogue.top_words(topic, FEWEST_TERMS)[0]
            labels[topic] = ", ".join(catalogue.vocabulary[word] for word in commonest)
    return labels


def _telling_words(catalogue: Catalogue) -> Iterator[tuple[int, list[Word]]]:
    """Yields each topic below the root with its best words, one family after another."""
    tree = catalogue.tree
    below = tree.subtrees()
    users, documents = sparse.csr_matrix(below @ catalogue.word_documents), below @ catalogue.documents
    users.sort_indices()
    everyone, family = users[0].toarray()[0], np.zeros(users.shape[1])
    for parent, places in enumerate(rows_by_group(tree.parents[1:], len(tree))):
        if not len(places):
            continue
        # The children's words are all among the parent's, so what other parents left is never read.
        entries = slice(*users.indptr[parent : parent + 2])
        family[users.indices[entries]] = users.data[entries]
        children = users[places + 1]
        own, words = children.data, children.indices
        size = np.repeat(documents[places + 1], np.diff(children.indptr))
        usual = everyone[words] / documents[0]
        # Half by the siblings, so that they are told apart, and half by the corpus, so that it stands alone.
        others = (
            _rate(family[words] - own, documents[parent] - size, usual)
            + _rate(everyone[words] - own, documents[0] - size, usual)
        ) / 2
        scores = _score(own, size, others)
        for topic, (start, end) in zip(
            (places + 1).tolist(), pairwise(children.indptr.tolist()), strict=True
        ):
            best = start + largest_places(scores[start:end], CANDIDATES)
            best = best[scores[best] > 0]
            texts = map(catalogue.vocabulary.__getitem__, words[best].tolist())
            yield topic, list(zip(texts, own[best].tolist(), scores[best].tolist(), strict=True))


def _rate(users: Array, documents: Array | float, usual: Array) -> Array:
    """Adds one more document, which uses each word at its usual rate."""
    return (users + usual) / (documents + 1)


def _score(users: Array, documents: Array | float, others: Array) -> Array:
    """Measures how much it tells of a document's topic that it has the term. One user may be chance."""
    share = (users - 0.5).clip(0) / np.maximum(documents, 1)
    return share * log((share / others.clip(1e-12)).clip(1 + 1e-6))


def _least_holders(users: float, documents: float) -> float:
    """Counts the documents that a phrase needs, to stand for a word with that many users."""
    return max(PHRASE_SHARE * users, min(LEADING_SHARE * documents, users), 2)


def _word_terms(
    book: Phrasebook, words: list[Word], phrases: list[Phrase], documents: float
) -> Iterator[Term]:
    """Gives each word, or the phrase that it mostly stands in. The commonest phrases come first."""
    commonest: dict[str, Phrase] = {}
    for phrase in reversed(phrases):
        keys = phrase.words
        if len(set(keys)) == len(keys) <= FEWEST_TERMS and not is_negated(phrase.parts):
            commonest |= dict.fromkeys(keys, phrase)
    for text, users, score in words:
        found = commonest.get(book.speller.word_key(text))
        if found and found.documents >= _least_holders(users, documents):
            yield Term(book.text(found), found.documents / documents, score)
        else:
            yield Term(text, users / documents, score)


def _negated_terms(book: Phrasebook, phrases: list[Phrase], documents: float, corpus: float) -> list[Term]:
    negated = [phrase for phrase in phrases if is_negated(phrase.parts)]
    if not (negated and documents):
        return []
    holders, shares = np.array([(phrase.documents, phrase.share) for phrase in negated]).T
    elsewhere = _rate(holders * (1 / shares - 1), corpus - documents, holders / corpus)
    scores = _score(holders, documents, elsewhere)
    terms = map(Term, map(book.text, negated), (holders / documents).tolist(), scores.tolist())
    return sorted(terms, key=_best_first)


def _best_first(term: Term) -> float:
    return -term.score


def _lead(terms: Iterable[Term]) -> Term | None:
    """Picks a term that scores well and that many documents have. The best scores come first."""
    lead, best = None, -1.0
    for term in terms:
        if term.score <= best:
            break
        reach = min(term.share / LEADING_SHARE, 1)
        if (merit := term.score * (reach * reach * reach)) > best:
            lead, best = term, merit
    return lead


def _compose(terms: Iterable[Term]) -> str:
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
