# One document's tree of topic probabilities, theta (docs/models.md, "Topic prior").
#
# Weights are theta times Mix.total, factored so that a token changes only its own path. Proposals use factors
# that are rounded, so that most moves leave those of the other topics as they are.
cimport cython
from libc.stdint cimport int32_t

from cython_ext.dishes cimport TopicTotals, coarse
from cython_ext.rng cimport Random, uniform


cdef struct Node:
    int32_t parent  # the root's is a spare node past the last topic
    int32_t first_child  # children are consecutive
    int32_t children
    bint has_grandchildren
    bint stale  # while a document is opened: its draws have changed, and its factors have not
    int32_t stopped  # the document's draws that ended here
    int32_t passed  # and those that went on to a child
    double prior  # beta * pi
    double stop_prior  # delta 1
    double pass_prior  # delta 2
    double concentration  # beta, for the choice among its children
    double stay  # the weight of ending here, over the parent's scale
    double descend  # this node's scale, over the parent's
    float coarse_descend  # as the factors have it
    float coarse_scale  # the product of those down from the root
    double smoothing  # the sum of weight * backoff over the subtree, over the parent's scale
    double smoothing_below  # the sum of the children's `smoothing`


cdef struct Mix:
    int topics
    int32_t* arriving  # [topic]: the draws of the next document
    Node* nodes  # breadth first
    const TopicTotals* totals
    double total  # of all weights
    float* factors  # [topic]: about weight / (customers + concentration), which turns a dish's mass into a weight
    float* unscaled  # [topic]: the same, over the parent's scale


@cython.final
cdef class TopicMix:
    cdef Mix mix
    cdef float[:, ::1] factors
    cdef int32_t[::1] arriving


cdef inline double weight(const Mix* mix, int topic) noexcept nogil:
    cdef double found = mix.nodes[topic].stay
    while topic != 0:
        topic = mix.nodes[topic].parent
        found *= mix.nodes[topic].descend
    return found


cdef inline double smoothing_weight(const Mix* mix) noexcept nogil:
    return mix.nodes[0].smoothing


cdef inline double share_without(const Mix* mix, int topic, int draws) noexcept nogil:
    """Estimates what would be left of the topic's weight without that many of its draws."""
    cdef const Node* node = mix.nodes + topic
    cdef double arrived = node.stopped + node.passed, stops = node.stopped + node.stop_prior
    cdef double reach = arrived + node.prior, choices = arrived + node.stop_prior + node.pass_prior
    return (arrived - draws + node.prior) * (stops - draws) * choices / (reach * stops * (choices - draws))


cdef inline void refresh_node(Mix* mix, int topic) noexcept nogil:
    """The topic must lie below the root."""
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
    mix.unscaled[topic] = <float> (node.stay * mix.totals[topic].inverse)


cdef inline void refresh_root(Mix* mix) noexcept nogil:
    # Weights are scaled so that the root's own scale is 1, and no other branch has to be touched.
    cdef Node* root = mix.nodes
    cdef double choices = root.passed + root.concentration if root.children else 0
    root.stay = (root.stopped + root.stop_prior) * choices / (root.passed + root.pass_prior) if root.children else 1
    root.smoothing = root.stay * mix.totals[0].backoff + root.smoothing_below
    mix.factors[0] = <float> (root.stay * mix.totals[0].inverse)
    mix.total = root.stay + choices


cdef inline void refresh_path(Mix* mix, int topic, int draws) noexcept nogil:
    """Adds draws to the topic, and takes up any change in its words. The factors are left stale."""
    cdef Node* node
    cdef double before
    mix.nodes[topic].stopped += draws
    assert mix.nodes[topic].stopped >= 0
    while topic != 0:
        node = mix.nodes + topic
        before = node.smoothing
        refresh_node(mix, topic)
        mix.nodes[node.parent].smoothing_below += node.smoothing - before
        mix.nodes[node.parent].passed += draws
        topic = node.parent
    refresh_root(mix)


cdef inline void refresh_family(Mix* mix, int topic) noexcept nogil:
    cdef Node* node = mix.nodes + topic
    cdef int child, end = node.first_child + node.children
    node.coarse_descend = coarse(<float> node.descend)
    cdef float scale = mix.nodes[node.parent].coarse_scale * node.coarse_descend
    node.coarse_scale = scale
    for child in range(node.first_child, end):
        mix.factors[child] = mix.unscaled[child] * scale
    if node.has_grandchildren:
        for child in range(node.first_child, end):
            if mix.nodes[child].children:
                refresh_family(mix, child)


cdef inline void refresh_factors(Mix* mix, int topic) noexcept nogil:
    """Call it after `refresh_path`, for the same topic."""
    cdef const Node* node
    cdef int highest = 0
    while topic != 0:
        node = mix.nodes + topic
        mix.factors[topic] = mix.unscaled[topic] * mix.nodes[node.parent].coarse_scale
        if coarse(<float> node.descend) != node.coarse_descend:
            highest = topic
        topic = node.parent
    if highest:
        refresh_family(mix, highest)


cdef inline void clear_draws(Mix* mix) noexcept nogil:
    """Starting afresh keeps rounding from building up."""
    cdef int topic
    for topic in range(mix.topics):
        mix.nodes[topic].stopped, mix.nodes[topic].passed, mix.nodes[topic].smoothing_below = 0, 0, 0
    for topic in range(mix.topics - 1, 0, -1):
        refresh_node(mix, topic)
        mix.nodes[mix.nodes[topic].parent].smoothing_below += mix.nodes[topic].smoothing
    refresh_root(mix)
    refresh_family(mix, 0)


cdef inline int draw_by_smoothing(const Mix* mix, Random* random) noexcept nogil:
    """Draws a topic in proportion to weight * backoff."""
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
