"""Which documents are recent, and how much of the corpus has changed."""

from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array, find_sorted
from noc_core.storage.schema import stored_as


@stored_as("arrivals")
@dataclass(frozen=True)
class Arrivals:
    """Of the documents in a version's lottery, so its size is bounded."""

    lots: Array  # [document], rising
    versions: Array  # [document]: the first version that had it

    @classmethod
    def of(cls, lots: Array, version: int, before: "Arrivals | None") -> "Arrivals":
        if before is None:
            return cls(lots, np.full(len(lots), version))
        return cls(lots, np.append(before.versions, version)[find_sorted(before.lots, lots)])

    def turnover(self, before: "Arrivals") -> float:
        """The documents added or those removed, whichever are more, as a share of the larger corpus."""
        # Lotteries of a large corpus end at different lots, and only their common range is comparable.
        limit = min(self.lots.max(initial=0), before.lots.max(initial=0))
        larger = max(1, *(int((each.lots <= limit).sum()) for each in (self, before)))
        return 1 - len(np.intersect1d(self.lots, before.lots)) / larger
