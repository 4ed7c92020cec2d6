"""The rows of `noc breakdown`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from operator import getitem
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.breakdown.chance import share_intervals
from noc_core.breakdown.comparison import compare, with_branches
from noc_core.breakdown.counting import Breakdown
from noc_core.export.columns import output_names
from noc_core.inference.placements import placements
from noc_core.topics.catalogue import Catalogue
from noc_core.topics.labels import label_topics

FIGURES = ("documents", "share", "out_of", "share_low", "share_high", "thin", "finding")
DIGITS = 6  # of an interval

Cell = tuple[int, ...]


class Table:
    def __init__(self, breakdown: Breakdown, catalogue: Catalogue) -> None:
        self._catalogue, self._counts = catalogue, breakdown.counts()
        names = [column.name for column in breakdown.columns]
        self.keys = output_names(names, ("topic", "label", *FIGURES))  # the columns' names in the rows
        self.header = ["topic", "label", *self.keys.values(), *FIGURES]
        # Findings are along the dates, or else the first column, within each segment of the others.
        self._along = next((number for number, each in enumerate(breakdown.columns) if each.period), 0)
        self._fixed = [number for number in range(len(names)) if number != self._along]

    def rows(self, level: int | None = None) -> Iterator[dict[str, Any]]:
        """Gives the rows in tree order, zeros too."""
        counts, (findings, solid) = self._counts, self._compare()
        values = [column.values() for column in counts.columns]
        cells, totals = list(map(tuple, counts.cells.tolist())), counts.totals.tolist()
        names = [dict(zip(self.keys.values(), map(getitem, values, cell), strict=True)) for cell in cells]
        for topic, label, subject, held in self._lines(level):
            lows, highs = np.round(share_intervals(held, counts.totals), DIGITS).tolist()
            for number, (cell, documents) in enumerate(zip(cells, held.tolist(), strict=True)):
                figures = {
                    "documents": documents,
                    "share": documents / totals[number],
                    "out_of": totals[number],
                    "share_low": lows[number],
                    "share_high": highs[number],
                    "thin": cell not in solid,
                    "finding": findings[subject].get(cell, ""),
                }
                yield (
                    {"topic": topic, "label": label} | names[number] | {key: figures[key] for key in FIGURES}
                )

    def _lines(self, level: int | None) -> Iterator[tuple[int, str, int, Array]]:
        """Gives each listed topic's id, its label, its subject in `with_branches`, and its counts by cell."""
        catalogue, mains = self._catalogue, defaultdict(list)
        places = placements(catalogue.tree, label_topics(catalogue), level)
        for main in catalogue.depth_first():
            mains[places[main].topic, places[main].label].append(main)
        by_main, is_inner = self._counts.documents.T.tocsr(), catalogue.tree.child_counts() > 0
        for (topic, label), members in mains.items():
            subject = len(catalogue) + topic if is_inner[topic] and members == [topic] else topic
            yield catalogue.ids[topic], label, subject, np.asarray(by_main[members].sum(axis=0)).ravel()

    def _compare(self) -> tuple[dict[int, dict[Cell, str]], set[Cell]]:
        """Gives what was found in each subject's cells, and the cells that are not thin."""
        found: dict[int, dict[Cell, str]] = defaultdict(dict)
        solid: set[Cell] = set()
        for series in compare(with_branches(self._counts, self._catalogue.tree), self._along, self._fixed):
            before, after = series.segment[: self._along], series.segment[self._along :]
            cells = {value: (*before, value, *after) for value in series.values.tolist()}
            solid.update(compress(cells.values(), series.totals >= series.thin_below))
            for subject, kind, value, *_ in series.findings:
                found[subject] |= dict.fromkeys(cells.values() if series.is_ordered else [cells[value]], kind)
        return found, solid
