"""Which documents are recent, and how much of the corpus has changed."""

from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array, find_sorted
from noc_core.storage.schema import stored_as


@stored_as("arrivals")
@dataclass(frozen=True)
class FirstSeen:
    """Covers only the documents of a version's hash sample, so its size is bounded."""

    hashes: Array  # [document], rising
    versions: Array  # [document]: the first version that had it

    @classmethod
    def of(cls, hashes: Array, version: int, before: "FirstSeen | None") -> "FirstSeen":
        if before is None:
            return cls(hashes, np.full(len(hashes), version))
        return cls(hashes, np.append(before.versions, [version])[find_sorted(before.hashes, hashes)])

    def turnover(self, before: "FirstSeen") -> float:
        """Gives the documents added or those removed, whichever are more, as a share of the larger corpus."""
        # Two samples of a large corpus end at different hashes, and only their common range is comparable.
        limit = min(self.hashes.max(initial=0), before.hashes.max(initial=0))
        larger = max(1, *(int((each.hashes <= limit).sum()) for each in (self, before)))
        return 1 - len(np.intersect1d(self.hashes, before.hashes)) / larger
