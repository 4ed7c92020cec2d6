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
        below_root = np.asarray(parents[1:])
        if not topics or (np.diff(below_root, prepend=0) < 0).any() or (below_root > np.arange(topics - 1)).any():
            raise ValueError("topics must come breadth first")
        self.mix.topics = topics
        self.mix.nodes = <Node*> calloc(topics + 1, sizeof(Node))
        if self.mix.nodes == NULL:
            raise MemoryError
        self.mix.nodes[0].scale = self.mix.nodes[topics].scale = 1
        for topic in range(topics):
            node = self.mix.nodes + topic
            node.parent = parents[topic] if topic else topics
            node.stop_prior = stop_priors[topic]
            node.pass_prior = pass_priors[topic]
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
