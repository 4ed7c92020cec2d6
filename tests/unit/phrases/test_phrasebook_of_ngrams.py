"""The ranking of phrases, and their making from a format 1 model's n-grams."""

import numpy as np
import pytest

from noc_core.model.counts import Counts
from noc_core.model.estimates import table_from_ngrams
from noc_core.phrases.phrasebook import Phrasebook
from noc_core.phrases.stretches import LONGEST_PHRASE
from noc_core.text.spelling import Speller
from noc_core.text.text_rules import TextRules
from noc_core.tree import Tree


def book_of(*topics, order=3):
    """Each topic is {run: times}. The first is the root, and the others are its children."""
    tokens = [
        (topic, word, place > 0)
        for topic, runs in enumerate(topics)
        for run, times in runs.items()
        for place, word in list(enumerate(run.split())) * times
    ]
    topic_of, texts, links = map(np.array, zip(*tokens, strict=True))
    vocabulary, words = np.unique(texts, return_inverse=True)
    table = table_from_ngrams(Counts.of(topic_of, words, links, order), vocabulary.tolist(), len(topics))
    return Phrasebook(table, Tree(np.array([-1] + [0] * (len(topics) - 1))), Speller(TextRules()))


def listed(book, topic=0):
    return [(book.text(phrase), phrase.occurrences) for phrase in book.best(topic)]


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("phrase", ["statistical machine translation", "conditional random fields crf"])
def test_a_phrase_is_listed_whole_and_once(phrase, order):
    half = phrase.partition(" ")[2]
    assert listed(book_of({phrase: 20, half: 3}, order=order)) == [(phrase, 20)]


def test_an_overlap_alone_joins_nothing():
    runs = {"big red wine": 11, "red wine glass": 10}
    assert listed(book_of(runs)) == list(runs.items())


def test_two_phrases_may_share_a_half():
    runs = {"neural machine translation": 30, "statistical machine translation": 20}
    assert listed(book_of(runs)) == list(runs.items())


def test_chance_company_and_plurals_do_not_displace_a_phrase():
    runs = {"hard drive": 50, "new hard drive": 3, "hard drives": 20, "said once": 1}
    assert listed(book_of(runs)) == [("hard drive", 53)]


def test_a_phrase_that_every_topic_uses_ranks_lower():
    book = book_of({"previous work": 100}, {"previous work": 20, "parse tree": 10})
    assert listed(book, 1) == [("parse tree", 10), ("previous work", 20)]


def test_repetition_ends():
    ((text, _),) = listed(book_of({"ha " * 40: 5}))
    assert len(text.split()) <= LONGEST_PHRASE


def test_no_phrases_without_ngrams():
    assert listed(book_of({"hard drive": 9}, order=1)) == []


def test_a_phrase_that_is_scattered_over_the_children_is_their_parents():
    book = book_of({"bottom line": 10, "hard drive": 12}, {"hard drive": 30}, *[{"bottom line": 3}] * 10)
    assert listed(book) == [("bottom line", 10), ("hard drive", 12)]
