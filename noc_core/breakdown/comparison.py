"""Compares the values of one column: what rises or falls along them, and what marks each of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.breakdown.chance import chance_of_so_many
from noc_core.breakdown.counting import Counts
from noc_core.matrices import sum_rows
from noc_core.tree import Tree

FALSE_ALARMS = 0.02  # at most this share of tables has a finding where nothing differs
CUTS = np.array([0.25, 0.5, 0.75, 0.9])  # shares of the documents that may come before a change
LEAST_SIDE = 0.05  # of the documents, on either side of a cut
THIN = 30  # documents: a share of fewer says little
THIN_PART = 0.1  # of the mean period: one with less was hardly begun, or hardly collected


class Finding(NamedTuple):
    subject: int
    kind: str  # rising, falling or marks
    value: int  # the first value after the change, or the one that is marked
    share: float  # from that value on, or in it
    other: float  # before it, or in the other values
    since: int = 0  # the first value that `other` is of, if an earlier change was reversed
    shift: int | None = None  # another column, whose changing mix explains most of the change


class Span(NamedTuple):
    """The values, from first to last, that a chart draws as one."""

    first: int
    last: int
    is_thin: bool


@dataclass(frozen=True)
class Series:
    """One segment's counts along a column."""

    segment: tuple[int, ...]  # its values in the columns that are held fixed
    is_ordered: bool
    values: Array  # the places of those that have documents
    totals: Array  # [value]
    documents: sparse.csr_matrix  # [value, subject]
    findings: Sequence[Finding] = ()

    @cached_property
    def thin_below(self) -> int:
        return max(THIN, round(THIN_PART * self.totals.mean()) if self.is_ordered else 0)

    def spans(self) -> list[Span]:
        """Pools neighbouring thin values, if they have an order. A pool may still be thin."""
        pools: list[list[int]] = []
        for is_pooled, run in groupby(range(len(self.values)), lambda n: self.totals[n] < self.thin_below):
            members = list(run)
            pools += self._pools(members) if is_pooled and self.is_ordered else [[each] for each in members]
        values = self.values.tolist()
        return [
            Span(values[pool[0]], values[pool[-1]], bool(self.totals[pool].sum() < self.thin_below))
            for pool in pools
        ]

    def _pools(self, members: list[int]) -> list[list[int]]:
        pools: list[list[int]] = []
        held, left = 0, int(self.totals[members].sum())
        for member in members:
            if not pools or min(held, left) >= self.thin_below:
                pools.append([])
                held = 0
            pools[-1].append(member)
            held, left = held + self.totals[member], left - self.totals[member]
        return pools


def with_branches(counts: Counts, tree: Tree) -> Counts:
    """Makes each topic's subtree the subject of its number. Its own documents are `len(tree)` further on.

    A leaf's own documents are its subtree's, so they are not tested twice.
    """
    own = counts.documents @ sparse.diags(tree.child_counts() > 0, dtype=int)
    return replace(counts, documents=sparse.hstack([counts.documents @ tree.subtrees().T, own], "csr"))


def compare(counts: Counts, column: int, fixed: Sequence[int] = ()) -> Iterator[Series]:
    """Gives a series for each combination of values in the `fixed` columns."""
    ordered = len(counts.columns[column].positions())
    segments = defaultdict(list)
    for cell, values in enumerate(counts.cells.tolist()):
        if not ordered or values[column] < ordered:  # an empty date has no place on the axis
            segments[tuple(values[each] for each in fixed)].append(cell)
    others = [other for other in range(len(counts.columns)) if other != column and other not in fixed]
    for segment, cells in segments.items():
        part = replace(
            counts, cells=counts.cells[cells], totals=counts.totals[cells], documents=counts.documents[cells]
        )
        values, places = np.unique(part.cells[:, column], return_inverse=True)
        totals, documents = np.bincount(places, part.totals), sum_rows(part.documents, places, len(values))
        series = Series(segment, bool(ordered), values, totals.astype(int), documents)
        if len(values) < 2:
            yield series
        elif ordered:
            trends = _trends(series, FALSE_ALARMS / len(segments))
            yield replace(series, findings=[_with_shift(each, part, column, others) for each in trends])
        else:
            yield replace(series, findings=_markers(series, FALSE_ALARMS / len(segments)))


def _markers(series: Series, risk: float) -> list[Finding]:
    """Tests each value against all the others."""
    entries, total, held = series.documents.tocoo(), series.totals.sum(), _held(series.documents)
    hits, drawn, marked = entries.data, series.totals[entries.row], held[entries.col]
    tests = len(series.values) * np.count_nonzero(held)
    found = np.flatnonzero(chance_of_so_many(hits, drawn, marked, total) * tests < risk)
    columns = entries.col, series.values[entries.row], hits / drawn, (marked - hits) / (total - drawn)
    rows = zip(*(each[found].tolist() for each in columns), strict=True)
    return [Finding(subject, "marks", value, share, other) for subject, value, share, other in rows]


def _trends(series: Series, risk: float) -> list[Finding]:
    """Finds each subject's clearest change. One that was reversed since gives way to the reversal."""
    cuts = _cuts(np.cumsum(series.totals[:-1]) / series.totals.sum())
    limit = risk / (2 * len(cuts) * int(np.count_nonzero(_held(series.documents)) or 1))
    trends = {change.subject: change for change in _changes(series, 0, cuts, limit)}
    for start in cuts[:-1] if trends else ():
        for change in _changes(series, start, cuts[cuts > start], limit):
            earlier = trends.get(change.subject)
            if earlier and earlier.value == series.values[start] and earlier.kind != change.kind:
                trends[change.subject] = change._replace(since=earlier.value)
    return list(trends.values())


def _changes(series: Series, start: int, cuts: Array, limit: float) -> Iterator[Finding]:
    """Tests the documents after each cut against those between the start and it."""
    total, held = series.totals[start:].sum(), _held(series.documents[start:])
    early = np.array([[series.totals[start:cut].sum()] for cut in cuts])
    before = np.array([_held(series.documents[start:cut]) for cut in cuts])  # [cut, subject]
    after, late = held - before, total - early
    rises, falls = chance_of_so_many(after, late, held, total), chance_of_so_many(before, early, held, total)
    chances = np.minimum(rises, falls)
    for subject in np.flatnonzero(chances.min(axis=0) < limit).tolist():
        cut = chances[:, subject].argmin()
        share, other = after[cut, subject] / late[cut, 0], before[cut, subject] / early[cut, 0]
        yield Finding(
            subject, "rising" if share > other else "falling", int(series.values[cuts[cut]]), share, other
        )


def _cuts(passed: Array) -> Array:
    """Gives the first value after each cut. None sets a few stray documents apart, if there is a choice."""
    is_lopsided = np.minimum(passed, 1 - passed) < LEAST_SIDE
    return np.unique((np.abs(passed - CUTS[:, None]) + is_lopsided).argmin(axis=1)) + 1


def _with_shift(trend: Finding, counts: Counts, column: int, others: list[int]) -> Finding:
    """Names the column within whose values least of the change is left, if that is under half."""
    if not others:
        return trend
    is_compared, is_late = (counts.cells[:, column] >= value for value in (trend.since, trend.value))
    own = counts.documents[:, trend.subject].toarray().ravel() * is_compared
    totals = counts.totals * is_compared

    def change_within(segments: Array) -> float:
        """Averages the segments' changes of share, with the weights of Mantel and Haenszel."""
        held, held_late, total, late = (
            np.bincount(segments, each) for each in (own, own * is_late, totals, totals * is_late)
        )
        late_share = late / total.clip(1)
        weight = (late_share * (total - late)).sum()
        return (held_late - held * late_share).sum() / weight if weight else 0

    left = {each: change_within(counts.cells[:, each]) / (trend.share - trend.other) for each in others}
    best = min(others, key=left.__getitem__)
    return trend._replace(shift=best) if left[best] < 0.5 else trend


def _held(documents: sparse.csr_matrix) -> Array:
    return np.asarray(documents.sum(axis=0)).ravel()
