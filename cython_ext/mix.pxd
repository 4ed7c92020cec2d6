# One document's tree of topic probabilities, theta (docs/models.md, "Topic prior").
#
# Weights are theta times Mix.total, factored so that a token changes only its own path.
cimport cython
from libc.stdint cimport int32_t

from cython_ext.dishes cimport TopicTotals
from cython_ext.rng cimport Random, uniform


cdef struct Node:
    double word_factor  # stay / (topic's customers + concentration): turns a dish's mass into a weight
    int32_t parent  # the root's is a spare node past the last topic
    int32_t first_child  # children are consecutive
    int32_t children
    bint has_grandchildren
    int32_t stopped  # the document's draws that ended here
    int32_t passed  # and those that went on to a child
    double prior  # beta * pi
    double stop_prior  # delta 1
    double pass_prior  # delta 2
    double concentration  # beta, for the choice among its children
    double stay  # the weight of ending here, over the parent's scale
    double descend  # this node's scale, over the parent's
    double scale  # the product of `descend` down from the first level
    double smoothing  # the sum of weight * backoff over the subtree, over the parent's scale
    double smoothing_below  # the sum of the children's `smoothing`


cdef struct Mix:
    int topics
    Node* nodes  # breadth first
    const TopicTotals* totals
    double total  # of all weights


@cython.final
cdef class TopicMix:
    cdef Mix mix


cdef inline double weight(const Mix* mix, int topic) noexcept nogil:
    return mix.nodes[mix.nodes[topic].parent].scale * mix.nodes[topic].stay


cdef inline double smoothing_weight(const Mix* mix) noexcept nogil:
    return mix.nodes[0].smoothing


cdef inline void refresh_node(Mix* mix, int topic) noexcept nogil:
    """Below the root."""
    cdef Node* node = mix.nodes + topic
    cdef double reach = node.stopped + node.passed + node.prior
    cdef double share, choices
    if node.children == 0:
        node.stay = reach
        node.smoothing = reach * mix.totals[topic].backoff
    else:
        choices = node.passed + node.concentration
        share = reach / ((node.stopped + node.passed + node.stop_prior + node.pass_prior) * choices)
        node.stay = share * choices * (node.stopped + node.stop_prior)
        node.descend = share * (node.passed + node.pass_prior)
        node.smoothing = node.stay * mix.totals[topic].backoff + node.descend * node.smoothing_below
    node.word_factor = node.stay * mix.totals[topic].inverse


cdef inline void refresh_root(Mix* mix) noexcept nogil:
    # Weights are scaled so that the root's own scale is 1, and no other branch has to be touched.
    cdef Node* root = mix.nodes
    cdef double choices = root.passed + root.concentration if root.children else 0
    root.stay = (root.stopped + root.stop_prior) * choices / (root.passed + root.pass_prior) if root.children else 1
    root.smoothing = root.stay * mix.totals[0].backoff + root.smoothing_below
    root.word_factor = root.stay * mix.totals[0].inverse
    mix.total = root.stay + choices


cdef inline void refresh_scales(Mix* mix, int topic) noexcept nogil:
    cdef Node* node = mix.nodes + topic
    cdef int child
    node.scale = mix.nodes[node.parent].scale * node.descend
    if node.has_grandchildren:
        for child in range(node.first_child, node.first_child + node.children):
            refresh_scales(mix, child)


cdef inline void refresh_path(Mix* mix, int topic) noexcept nogil:
    """After the topic's counts changed, in the document or in the word model."""
    cdef Node* node
    cdef double before
    while topic != 0:
        node = mix.nodes + topic
        before = node.smoothing
        refresh_node(mix, topic)
        mix.nodes[node.parent].smoothing_below += node.smoothing - before
        if node.parent == 0:
            refresh_scales(mix, topic)
        topic = node.parent
    refresh_root(mix)


cdef inline void refresh_all(Mix* mix) noexcept nogil:
    """After `clear`. Starting afresh for each document keeps rounding from building up."""
    cdef int topic
    for topic in range(mix.topics - 1, 0, -1):
        refresh_node(mix, topic)
        mix.nodes[mix.nodes[topic].parent].smoothing_below += mix.nodes[topic].smoothing
    for topic in range(1, 1 + mix.nodes[0].children):
        refresh_scales(mix, topic)
    refresh_root(mix)


cdef inline void clear(Mix* mix) noexcept nogil:
    cdef int topic
    for topic in range(mix.topics):
        mix.nodes[topic].stopped = 0
        mix.nodes[topic].passed = 0
        mix.nodes[topic].smoothing_below = 0


cdef inline void count_draw(Mix* mix, int topic, int change) noexcept nogil:
    mix.nodes[topic].stopped += change
    assert mix.nodes[topic].stopped >= 0
    while topic != 0:
        topic = mix.nodes[topic].parent
        mix.nodes[topic].passed += change


cdef inline int draw_by_smoothing(const Mix* mix, Random* random) noexcept nogil:
    """A topic in proportion to weight * backoff."""
    cdef int topic = 0, last
    cdef const Node* node = mix.nodes
    cdef double target
    while node.children and uniform(random) * node.smoothing >= node.stay * mix.totals[topic].backoff:
        target = uniform(random) * node.smoothing_below
        topic = node.first_child
        last = topic + node.children - 1
        while topic < last and target >= mix.nodes[topic].smoothing:
            target -= mix.nodes[topic].smoothing
            topic += 1
        node = mix.nodes + topic
    return topic
