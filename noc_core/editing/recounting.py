"""Counts for a topic and its new subtopics what the summary job counts for all topics."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys, split_keys, starts_of, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.editing.subtopics import Subtopics, running_total
from noc_core.editing.tagged_corpus import TaggedCorpus
from noc_core.evaluation.coherence import count_documents
from noc_core.matrices import count_pairs, largest_columns
from noc_core.model.leaf_words import LeafWords
from noc_core.model.model import Model
from noc_core.model.usage import WordUsage
from noc_core.phrases.bridges import WordPairs
from noc_core.phrases.stretches import STRETCHES_PER_TOPIC, CommonStretches, Stretches, count_stretches
from noc_core.phrases.table import PhraseTable, tabulate
from noc_core.text.spelling import Speller
from noc_core.text.surface import Tokens
from noc_core.topics.catalogue import catalogue_of
from noc_core.tree import Tree


@dataclass(frozen=True)
class _Batch:
    tokens: Tokens
    topics: Array  # [token]
    links: Array  # [token]
    mains: Array  # [document]


class Recount:
    """It works in the catalogue's tree with the subtopics added, and answers in the small tree's numbers."""

    def __init__(self, model: Model, corpus: TaggedCorpus, topic: int, subtopics: Subtopics) -> None:
        self._model, self._corpus, self._topic, self._subtopics = model, corpus, topic, subtopics
        old, children = catalogue_of(model).tree, len(subtopics.weights) - 1
        parents = np.append(old.parents, np.full(children, topic))
        self._tree, self._numbers = Tree.arrange(parents, np.ones(len(parents), bool))
        self._family = self._numbers[np.append([topic], len(old) + np.arange(children))]
        # [topic]: its number in the small tree, or the one after its last for all the others.
        self._members = np.full(len(parents), len(self._family))
        self._members[self._family] = np.arange(len(self._family))

    def usage(self, leaf: int) -> WordUsage:
        """Shares the learnt leaf's counts out, and leaves it what no subtopic takes.

        Its totals stay, since other topics' labels, and which words may be shown, depend on them.
        """
        size = len(self._family)
        parts = (
            WordUsage.of(batch.tokens, self._members[batch.mains], size + 1) for batch in self._batches()
        )
        found = running_total((next(part.split([1, size])) for part in parts), WordUsage.total)
        recorded, users = self._model.usage.documents[leaf], self._model.word_documents()[leaf].toarray()[0]
        documents = _within(found.documents, found.documents.sum(), recorded)
        (topics, words), counts = split_keys(found.words.keys), found.words.values
        counts = _within(counts, sum_by(words, counts, len(users))[words], users.astype(np.int64)[words])
        counts = counts.clip(max=documents[topics - 1])
        left = Tally(np.arange(len(users)), users.astype(np.int64) - sum_by(words, counts, len(users)))
        return WordUsage(
            np.append(recorded - documents.sum(), documents),
            Tally.join([left, Tally(found.words.keys, counts)]).at_least(1),
        )

    def leaf_words(self) -> LeafWords:
        def count(batch: _Batch) -> LeafWords:
            passages = Passages.of(cut_passages(batch.tokens.documents().cut_runs(), self._model.sizes.sum()))
            mains = batch.mains[batch.tokens.owners[starts_of(passages.lengths)[:-1]]]
            leaves = np.where(np.isin(mains, self._family[1:]), self._members[mains], -1)
            return LeafWords.of(passages, leaves, len(self._family))

        return running_total(map(count, self._batches()), LeafWords.total)

    def phrases(self) -> PhraseTable:
        if self._model.settings.ngram == 1:
            return PhraseTable.empty()
        lexicon, size = self._corpus.lexicon, len(self._family)
        word_counts = np.asarray(self._model.word_tokens().sum(axis=0)).ravel()
        bridges = running_total(map(self._word_pairs, self._batches()), WordPairs.total).bridges(word_counts)
        own = running_total(
            (_selected(part, part.ngrams.topics() < size) for part in self._stretches(bridges)),
            Stretches.total,
        )
        # A phrase is ranked by its share of all uses, so the other topics' uses of these are counted too.
        wanted = _in_terms(own.ngrams, lexicon.terms).without_topics()[0]
        parts = (
            _selected(part, wanted.locate(_in_terms(part.ngrams, lexicon.terms)) >= 0)
            for part in self._stretches(bridges)
        )
        limits = np.append(np.full(size, STRETCHES_PER_TOPIC), [0])
        common = CommonStretches.of(running_total(parts, Stretches.total), lexicon, limits)
        return tabulate(common, lexicon, Speller(self._model.text_rules))

    def _batches(self) -> Iterator[_Batch]:
        shards = iter(self._subtopics.shards)
        for batch in self._corpus.batches:
            tokens = Tokens(batch.surface, self._corpus.lexicon.terms)
            topics, links, mains = self._numbers[batch.topics], batch.links > 0, self._numbers[batch.mains]
            if (inside := batch.topics == self._topic).any():
                part = next(shards)
                assignments = part.assignments
                topics[inside], links[inside] = self._family[assignments.topics], assignments.links > 0
                starts, own = part.shard.documents.token_starts(), batch.mains == self._topic
                assert assignments.leaves is not None
                votes = count_pairs(
                    tokens.owners[inside][starts[:-1]],
                    assignments.leaves.clip(0),
                    (len(mains), len(self._family)),
                    np.diff(starts),
                )
                mains = np.where(own, self._family[largest_columns(votes).clip(0)], mains)
            yield _Batch(tokens, topics, links, mains)

    def _word_pairs(self, batch: _Batch) -> WordPairs:
        own, terms = np.flatnonzero(np.isin(batch.mains, self._family)), self._corpus.lexicon.terms
        return WordPairs.of(Tokens(batch.tokens.surface.select(own), terms), terms)

    def _stretches(self, bridges: WordPairs) -> Iterator[Stretches]:
        terms = self._corpus.lexicon.terms
        for batch in self._batches():
            links = batch.links | bridges.crossed(batch.tokens, terms)
            for part in count_stretches(batch.tokens, terms, links, batch.topics, batch.mains, self._tree, 1):
                # A total of one part sums the topics that now have one number.
                yield Stretches.total([replace(part, ngrams=with_topics(part.ngrams, self._members))])


def count_cooccurrence(model: Model, corpus: TaggedCorpus, pairs: Array) -> Tally:
    """Adds those pairs to the model's, as counts among as many documents as it was trained on."""
    pairs = np.setdiff1d(pairs, model.cooccurrence.keys)
    if not len(pairs):
        return model.cooccurrence
    batches = (Tokens(batch.surface, corpus.lexicon.terms).documents() for batch in corpus.batches)
    counts = running_total((count_documents(batch, pairs) for batch in batches), Tally.total).at(pairs)
    scaled = np.ceil(counts * min(model.documents / corpus.documents, 1)).astype(np.int64)
    return Tally.total([model.cooccurrence, Tally(pairs, scaled.clip(max=model.documents))])


def with_topics(ngrams: Ngrams, numbers: Array) -> Ngrams:
    """Renumbers the topics, and leaves the rows where they are."""
    keys, unigrams = ngrams.keys.copy(), ngrams.level(0)
    keys[unigrams] = pair_keys(numbers[ngrams.prefixes()[unigrams]], ngrams.words()[unigrams])
    return Ngrams(keys, ngrams.starts)


def _within(parts: Array, totals: Array, limits: Array) -> Array:
    """Shrinks the parts of each total that is over its limit."""
    return parts * np.minimum(totals, limits) // np.maximum(totals, 1)


def _in_terms(by_form: Ngrams, terms: Array) -> Ngrams:
    return Ngrams(pair_keys(by_form.prefixes(), terms[by_form.words()]), by_form.starts)


def _selected(stretches: Stretches, kept: Array) -> Stretches:
    return Stretches(stretches.ngrams.select(kept), stretches.occurrences[kept], stretches.documents[kept])
