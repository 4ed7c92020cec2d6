from types import SimpleNamespace

import numpy as np
import pytest

from noc_core.analysis.labels import label_topics
from noc_core.analysis.phrases import LONGEST_PHRASE, Phrasebook
from noc_core.models.counts import Counts
from noc_core.models.tree import Tree


def model_of(*topics, order=3):
    """Each topic is {run: times}. The first is the root, and the others are its children."""
    tokens = [
        (topic, word, place > 0)
        for topic, runs in enumerate(topics)
        for run, times in runs.items()
        for place, word in list(enumerate(run.split())) * times
    ]
    topic_of, texts, links = map(np.array, zip(*tokens, strict=True))
    vocabulary, words = np.unique(texts, return_inverse=True)
    return SimpleNamespace(
        vocabulary=vocabulary.tolist(),
        ids=np.arange(len(topics)),
        seating=SimpleNamespace(counts=Counts.of(topic_of, words, links, order)),
        parameters=SimpleNamespace(tree=Tree(np.array([-1] + [0] * (len(topics) - 1)))),
    )


def listed(model, topic=0):
    phrasebook = Phrasebook(model)
    return [(phrasebook.text(phrase.words), phrase.occurrences) for phrase in phrasebook.best(topic)]


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("phrase", ["statistical machine translation", "conditional random fields crf"])
def test_a_phrase_is_listed_whole_and_once(phrase, order):
    half = phrase.partition(" ")[2]
    assert listed(model_of({phrase: 20, half: 3}, order=order)) == [(phrase, 20)]


def test_an_overlap_alone_joins_nothing():
    runs = {"big red wine": 11, "red wine glass": 10}
    assert listed(model_of(runs)) == list(runs.items())


def test_two_phrases_may_share_a_half():
    runs = {"neural machine translation": 30, "statistical machine translation": 20}
    assert listed(model_of(runs)) == list(runs.items())


def test_chance_company_and_plurals_do_not_displace_a_phrase():
    runs = {"hard drive": 50, "new hard drive": 3, "hard drives": 20, "said once": 1}
    assert listed(model_of(runs)) == [("hard drive", 53)]


def test_a_phrase_that_every_topic_uses_ranks_lower():
    model = model_of({"previous work": 100}, {"previous work": 20, "parse tree": 10})
    assert listed(model, 1) == [("parse tree", 10), ("previous work", 20)]


def test_repetition_ends():
    ((text, _),) = listed(model_of({"ha " * 40: 5}))
    assert len(text.split()) <= LONGEST_PHRASE


def test_no_phrases_without_ngrams():
    assert listed(model_of({"hard drive": 9}, order=1)) == []


def test_found_phrases_do_not_overlap():
    model = model_of({"proposed neural": 40, "neural machine translation": 9, "bleu score": 3})
    phrasebook = Phrasebook(model)
    text = "proposed neural machine translation bleu score"
    found = phrasebook.find(0, list(map(model.vocabulary.index, text.split())))
    assert list(map(phrasebook.text, found)) == ["neural machine translation", "bleu score"]


def test_a_label_prefers_phrases_but_not_a_signature():
    disks = {"hard drive": 30, "drive": 30, "drives": 25, "scsi": 20, "bios": 15, "kind regards": 2}
    model = model_of({"like": 9}, disks, {"hockey": 9})
    assert label_topics(model, Phrasebook(model))[1:] == ["hard drive, scsi, bios", "hockey"]
