# How unsure tokens are between related topics, which MergeTopic must allow for (docs/models.md, "MergeTopic").
from libc.math cimport log1p

from cython_ext.mix cimport Mix, Node
from cython_ext.proposal cimport Word, fresh_weight


cdef struct Ambiguity:
    # [topic, its earlier sibling's place in the family]; a topic's own place stands for its parent.
    double* sums
    int width


cdef inline void add_ambiguity(Ambiguity* ambiguity, const Mix* mix, int first, int second, double odds) noexcept nogil:
    """`first` is the parent or an earlier sibling of `second`."""
    cdef int parent = mix.nodes[second].parent
    cdef int place = (second if first == parent else first) - mix.nodes[parent].first_child
    ambiguity.sums[second * ambiguity.width + place] += odds if odds < 0.02 else log1p(odds)


cdef inline void note_ambiguity(Ambiguity* ambiguity, const Mix* mix, const Word* word, int topic) noexcept nogil:
    """For each relative, adds -log P(the token's topic | it is that topic or the relative)."""
    cdef const Node* node = mix.nodes + topic
    cdef const Node* parent = mix.nodes + node.parent
    cdef double inverse = 1 / fresh_weight(mix, word, topic)
    cdef int other
    for other in range(node.first_child, node.first_child + node.children):
        add_ambiguity(ambiguity, mix, topic, other, fresh_weight(mix, word, other) * inverse)
    for other in range(parent.first_child, parent.first_child + parent.children):
        if other == topic:
            add_ambiguity(ambiguity, mix, node.parent, topic, fresh_weight(mix, word, node.parent) * inverse)
        else:
            add_ambiguity(ambiguity, mix, min(topic, other), max(topic, other), fresh_weight(mix, word, other) * inverse)
