import numpy as np

from noc_core.corpus.passages import Passages
from noc_core.tree_search.copies import MOST_COPIES, find_originals


def originals(texts, fixed=()):
    passages = Passages(np.concatenate(texts).astype(np.int32), np.array(list(map(len, texts))))
    return find_originals(passages.word_counts(), np.isin(np.arange(len(texts)), fixed)).tolist()


def test_near_copies_stand_for_one_text_and_related_texts_do_not():
    random = np.random.default_rng(0)
    texts = [random.choice(300, 60, replace=False) for _ in range(50)]
    copies = [np.append(random.permutation(text)[3:], random.integers(300, 900, 3)) for text in texts]
    assert originals(texts + copies) == [*range(50), *range(50)]


def test_short_texts_form_letters_and_anchors_stay_as_they_are():
    for texts, fixed in (
        ([np.arange(5)] * 3, ()),
        ([np.arange(40)] * (MOST_COPIES + 1), ()),
        ([np.arange(40)] * 2, [1]),
    ):
        assert originals(texts, fixed) == list(range(len(texts)))
