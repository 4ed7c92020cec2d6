"""The phrase table, against a reference that takes one stretch at a time."""

from unittest.mock import patch

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from noc_core.phrases import table
from noc_core.phrases.stretches import LEAST_COUNT, LONGEST_PHRASE, CommonStretches
from noc_core.phrases.table import ALONE_SHARE, EXTENSION_SHARE, PhraseTable, inner_part, parts_of

TERMS = [(True, "waste"), (True, "money"), (False, "of"), (False, "¬not")]
WASTE, MONEY, OF, NOT = range(4)

words = st.sampled_from([WASTE, MONEY])
later_words = st.tuples(st.sampled_from([(), (), (OF,), (NOT,), (OF, NOT), (NOT, OF), (NOT, NOT)]), words)
stretches = st.builds(
    lambda opening, first, later: (*opening, first, *(form for gap, word in later for form in (*gap, word))),
    st.sampled_from([(), (), (NOT,), (NOT, OF)]),
    words,
    st.lists(later_words, max_size=2),
).filter(lambda forms: 1 < len(forms) <= LONGEST_PHRASE)
topics = st.lists(st.dictionaries(stretches, st.integers(2, 30), max_size=30), min_size=1, max_size=3)


def reference(topic, counted):
    counts = {parts_of(TERMS[form] for form in forms): count for forms, count in counted.items()}
    for forms, (parts, count) in zip(counted, counts.items(), strict=True):
        common = {longer: own for longer, own in counts.items() if own >= EXTENSION_SHARE * count}
        continued = sum(own for longer, own in common.items() if longer[:-2] == parts)
        preceded = sum(
            own
            for longer, own in common.items()
            if not longer[0] and inner_part(longer, 1, len(longer) // 2) == parts
        )
        if (alone := count - max(continued, preceded)) >= max(LEAST_COUNT, ALONE_SHARE * count):
            yield topic, "\t".join(parts), " ".join(TERMS[form][1] for form in forms), count, alone


@given(topics, st.sampled_from([1, 7, 1000]))
@example([{(NOT, OF, MONEY): 9, (WASTE, OF, NOT, OF, MONEY): 4, (WASTE, NOT, NOT, OF, MONEY): 2}], 1)
@example([{(WASTE, MONEY): 9, (WASTE, MONEY, OF, WASTE): 4}, {(WASTE, MONEY): 9}], 1000)
@example([{(WASTE, MONEY): 9, (MONEY, OF, WASTE, MONEY): 3, (NOT, MONEY, WASTE, MONEY): 3}], 1)
def test_a_stretch_is_listed_with_its_uses_outside_longer_ones(by_topic, batch):
    rows = [
        [topic, count, *forms, *[-1] * (LONGEST_PHRASE - len(forms))]
        for topic, counted in enumerate(by_topic)
        for forms, count in counted.items()
    ]
    rows = np.array(rows, int).reshape(-1, 2 + LONGEST_PHRASE)
    common = CommonStretches(rows[:, 0], rows[:, 2:], rows[:, 1], rows[:, 1], np.ones(len(rows)))
    with patch.object(table, "BATCH_STRETCHES", batch):
        made = PhraseTable.of(common, {form: (term, f" {term[1]}") for form, term in enumerate(TERMS)})
    listed = zip(made.topics, made.keys, made.written, made.occurrences, made.alone, strict=True)
    assert list(listed) == [row for topic, own in enumerate(by_topic) for row in reference(topic, own)]
