"""Gives each topic a label of one to three terms (docs/commands.md, "Labels")."""

import math
from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from noc_core.arrays import Array, rows_by_group
from noc_core.topics.catalogue import Catalogue
from noc_core.topics.terms import Term, Terms

ROOT_LABEL = "all topics"
MOST_TERMS, MOST_CHARACTERS = 3, 50
TRUE_SHARE = 0.2  # of a leaf's documents, that must hold a term
WEAKEST_IN_LEAF, WEAKEST_IN_BRANCH = 0.2, 0.08  # of the first term's score, that a further one needs
RIVAL = 0.5  # of that score, that a term needs if it is not true of the topic
WHOLE = 0.5  # of a term's score, that a phrase around it needs to take its place
# A term that so many of a subtopic's documents hold speaks for it, though never wholly.
SPOKEN_SHARE, MOST_SPOKEN = 2 / 3, 0.85
STEM_CHARACTERS = 5  # words that start alike would say the same thing twice

_LABELS = WeakKeyDictionary[Catalogue, list[str]]()


def label_topics(catalogue: Catalogue) -> list[str]:
    """The user's own name comes first, then a language model's, and then noc's label."""
    # A later drop may withhold a word that a language model has used.
    suggestions = (
        each if each and catalogue.disclosure.allows(each) else "" for each in catalogue.suggestions
    )
    choices = zip(catalogue.names, suggestions, own_labels(catalogue), strict=True)
    return [name or suggestion or label for name, suggestion, label in choices]


def own_labels(catalogue: Catalogue) -> list[str]:
    """Works noc's labels out, once for each catalogue."""
    if catalogue not in _LABELS:
        _LABELS[catalogue] = _own_labels(catalogue)
    return _LABELS[catalogue]


def _own_labels(catalogue: Catalogue) -> list[str]:
    terms, tree = Terms(catalogue), catalogue.tree
    labels, taken = [ROOT_LABEL] * len(tree), set[frozenset[str]]()
    families = rows_by_group(tree.parents[1:], len(tree))
    for topic, candidates in terms.by_topic():
        children = families[topic] + 1
        least = TRUE_SHARE * terms.documents[topic]
        ranked = _ranked(candidates, least)
        if len(children):  # few terms reach a fifth of a branch, so it is named for its parts
            spare = list(islice(_covering(_whole(ranked), terms, children), 2 * MOST_TERMS))
        else:  # with a margin, since tagging does not give a topic just the documents that training did
            spare = _whole([term for term in ranked if term.users - math.sqrt(term.users) / 4 >= least])
        chosen = _compose(spare, WEAKEST_IN_BRANCH if len(children) else WEAKEST_IN_LEAF)
        if len(chosen) < 2 and not any(term.is_phrase for term in chosen):  # it is too mixed for that rule
            chosen = _compose(chosen + ranked, RIVAL)
        chosen = _unlike(chosen, spare + ranked, taken)
        # Phrases come first, the most used leading. Words keep their order.
        texts = [term.text for term in sorted(chosen, key=lambda term: -term.users if term.is_phrase else 0)]
        taken.add(frozenset(texts))
        # A topic that is no document's main one has only its commonest words.
        texts = texts or [catalogue.vocabulary[word] for word in catalogue.top_words(topic, MOST_TERMS)[0]]
        labels[topic] = ", ".join(texts)
    return labels


def _ranked(candidates: list[Term], least: float) -> list[Term]:
    """Puts the best first. One that has fewer users than that loses some of its score."""
    scaled = (term._replace(score=term.score * math.sqrt(min(term.users / least, 1))) for term in candidates)
    return sorted(scaled, key=lambda term: -term.score) if least else []


def _whole(ranked: list[Term]) -> list[Term]:
    """Leaves the pieces of good phrases out: `health care`, and not `health, care`."""
    phrases = [(set(term.words), term) for term in ranked if term.is_phrase]

    def is_piece(term: Term) -> bool:
        # A connector may lead out of a name, as in `amend the clean air act`, so that phrase must do better.
        return any(
            words > set(term.words)
            and phrase.score >= (1 if phrase.connectors > term.connectors else WHOLE) * term.score
            for words, phrase in phrases
        )

    return [term for term in ranked if not is_piece(term)]


def _covering(candidates: list[Term], terms: Terms, children: Array) -> Iterator[Term]:
    """Ranks a branch's terms anew: one counts only in the subtopics that no earlier term speaks for."""
    words = sorted({word for term in candidates for word in term.words})
    users = dict(zip(words, terms.users[children][:, words].toarray().T, strict=True))
    held = np.array([np.min([users[word] for word in term.words], axis=0) for term in candidates]) + 1e-9
    scores, unspoken = np.array([term.score for term in candidates]), np.ones(len(children))
    chosen: list[Term] = []
    for _ in candidates:
        gains = scores * (held * unspoken).sum(axis=1) / held.sum(axis=1)
        best = int(np.where(scores > 0, gains, -1).argmax())
        term, scores[best] = candidates[best], 0
        if not any(_repeats(term, other) for other in chosen):
            chosen.append(term)
            shares = held[best] / terms.documents[children].clip(1)
            unspoken *= 1 - (shares / SPOKEN_SHARE).clip(max=MOST_SPOKEN)
            yield term._replace(score=gains[best])


def _compose(candidates: list[Term], weakest: float) -> list[Term]:
    chosen: list[Term] = []
    for term in candidates:
        if term.score < weakest * candidates[0].score or len(chosen) == MOST_TERMS:
            break
        # A stranger knows the phrase sooner than its initials.
        others = [other for other in chosen if not _abbreviates(other, term)]
        if _fits(term, others):
            chosen = [*others, term]
    return chosen


def _unlike(chosen: list[Term], spare: list[Term], taken: set[frozenset[str]]) -> list[Term]:
    """Adds a term, or changes the last, if an earlier topic has the same label."""
    kept = chosen[: MOST_TERMS - 1]
    for option in (chosen, *([*kept, term] for term in spare)):
        if frozenset(term.text for term in option) not in taken and (
            option is chosen or _fits(option[-1], kept)
        ):
            return option
    return chosen


def _fits(term: Term, others: list[Term]) -> bool:
    is_short = len(", ".join(each.text for each in (*others, term))) <= MOST_CHARACTERS
    return is_short and "," not in term.text and not any(_repeats(term, other) for other in others)


def _repeats(term: Term, other: Term) -> bool:
    if not set(term.words).isdisjoint(other.words) or _abbreviates(term, other):
        return True
    return any(_are_alike(word, each) for word in term.text.split() for each in other.text.split())


def _are_alike(word: str, other: str) -> bool:
    """Takes `knife` and `knives` for one word, in any language that inflects at the end."""
    stem = min(max(min(len(word), len(other)) - 2, 3), STEM_CHARACTERS)
    return word[:stem] == other[:stem]


def _abbreviates(term: Term, phrase: Term) -> bool:
    """One more letter may follow the first, as in `mwe` for `multiword expression`."""
    initials = "".join(word[:1] for word in phrase.text.replace("-", " ").split()).removesuffix("s")
    letters = term.text.removesuffix("s")
    return phrase.is_phrase and len(initials) > 1 and initials in (letters, letters[:1] + letters[2:])
