"""How unsure tokens are between related topics, which MergeTopic must allow for (docs/models.md, "MergeTopic")."""
from libc.math cimport log1p

import numpy as np

from cython_ext.dishes cimport Menu, gram_at, menu_at, rough_mass, topic_of
from cython_ext.mix cimport Mix, Node, share_without, weight
from cython_ext.proposal cimport less
from cython_ext.state cimport State, block_at, context_length, draws_topic, is_switched, open_document
from cython_ext.sweep cimport Sampler


def measure_ambiguity(Sampler sampler, int stride):
    cdef State* state = &sampler.state
    cdef int topic, topics = state.mix.topics
    sums = np.zeros((topics, max([1] + [state.mix.nodes[topic].children for topic in range(topics)])))
    cdef double[:, ::1] view = sums
    cdef float[::1] masses = np.zeros(topics, np.float32)
    cdef Py_ssize_t document, token, first, end
    with nogil:
        for document in range(sampler.document_starts.shape[0] - 1):
            first, end = sampler.document_starts[document], sampler.document_starts[document + 1]
            open_document(state, first, end)
            for token in range(first, end):
                if token % stride == 0 and draws_topic(state, token):
                    note_token(state, token, &masses[0], &view[0, 0], view.shape[1])
    return sums * stride


cdef inline double word_weight(const Mix* mix, const float* masses, double base, int topic) noexcept nogil:
    return masses[topic] * mix.factors[topic] + base * weight(mix, topic) * mix.totals[topic].backoff


cdef inline double surprise(double odds) noexcept nogil:
    return odds if odds < 0.02 else log1p(odds)


cdef inline void note_token(const State* state, Py_ssize_t token, float* masses, double* sums, int width) noexcept nogil:
    """For each relative, adds -log P(the token's topic | it is that topic or the relative)."""
    cdef const Mix* mix = &state.mix
    cdef const Menu* menu = menu_at(&state.words, token, 0)
    cdef int other, dish, topic = state.topics[token]
    cdef const Node* node = mix.nodes + topic
    cdef const Node* parent = mix.nodes + node.parent
    cdef double odds, base = state.words.base[gram_at(&state.words, token, 0)]
    for dish in range(menu.start, menu.start + menu.length):
        masses[topic_of(state.words.entries[dish])] = rough_mass(state.words.entries[dish])
    masses[topic] = <float> less(masses[topic], 1)
    # Without a switch, every word of the phrase drew the topic, and they would leave it together.
    cdef int draws = 1 if is_switched(state) else context_length(state, token) + block_at(state, token).length
    cdef double inverse = 1 / (word_weight(mix, masses, base, topic) * share_without(mix, topic, draws))
    for other in range(node.first_child, node.first_child + node.children):
        sums[other * width + other - node.first_child] += surprise(word_weight(mix, masses, base, other) * inverse)
    for other in range(parent.first_child, parent.first_child + parent.children):
        odds = word_weight(mix, masses, base, node.parent if other == topic else other) * inverse
        sums[max(topic, other) * width + min(topic, other) - parent.first_child] += surprise(odds)
    for dish in range(menu.start, menu.start + menu.length):
        masses[topic_of(state.words.entries[dish])] = 0
