"""What some baselines count beside the dishes: each topic's own switches, and bigrams that all share."""

import numpy as np

from cython_ext.switches import TopicSwitches
from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.shard import Shard
from noc_core.model.counts import Counts
from noc_core.model.kinds import ModelKind
from noc_core.model.parameters import Parameters


def switched_tokens(kind: ModelKind, documents: EncodedDocuments, links: Array) -> list[Array]:
    """Lists the tokens to count in each column of `Counts.endings`."""
    if not kind.switch_by_topic:
        return []
    later = documents.later_tokens()
    ended, went_on = later[links[later] == 0] - 1, later[links[later] == 1] - 1
    return [ended, went_on] if kind.untied else [ended]


def extras_to_share(kind: ModelKind, counts: Counts, kept: Array) -> tuple[Array | None, Array | None]:
    """Returns the `switches` and `bigrams` of `SharedCounts`, for the rows that it keeps."""
    if not (kind.switch_by_topic or kind.shared_bigrams):
        return None, None
    unigrams, bigrams = counts.ngrams.level(0), counts.ngrams.level(1)
    switches = counts.switches()[kept[unigrams]].astype(np.int32)
    return switches, counts.occurrences[bigrams][kept[bigrams]] if kind.shared_bigrams else None


class ExtraCounts:
    """Gathers a shard's share of those two for the kernels (see cython_ext/switches.pxd)."""

    def __init__(self, shard: Shard, parameters: Parameters) -> None:
        self._shard, self._topics, self._kind = shard, len(parameters.tree), parameters.kind
        self._switches: list[tuple[Array, Array, Array]] = []
        self.buddies = np.zeros(len(shard.ngrams)) if self._kind.shared_bigrams else None  # [n-gram]
        self.bigram_prior = parameters.bigram_prior() if self._kind.bigrams_apart else 0

    def add(
        self, switches: Array | None, bigrams: Array | None, rows: Array, grams: Array, topics: Array
    ) -> None:
        """Takes those `rows` of some shared counts. `grams` and `topics` have an entry for each of them."""
        if switches is None:
            return
        end = rows.searchsorted(len(switches))
        self._switches.append((grams[:end], topics[:end], switches[rows[:end]]))
        if self.buddies is not None and bigrams is not None:
            sizes = np.append(switches[:, 1], bigrams)
            end = rows.searchsorted(len(sizes))
            self.buddies += np.bincount(grams[:end], sizes[rows[:end]], len(self.buddies))

    def topic_switches(self) -> TopicSwitches | None:
        if not self._kind.switch_by_topic:
            return None
        columns = map(np.concatenate, zip(*self._switches, strict=True))
        return TopicSwitches(self._shard.grams[:, 0], self._shard.ngrams.starts[1], self._topics, *columns)
