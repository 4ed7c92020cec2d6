"""Puts a shard, the parameters and the seated counts together for the kernels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cython_ext.dishes import Dishes
from cython_ext.keys import find_keys, group_keys
from cython_ext.mix import TopicMix
from cython_ext.sweep import Sampler
from cython_ext.switches import TopicSwitches
from noc_core.arrays import Array, pair_keys
from noc_core.baselines.untied import UntiedSweeps
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.shard import Shard
from noc_core.model.counts import Counts
from noc_core.model.parameters import Parameters
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.shared_counts import SharedCounts
from noc_core.storage.schema import stored_as


@stored_as("assignments")
@dataclass(frozen=True)
class Assignments:
    topics: Array  # [token], int32
    links: Array  # [token], uint8: whether it continues the phrase of the word before


@dataclass(frozen=True)
class ShardCounts:
    """The counts of a shard's own n-grams, as the kernels hold them."""

    dishes: Dishes
    switches: TopicSwitches | None
    buddies: Array | None  # [n-gram]: see switches.pxd


def shared_topic_links(documents: EncodedDocuments, topics: Array) -> Array:
    links = topics == np.roll(topics, 1)
    links[documents.run_starts[:-1]] = False
    return links.view(np.uint8)


def load_counts(
    shard: Shard, parameters: Parameters, parts: Iterable[SharedCounts], own: Assignments | None = None
) -> ShardCounts:
    """If the parts leave rare dishes out, `own` gives those of them that the shard's tokens are in."""
    totals, found = np.zeros((len(parameters.tree), 2)), []
    for part in parts:
        totals += part.totals
        found.append(_Served.of(shard, part))
    if own:
        seated = Restaurants.with_fewest_tables(count_ngrams(shard, parameters, own), parameters)
        found.append(_Served.of(shard, SharedCounts.of(seated, parameters.kind), found))
    rows = [(each.grams, each.topics, each.dishes) for each in found]
    kind, base, by_topic, buddies = parameters.kind, parameters.base[_words_of(shard)], None, None
    loaded = Dishes(
        parameters.hyper.processes(), shard.grams, shard.ngrams.starts, base, rows, totals, kind.untied
    )
    if kind.switch_by_topic:
        columns = map(np.concatenate, zip(*(each.switch_rows() for each in found), strict=True))
        by_topic = TopicSwitches(shard.grams[:, 0], len(base), len(totals), *columns)
    if kind.shared_bigrams:
        buddies = np.sum([each.buddies(len(shard.ngrams)) for each in found], axis=0)
    return ShardCounts(loaded, by_topic, buddies)


def build_sampler(
    shard: Shard, parameters: Parameters, counts: ShardCounts, assignments: Assignments
) -> Sampler | UntiedSweeps:
    """The sampler changes `counts` and `assignments` in place."""
    kind, hyper, levels = parameters.kind, parameters.hyper, parameters.tree.levels()
    stop_priors, pass_priors = hyper.stop_priors[levels].T
    mix = TopicMix(
        parameters.tree.parents,
        parameters.weights,
        stop_priors,
        pass_priors,
        hyper.choice_concentrations[levels],
    )
    switches = None
    if kind.switched:
        assert parameters.switches is not None
        switches = parameters.switches[_words_of(shard)] * (not kind.switch_by_topic) + hyper.switch_prior
    if kind.untied:
        return UntiedSweeps(
            shard.documents,
            parameters,
            counts.dishes,
            assignments.topics,
            assignments.links,
            switches,
            counts.switches,
        )
    return Sampler(
        kind,
        counts.dishes,
        mix,
        shard.documents.token_starts(),
        assignments.topics,
        assignments.links,
        switches,
        counts.switches,
        counts.buddies,
        parameters.bigram_prior(),
    )


def count_ngrams(shard: Shard, parameters: Parameters, assignments: Assignments) -> Counts:
    documents, links = shard.documents, assignments.links
    switched = []
    if parameters.kind.switch_by_topic:
        later = documents.later_tokens()
        switched = [later[links[later] == link] - 1 for link in range(1 + parameters.kind.untied)]
    return Counts.of(assignments.topics, documents.words, links, shard.ngrams.order, switched)


class _Served(NamedTuple):
    """The rows of some shared counts whose n-grams a shard has."""

    grams: Array  # [row]: the shard's n-gram
    topics: Array
    dishes: Array
    switches: Array  # these two as in `SharedCounts`, but empty if it has none
    bigrams: Array

    @classmethod
    def of(cls, shard: Shard, part: SharedCounts, apart_from: Sequence["_Served"] = ()) -> "_Served":
        ngrams = part.ngrams
        grams, topics = shard.ngrams.locate(ngrams), ngrams.topics()
        kept = grams >= 0
        if apart_from:
            listed = group_keys(
                np.concatenate([pair_keys(other.grams, other.topics) for other in apart_from])
            )[0]
            kept &= find_keys(listed, pair_keys(grams, topics)) < 0
        return cls(
            grams[kept].astype(np.int32),
            topics[kept].astype(np.int32),
            part.dishes.compress(kept, axis=0),
            np.zeros((0, 2)) if part.switches is None else part.switches[kept[ngrams.level(0)]],
            np.zeros(0) if part.bigrams is None else part.bigrams[kept[ngrams.level(1)]],
        )

    def switch_rows(self) -> tuple[Array, Array, Array]:
        return self.grams[: len(self.switches)], self.topics[: len(self.switches)], self.switches

    def buddies(self, grams: int) -> Array:
        sizes = np.append(self.switches[:, 1], self.bigrams)
        return np.bincount(self.grams[: len(sizes)], sizes, grams).astype(float)


def _words_of(shard: Shard) -> Array:
    return shard.ngrams.keys[shard.ngrams.level(0)]
