# Finds the topics of a large tree that are worth fitting a window to (docs/models.md, "Descent").
from libc.float cimport FLT_MAX
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from cython_ext.dishes cimport prefetch
from cython_ext.shortlist cimport UNLISTED, Shortlist, append, list_root


cdef struct Rate:
    # A word in one subtree. A word's rates form a tree of their own, which is stored breadth first.
    int32_t first_child
    uint16_t children
    uint16_t topic
    float gain  # what the word adds to the subtree's score
    float own  # the weight of its dish in the topic itself


cdef struct Candidate:
    float score
    int32_t topic


cdef struct Descent:
    int most_listed, most_opened
    const Rate* rates
    const int64_t* word_starts  # [word + 1]: its first rate, which is the root's
    const float* log_priors  # [topic]: of its subtree
    const uint8_t* used  # [topic]: whether an earlier window of the document had it
    # The rest is scratch.
    Candidate* heap
    int waiting
    float* scores  # [topic]
    int32_t* rows  # [topic]: if it has been opened, its row of `found`, and otherwise -1
    int32_t* found  # [row, token]: the token's rate in that subtree, or -1
    int32_t* queue


cdef inline void push(Descent* descent, Candidate candidate, int place) noexcept nogil:
    """Puts the candidate in the heap's free place, or above it."""
    while place and descent.heap[(place - 1) // 2].score < candidate.score:
        descent.heap[place] = descent.heap[(place - 1) // 2]
        place = (place - 1) // 2
    descent.heap[place] = candidate


cdef inline int pop(Descent* descent) noexcept nogil:
    cdef Candidate* heap = descent.heap
    cdef int best = heap[0].topic, place = 0, child = 1
    descent.waiting -= 1
    while child < descent.waiting:
        child += heap[child + 1].score > heap[child].score
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    push(descent, heap[descent.waiting], place)
    return best


cdef inline int32_t child_rate(const Rate* rates, int32_t parent, int topic) noexcept nogil:
    """Finds the word's rate in that child's subtree, or gives -1."""
    if parent < 0 or not rates[parent].children:
        return -1
    cdef int32_t rate = rates[parent].first_child, length = rates[parent].children, half
    while length > 1:
        half = length // 2
        rate += half if rates[rate + half].topic <= topic else 0
        length -= half
    return rate if rates[rate].topic == topic else -1


cdef inline void open_topic(
    Descent* descent, const Shortlist* listed, int topic, const int32_t* words, int tokens,
) noexcept nogil:
    """Scores the topic's children, and makes them candidates."""
    cdef const Rate* rates = descent.rates
    cdef const int64_t* starts
    cdef int32_t* found = descent.found + descent.rows[topic] * tokens
    cdef const int32_t* above = descent.found + descent.rows[listed.whole[topic].parent] * tokens
    cdef int token, child, first = listed.first_children[topic], end = listed.first_children[topic + 1]
    cdef const Rate* children
    cdef float* scores = descent.scores
    for token in range(tokens):
        if topic:
            found[token] = child_rate(rates, above[token], topic)
        else:
            starts = descent.word_starts + words[token]
            found[token] = starts[0] if starts[0] < starts[1] else -1
    for token in range(tokens):
        if found[token] >= 0:  # a word's rates lie far apart
            prefetch(rates + rates[found[token]].first_child)
            prefetch(rates + rates[found[token]].first_child + 4)
            prefetch(rates + rates[found[token]].first_child + 8)
    for child in range(first, end):
        scores[child] = FLT_MAX if descent.used[child] else descent.log_priors[child]
    for token in range(tokens):
        if found[token] >= 0:
            children = rates + rates[found[token]].first_child
            for child in range(rates[found[token]].children):
                scores[children[child].topic] += children[child].gain
    for child in range(first, end):
        push(descent, Candidate(scores[child], child), descent.waiting)
        descent.waiting += 1


cdef inline void descend(Descent* descent, Shortlist* listed, const int32_t* words, int tokens) noexcept nogil:
    """Lists the topics that the document has used, and then the best candidates."""
    cdef int topic, child, place = 0, rows = 0, new = 0, opened = 0
    descent.heap[0], descent.waiting = Candidate(0, 0), 1
    while descent.waiting and new < descent.most_listed:
        topic = pop(descent)
        listed.places[topic], descent.rows[topic] = 0, -1
        new += not descent.used[topic]
        if listed.first_children[topic] < listed.first_children[topic + 1] and opened < descent.most_opened:
            descent.rows[topic] = rows
            rows += 1
            opened += not descent.used[topic]
            open_topic(descent, listed, topic, words, tokens)
    list_root(listed)
    while place < listed.length:
        topic = listed.topics[place].topic
        listed.places[topic] = place
        if descent.rows[topic] >= 0:
            for child in range(listed.first_children[topic], listed.first_children[topic + 1]):
                if listed.places[child] != UNLISTED:
                    append(listed, listed.whole[child], place)
        place += 1


cdef inline int listed_dishes(
    Descent* descent, const Shortlist* listed, int token, uint16_t* places, float* weights,
) noexcept nogil:
    """Writes the part of the token's menu that is listed, and returns its length."""
    cdef const Rate* rates = descent.rates
    cdef const int32_t* place_of = listed.places
    cdef int32_t* queue = descent.queue
    cdef Rate rate
    cdef int32_t child
    cdef int dish = 0, length = 1
    if descent.found[token] < 0:
        return 0
    queue[0] = descent.found[token]
    while dish < length:
        rate = rates[queue[dish]]
        places[dish], weights[dish] = place_of[rate.topic], rate.own
        if descent.rows[rate.topic] >= 0:
            for child in range(rate.first_child, rate.first_child + rate.children):
                queue[length] = child
                length += place_of[rates[child].topic] != UNLISTED  # a branch would be mispredicted
        dish += 1
    return length
