"""Counts that have just been seated, with all that the seating tells."""

from dataclasses import dataclass

import numpy as np

from cython_ext.restaurant import Processes
from cython_ext.seating import seat_topics
from noc_core.arrays import Array
from noc_core.baselines.bigrams import seat_topic_bigrams
from noc_core.model.counts import Counts, Seating
from noc_core.model.parameters import Parameters

GIBBS_PASSES = 1


@dataclass(frozen=True)
class Restaurants:
    counts: Counts
    dishes: Array  # [row, (customers, tables, and the same of the restaurant whose context is the row)]
    totals: Array  # [topic, (customers, tables)] of the restaurant with no context
    discount_factors: Array  # [context length]: powers of (1 - discount)

    @classmethod
    def draw(cls, counts: Counts, parameters: Parameters, seeds: Array) -> "Restaurants":
        """Seats each topic from its own seed."""
        return cls._seat(counts, parameters, parameters.hyper.processes(), seeds, GIBBS_PASSES)

    @classmethod
    def with_fewest_tables(cls, counts: Counts, parameters: Parameters) -> "Restaurants":
        """Gives each dish one table. Any seating of these tokens, among any others, has at least as many."""
        order = counts.ngrams.order
        processes = Processes(np.zeros(order), np.full(order, 1e-40))
        return cls._seat(counts, parameters, processes, np.zeros(len(parameters.tree), np.uint64), 0)

    @classmethod
    def _seat(
        cls, counts: Counts, parameters: Parameters, processes: Processes, seeds: Array, passes: int
    ) -> "Restaurants":
        ngrams, direct = counts.ngrams, counts.occurrences.copy()
        suffixes, longer = ngrams.suffixes(), slice(ngrams.starts[1], None)
        np.subtract.at(direct, suffixes[longer], counts.occurrences[longer])
        if parameters.kind.bigrams_apart:
            direct[longer] = 0
        seated = seat_topics(
            processes, ngrams.keys, ngrams.starts, suffixes, direct, parameters.base, seeds, passes
        )
        seat_topic_bigrams(parameters.kind, counts, seated[0])
        return cls(counts, *seated)

    def seating(self) -> Seating:
        return Seating(self.counts, self.dishes[:, 0], self.dishes[:, 1])
