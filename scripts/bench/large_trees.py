"""Models of one corpus with as many topics as a measurement wants, built without a search."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from noc_core.arrays import Array, Tally, rows_by_group
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages
from noc_core.corpus.shard import Shard
from noc_core.matrices import count_pairs
from noc_core.model.leaf_words import LeafWords
from noc_core.model.model import Model
from noc_core.model.parameters import Parameters
from noc_core.model.usage import WordUsage
from noc_core.phrases.table import PhraseTable
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments, build_sampler, count_ngrams, load_counts
from noc_core.sampling.shared_counts import SharedCounts
from noc_core.tree import Tree

ROUNDS, SWEEPS = 6, 10
RISING_SHARE = 0.3  # of a topic's tokens, which start in its parent


def with_large_tree(model: Model, documents: EncodedDocuments, children: tuple[int, ...]) -> Model:
    """Clusters the documents level by level, into so many `children` each, and then sweeps."""
    random, owners = np.random.default_rng(0), documents.document_of_token()
    words = count_pairs(owners, documents.words, (len(documents), len(model.vocabulary)))
    tree, leaves = _cluster(TfidfTransformer(sublinear_tf=True).fit_transform(words), children, random)
    topics = leaves[owners]
    rises = random.geometric(1 - RISING_SHARE, len(topics)) - 1
    for level in range(len(children)):
        topics = np.where(rises > level, tree.parents[topics].clip(0), topics)
    hyper, levels = model.parameters.hyper, np.arange(len(children) + 1).clip(max=1)
    hyper = replace(
        hyper,
        choice_concentrations=hyper.choice_concentrations[levels],
        stop_priors=hyper.stop_priors[levels],
    )
    weights = tree.shares_among_siblings(tree.subtree_sums(np.bincount(leaves, minlength=len(tree))))
    parameters = replace(model.parameters, tree=tree, weights=weights, hyper=hyper)
    shard = Shard.of(documents, model.settings.ngram)
    assignments = Assignments(topics.astype(np.int32), np.zeros(len(topics), np.uint8))
    shared = SharedCounts.of(_seated(shard, parameters, assignments), parameters.kind)
    sampler = build_sampler(shard, parameters, load_counts(shard, parameters, [shared]), assignments)
    for seed in range(SWEEPS):
        sampler.sweep(seed)
    return replace(
        model,
        parameters=parameters,
        ids=np.arange(len(tree)),
        phrases=PhraseTable.empty(),
        leaf_words=LeafWords.of(Passages.of(documents), leaves, len(tree)),
        usage=WordUsage(np.bincount(leaves, minlength=len(tree)), Tally.of(np.zeros(0, np.int64))),
    ).with_seatings([_seated(shard, parameters, assignments).seating()])


def _seated(shard: Shard, parameters: Parameters, assignments: Assignments) -> Restaurants:
    seeds = np.arange(len(parameters.tree), dtype=np.uint64)
    return Restaurants.draw(count_ngrams(shard, parameters, assignments), parameters, seeds)


def _cluster(
    vectors: sparse.csr_matrix, children: tuple[int, ...], random: np.random.Generator
) -> tuple[Tree, Array]:
    """Gives the tree, and each document's leaf."""
    parents, leaves = [-1], np.zeros(vectors.shape[0], np.int64)
    for count in children:
        for parent, members in enumerate(rows_by_group(leaves, len(parents))):
            if len(members):
                own, groups = vectors[members], random.permutation(len(members)) % count
                for _ in range(ROUNDS):
                    sums = count_pairs(groups, np.arange(len(members)), (count, len(members))) @ own
                    groups = (own @ normalize(sums).T).toarray().argmax(axis=1)
                kept, groups = np.unique(groups, return_inverse=True)
                leaves[members] = len(parents) + groups
                parents += [parent] * len(kept)
    return Tree(np.array(parents)), leaves
