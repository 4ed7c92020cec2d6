"""Small models in the product's form and the reference's, and how far apart the two fit documents to them."""

from collections import Counter
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import numpy as np
from kernels import Chain, make_story, spell
from reference import fitting
from scipy import sparse

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.draws import Draws
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.predictor import Predictor

ROUNDING = 1e-4  # the kernel has single precision
# Each has topics too rare to stay on a shortlist.
TREE = [-1, 0, 0, 0, 1, 1, 2], [1, 0.599, 0.001, 0.4, 0.002, 0.998, 1]
FLAT = [-1, 0, 0, 0, 0], [1, 0.5, 0.001, 0.3, 0.199]


def small_model(name, order, least=1):
    """The story, the product's predictor, and the counts as the reference takes them."""
    story = make_story(*(TREE if name.startswith("noc") else FLAT), name, order)
    chain = Chain(story, np.random.default_rng(0).choice(3, (12, 5, 6), p=[0.6, 0.3, 0.1]).tolist())
    predictor = Predictor.of(chain.parameters, [chain.seating], least)
    ngrams, seating = chain.seating.counts.ngrams, chain.seating
    dishes = {
        (topic, *spell(ngrams, row)): (int(seating.customers[row]), int(seating.tables[row]))
        for row, topic in enumerate(ngrams.topics().tolist())
    }
    switches, buddies = Counter(), Counter()
    words, topics, links = chain.shard.documents.words, chain.assignments.topics, chain.assignments.links
    for token in np.flatnonzero(chain.shard.documents.places()):
        switches[story.switch(words[token - 1], topics[token - 1]), links[token]] += 1
        buddies[story.bigram(topics[token], words[token - 1], words[token])] += int(links[token])
    return story, predictor, dishes, switches, buddies


def fitter_of(predictor, documents, given=None):
    """Each document starts with the `given` draws of each topic."""
    row = [(given or {}).get(topic, 0) for topic in range(len(predictor.parents))]
    draws = Draws.of(sparse.csr_matrix([row] * len(documents))) if given else None
    return DocumentFitter(predictor, EncodedDocuments.of(documents, int), draws)


@contextmanager
def descending(most_listed, most_opened):
    """Makes even a small tree be descended, within that budget."""
    with (
        patch("noc_core.inference.predictor.MOST_SCANNED", 0),
        patch.multiple("noc_core.inference.fitting", MOST_LISTED=most_listed, MOST_OPENED=most_opened),
    ):
        yield


def misfit(name, order, budget=None, given=None):
    """The largest error in a draw, in a mix, or in the probability of a run's best state."""
    story, predictor, *counts = small_model(name, order)
    random = np.random.default_rng(1)
    # The last is longer than a window, and has a run across that window's end.
    lengths = [[1], [2, 4, 1, 3], [], [1] * 255 + [2, 1, 2, 1]]
    documents = [[random.integers(3, size=size).tolist() for size in sizes] for sizes in lengths]
    if predictor.order == 1:
        documents = [[[word] for run in runs for word in run] for runs in documents]
    with descending(*budget) if budget else nullcontext():
        fitter = fitter_of(predictor, documents, given)
    fit, errors = fitter.fit(), []
    states = zip(fit.topics.tolist(), fit.links.tolist(), strict=True)
    drawn = fit.draws.dense(len(story.parents))
    assert given or not drawn[1, 2], "the shortlist must have dropped a topic"
    for runs, found, mix in zip(documents, drawn, fitter.mixes(), strict=True):
        draws, posteriors = fitting.fit(story, *counts, runs, budget, given)
        errors += [*(found - draws) / np.maximum(draws, 1), *mix - fitting.mix_after(story, draws)]
        for run, chances in zip(runs, posteriors, strict=True):
            errors.append(max(chances.values()) - chances[tuple(next(states) for _ in run)])
    return np.abs(errors).max()
