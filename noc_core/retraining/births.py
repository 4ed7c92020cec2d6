"""Finds themes that a model lacks, and seeds topics for them (docs/retraining.md, "A warm run")."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.preprocessing import normalize

from noc_core.arrays import Array, Tally, pair_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.clustering import fit_start
from noc_core.models.counts import Counts, Seating
from noc_core.models.model import Model
from noc_core.models.sampler import Assignments, count_ngrams, seat_counts
from noc_core.models.shard import Shard
from noc_core.models.start import shared_topic_links
from noc_core.models.tree import Tree
from noc_core.randomness import kernel_seeds
from noc_core.retraining.warm_phase import draw_topics

CLUSTER_DOCUMENTS = 20  # on average
MOST_CLUSTERS = 100
SMOOTHING = 0.1  # the weight of the corpus's own word frequencies in a document's expected ones
SURPLUS = 2.0  # how many times commoner than expected a word must be in a cluster to seed its topic
LEAST_GAIN = 100.0  # nats, for a whole cluster
USEFUL_GAIN = 0.07  # nats a token; clusters of themes that the model has gain about half of this
ROOMY_SHARE = 0.9  # of a cold start's topics, which is about what MergeTopic leaves of them on real text
CROWDING = 10  # past that size, the gain asked for rises as this power of the size
SAME_THEME, SAME_BRANCH = 0.65, 0.2  # cosines of seed words
HOME_SHARE = 0.25  # the tokens that a theme's documents must have under its parent, for each seed token


@dataclass(frozen=True)
class _Theme:
    seeds: Array  # the tokens that the model explains badly
    explained: Array  # the other tokens of its documents, where their word recurs
    gain: float  # nats
    tokens: int

    @classmethod
    def pool(cls, parts: list["_Theme"]) -> "_Theme":
        return cls(
            np.concatenate([part.seeds for part in parts]),
            np.concatenate([part.explained for part in parts]),
            sum(part.gain for part in parts),
            sum(part.tokens for part in parts),
        )


def add_new_topics(
    model: Model, documents: EncodedDocuments, trained_on: Array, cold_size: int, random: np.random.Generator
) -> Model:
    """`trained_on` marks the documents in the model's counts."""
    wanted = min(len(documents) // CLUSTER_DOCUMENTS, MOST_CLUSTERS)
    if wanted < 2 or model.settings.kind.fixed_size:
        return model
    shard = Shard.of(documents, model.settings.ngram)
    documents, words = shard.documents, len(model.vocabulary)
    drawn = draw_topics(model, documents, random)
    start = fit_start(documents, words, wanted + 1, 2, int(random.integers(2**31)))
    # The start gives each token the root or its document's cluster.
    clusters = np.maximum.reduceat(
        start.assign(documents, words, random).topics, documents.token_starts()[:-1]
    )
    expected = _expected_rates(model, documents, drawn.topics, trained_on, clusters)
    owners = documents.document_of_token()
    themes = [
        _measure(
            np.flatnonzero(clusters[owners] == cluster),
            documents.words,
            owners,
            expected,
            drawn.links,
            random,
        )
        for cluster in np.unique(clusters)
    ]
    themes = [
        theme
        for theme in themes
        if theme.gain > max(LEAST_GAIN, USEFUL_GAIN * theme.tokens) and len(theme.seeds)
    ]
    themes = [_Theme.pool(alike) for alike in _group(themes, documents.words, SAME_THEME)]
    themes.sort(key=lambda theme: -theme.gain / theme.tokens)
    crowding = (len(model.parameters.tree) + np.arange(len(themes))) / (ROOMY_SHARE * cold_size)
    themes = [
        theme
        for theme, asked in zip(themes, USEFUL_GAIN * crowding**CROWDING, strict=True)
        if theme.gain > asked * theme.tokens
    ]
    parents, topics = _place(themes, model, documents.words, drawn.topics, random)
    if len(parents) == len(model.parameters.tree):
        return model
    links = shared_topic_links(documents, topics)
    if model.parameters.kind.switched:
        links &= drawn.links
    counts = count_ngrams(shard, model.parameters, Assignments(topics, links))
    return _graft(model, parents, counts.select(counts.ngrams.topics() > 0), random)


def _expected_rates(
    model: Model, documents: EncodedDocuments, topics: Array, trained_on: Array, clusters: Array
) -> Array:
    """[token]: its word's frequency in its document's topics, with the document's own counts left out."""
    owners, sizes = documents.document_of_token(), model.topic_sizes().clip(1)
    topic_of, word_of, tokens = model.seating.counts.unigrams()
    rates = sparse.csr_matrix(
        (tokens / sizes[topic_of], (word_of, topic_of)), (len(model.vocabulary), len(sizes))
    )
    mixes = sparse.csr_matrix((np.ones(len(topics)), (owners, topics)), (len(documents), len(sizes)))
    mixes = normalize(mixes, "l1").toarray()
    expected = np.zeros(len(owners))
    for cluster in np.unique(clusters):  # which bounds the memory
        here = np.flatnonzero(clusters[owners] == cluster)
        entries = rates[documents.words[here]].tocoo()
        expected[here] = np.bincount(
            entries.row, entries.data * mixes[owners[here][entries.row], entries.col], len(here)
        )
    pairs = pair_keys(owners, documents.words)
    own = Tally.of(pairs, mixes[owners, topics] / sizes[topics] * trained_on[owners]).at(pairs)
    overall = (np.bincount(word_of, tokens, len(model.vocabulary)) + 1) / (sizes.sum() + rates.shape[0])
    return (1 - SMOOTHING) * (expected - own).clip(0) + SMOOTHING * overall[documents.words]


def _measure(
    tokens: Array, words: Array, owners: Array, expected: Array, links: Array, random: np.random.Generator
) -> _Theme:
    """What each document of a cluster gains from a topic made of the others' words."""
    words, owners = words[tokens], owners[tokens]
    pairs = pair_keys(owners, words)
    elsewhere = Tally.of(words).at(words) - Tally.of(pairs).at(pairs)
    ratios = elsewhere / (len(tokens) - Tally.of(owners).at(owners)).clip(1) / expected[tokens]
    weights = np.linspace(0.05, 0.95, 10)[:, None]
    # A phrase is one piece of evidence, however many words it has.
    gain = np.log(1 - weights + weights * ratios[links[tokens] == 0]).mean(axis=1).max() * len(tokens)
    seeds = random.random(len(tokens)) * ratios > SURPLUS
    return _Theme(tokens[seeds], tokens[(ratios > 0) & (ratios <= SURPLUS)], float(gain), len(tokens))


def _group(themes: list[_Theme], words: Array, least_cosine: float) -> list[list[_Theme]]:
    if len(themes) < 2:
        return [[theme] for theme in themes]
    used, columns = np.unique(words, return_inverse=True)
    profiles = np.array([np.bincount(columns[theme.seeds], minlength=len(used)) for theme in themes])
    groups = hierarchy.fcluster(
        hierarchy.linkage(profiles, "average", "cosine"), 1 - least_cosine, "distance"
    )
    return [[themes[index] for index in np.flatnonzero(groups == group)] for group in np.unique(groups)]


def _place(
    themes: list[_Theme], model: Model, words: Array, drawn: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    """The parents of the old topics and then the new, and each token's new topic, or 0 for none."""
    tree, settings = model.parameters.tree, model.settings
    parents, topics = tree.parents.tolist(), np.zeros(len(words), np.int32)
    homes = [_home(theme, tree, drawn, settings.depth) for theme in themes]
    for home in dict.fromkeys(homes):
        housed = [theme for theme, its_home in zip(themes, homes, strict=True) if its_home == home]
        can_branch = tree.levels()[home] < settings.depth - 2
        for family in _group(housed, words, SAME_BRANCH) if can_branch else [[theme] for theme in housed]:
            first = len(parents)
            if first + len(family) + (len(family) > 1) > settings.max_topics:
                continue
            parents.append(home)
            topics[_Theme.pool(family).seeds] = first
            if len(family) > 1:
                for theme, own in zip(family, _own_seeds(family, words, random), strict=True):
                    topics[theme.seeds[own]] = len(parents)
                    parents.append(first)
    return np.array(parents), topics


def _home(theme: _Theme, tree: Tree, drawn: Array, depth: int) -> int:
    """The deepest topic that can have children, and whose subtree the theme's documents rely on."""
    under = tree.subtree_sums(np.bincount(drawn[theme.explained], minlength=len(tree)))
    home = 0
    for _ in range(depth - 2):
        among_children = under * (tree.parents == home)
        if among_children.max() <= HOME_SHARE * len(theme.seeds):
            break
        home = int(among_children.argmax())
    return home


def _own_seeds(family: list[_Theme], words: Array, random: np.random.Generator) -> list[Array]:
    """Which of each theme's seeds go to its leaf. What its siblings use as well is left to their parent."""
    rates = np.array(
        [np.bincount(words[theme.seeds], minlength=words.max() + 1) / theme.tokens for theme in family]
    )
    own = []
    for index, theme in enumerate(family):
        theirs = rates[:, words[theme.seeds]]
        own.append(
            random.random(len(theme.seeds)) * theirs[index] > np.median(np.delete(theirs, index, 0), 0)
        )
    return own


def _graft(model: Model, parents: Array, counts: Counts, random: np.random.Generator) -> Model:
    parameters = model.parameters
    tree, new_numbers = Tree.arrange(parents, np.ones(len(parents), bool))
    weights = 1 / tree.child_counts()[tree.parents].clip(1)
    weights[new_numbers[: len(parameters.tree)]] = parameters.weights
    seeds = kernel_seeds(random, len(tree))
    seating, _ = seat_counts(counts, parameters, seeds)
    return replace(
        model,
        parameters=replace(parameters, tree=tree, weights=tree.shares_among_siblings(weights)),
        seating=Seating.join([model.seating, seating], new_numbers),
        ids=np.arange(len(tree)),
    )
