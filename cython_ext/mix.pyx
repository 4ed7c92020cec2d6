"""Owns the tree that a sampler reuses for one document after another."""
cimport cython
from libc.stdlib cimport calloc, free

import numpy as np


@cython.final
cdef class TopicMix:
    def __cinit__(self, parents, weights, stop_priors, pass_priors, concentrations):
        cdef int topic, topics = len(parents)
        cdef Node* node
        cdef Node* parent
        below_root = np.asarray(parents[1:], np.int64)
        if not topics or (np.diff(below_root, prepend=0) < 0).any() or (below_root > np.arange(topics - 1)).any():
            raise ValueError("topics must come breadth first")
        has_children = np.bincount(below_root, minlength=topics) > 0
        self.mix.topics = topics
        self.mix.nodes = <Node*> calloc(topics + 1, sizeof(Node))
        if self.mix.nodes == NULL:
            raise MemoryError
        self.arriving = np.zeros(topics, np.int32)
        self.mix.arriving = &self.arriving[0]
        self.factors = np.zeros((2, topics + 1), np.float32)
        self.mix.factors, self.mix.unscaled = &self.factors[0, 0], &self.factors[1, 0]
        # With these, `share_without` needs no case for the root, a leaf or the spare node.
        for topic in (0, topics):
            node = self.mix.nodes + topic
            node.descend, node.coarse_scale, node.prior, node.stop_prior = 1, 1, 1e9, 1
        for topic in range(topics):
            node = self.mix.nodes + topic
            node.parent = parents[topic] if topic else topics
            node.stop_prior, node.pass_prior = (stop_priors[topic], pass_priors[topic]) if has_children[topic] else (1, 0)
            node.concentration = concentrations[topic]
            if topic:
                parent = self.mix.nodes + node.parent
                node.prior = parent.concentration * weights[topic]
                if parent.children == 0:
                    parent.first_child = topic
                parent.children += 1
                self.mix.nodes[parent.parent].has_grandchildren = True

    def __dealloc__(self):
        free(self.mix.nodes)
