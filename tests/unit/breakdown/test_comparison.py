"""Findings on made-up counts: none by chance, and those that were planted."""

import numpy as np
import pytest
from scipy import stats

from noc_core.breakdown.chance import chance_of_so_many, share_intervals
from noc_core.breakdown.comparison import compare
from noc_core.breakdown.counting import Breakdown
from noc_core.reading.documents import Document

SUBJECTS = 100
# As in an archive, most documents are recent.
YEARS = np.repeat(
    [1978, 1990, 2000, 2016, 2017, 2018, 2019, 2020, 2021], [1, 9, 90, 400, 500, 900, 1000, 1080, 20]
)


def counted(subjects, **columns):
    """Each document has a list of subjects."""
    breakdown = Breakdown(range(SUBJECTS), list(columns))
    for own, *values in zip(subjects, *columns.values(), strict=True):
        breakdown.add(Document("", "", columns=dict(zip(columns, map(str, values), strict=True))), own)
    return breakdown.counts()


def findings(counts, fixed=()):
    return [each for series in compare(counts, 0, fixed) for each in series.findings]


def drawn(random, shares):
    """Gives subject 0 those shares of the documents. The others have sizes that fall as topics' do."""
    sizes = 1 / np.arange(1, SUBJECTS)
    others = 1 + random.choice(SUBJECTS - 1, len(shares), p=sizes / sizes.sum())
    return np.where(random.random(len(shares)) < shares, 0, others)[:, None].tolist()


def test_intervals_and_chances_are_those_of_scipy():
    for documents, total in [(0, 1), (1, 1), (0, 40), (3, 40), (500, 20_000)]:
        expected = stats.binomtest(documents, total).proportion_ci(method="wilson")
        assert share_intervals(np.array(documents), np.array(total)) == pytest.approx(expected, abs=1e-6)
    for drawn, marked, total in [(500, 40, 2000), (30, 900, 2000), (10, 10, 20)]:
        hits = np.arange(min(drawn, marked) + 1)
        exact = stats.hypergeom.sf(hits - 1, total, marked, drawn)
        ratios = chance_of_so_many(hits, drawn, marked, total) / exact
        assert ratios.min() > 1 - 1e-9 and ratios[exact < 1e-3].max() < 1.1


def test_shuffled_dates_give_nothing_on_19_seeds_of_20():
    subjects = drawn(np.random.default_rng(0), np.where(YEARS > 2018, 0.3, 0.01))
    assert findings(counted(subjects, year=YEARS))
    shuffles = (np.random.default_rng(seed).permutation(YEARS) for seed in range(20))
    assert sum(not findings(counted(subjects, year=years)) for years in shuffles) >= 19


@pytest.mark.parametrize(
    ("shares", "kind", "value"),
    [
        (np.where(YEARS > 2018, 0.1, 0.05), "rising", 6),
        (np.where(YEARS > 2018, 0.05, 0.1), "falling", 6),
        (np.where((YEARS > 2017) & (YEARS < 2020), 0.2, 0.02), "falling", 7),
        (np.select([YEARS > 2019, YEARS > 2017], [0.12, 0.2], 0), "falling", 7),
    ],
    ids=["doubled", "halved", "come and gone", "past its peak"],
)
def test_a_planted_change_is_found(shares, kind, value):
    found = findings(counted(drawn(np.random.default_rng(0), shares), year=YEARS))
    assert [(each.kind, each.value) for each in found if each.subject == 0] == [(kind, value)]


def test_a_few_stray_documents_at_the_end_are_no_trend():
    subjects = drawn(np.random.default_rng(0), np.where(YEARS == 2021, 1, 0.05))
    assert findings(counted(subjects, year=YEARS)) == []


def test_a_shift_between_segments_is_named_and_is_no_trend_within_them():
    random = np.random.default_rng(0)
    is_web = random.random(len(YEARS)) < np.where(YEARS > 2018, 0.8, 0.2)
    columns = {"year": YEARS, "colour": random.integers(3, size=len(YEARS)), "web": is_web}
    counts = counted(drawn(random, np.where(is_web, 0.2, 0.02)), **columns)
    assert [each[:2] + each[-1:] for each in findings(counts)] == [(0, "rising", 2)]
    assert findings(counts, [2]) == []


def test_a_rise_within_each_segment_is_no_shift_however_their_mix_changes():
    random = np.random.default_rng(0)
    is_web = random.random(len(YEARS)) < np.where(YEARS > 2018, 0.9, 0.1)
    counts = counted(drawn(random, np.where(YEARS > 2018, 0.15, 0.03)), year=YEARS, web=is_web)
    assert [(each.kind, each.shift) for each in findings(counts) if each.subject == 0] == [("rising", None)]


def test_a_document_with_several_subjects_counts_once_in_the_totals():
    counts = counted([[0, 1]] * 40 + [[1]] * 40 + [[]] * 20, shop=["a"] * 40 + ["b"] * 60)
    assert counts.totals.tolist() == [40, 60]
    assert sorted(each[:5] for each in findings(counts)) == [
        (0, "marks", 0, 1, 0),
        (1, "marks", 0, 1, 40 / 60),
    ]


def test_thin_periods_are_pooled_or_marked():
    years = np.repeat(np.arange(2000, 2009), [20, 20, 20, 20, 5, 100, 8, 100, 29])
    (series,) = compare(counted([[0]] * len(years), year=years), 0)
    assert series.spans() == [(0, 1, False), (2, 4, False), *((n, n, n in (6, 8)) for n in range(5, 9))]
