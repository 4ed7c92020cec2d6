# The topics that a document may still use, and their chances given its draws (docs/models.md, "Inference").
#
# A topic's ancestors are listed too, and all stay breadth first.
from libc.stdint cimport int32_t
from libc.string cimport memcpy

cdef enum:
    UNLISTED = 1 << 30


cdef struct Listed:
    int32_t topic
    int32_t parent  # its place in the list
    # The priors, as in docs/models.md, "Topic prior". Draws that are settled have been added to them.
    float reach  # beta pi
    float stop  # delta 1; a leaf has 1
    float go_on  # delta 2; a leaf has 0
    float choices  # beta, for its children


cdef struct Shortlist:
    int length
    int inner  # no later topic has children
    Listed* topics
    int32_t* places  # [topic]: its place, or UNLISTED
    const Listed* whole  # [topic]
    const int32_t* first_children  # [topic + 1]
    float* passed  # [place], scratch, as is the next
    float* scales


cdef inline void list_all(Shortlist* listed, int topics) noexcept nogil:
    memcpy(listed.topics, listed.whole, topics * sizeof(Listed))
    listed.length, listed.inner = topics, listed.whole[topics - 1].parent + 1


cdef inline void list_root(Shortlist* listed) noexcept nogil:
    listed.topics[0], listed.length, listed.inner = listed.whole[0], 1, 1


cdef inline void append(Shortlist* listed, Listed topic, int parent) noexcept nogil:
    topic.parent = parent
    listed.topics[listed.length] = topic
    listed.length += 1
    if topic.go_on > 0:
        listed.inner = listed.length


cdef inline void count_passing(Shortlist* listed, const float* draws) noexcept nogil:
    cdef int place, parent = listed.topics[listed.length - 1].parent
    cdef float siblings = 0
    for place in range(listed.length):
        listed.passed[place] = 0
    for place in range(listed.length - 1, 0, -1):
        if listed.topics[place].parent != parent:
            listed.passed[parent], parent, siblings = siblings, listed.topics[place].parent, 0
        siblings += draws[place] + listed.passed[place]
    listed.passed[0] = siblings


cdef inline void predict_topics(Shortlist* listed, const float* draws, float* mix) noexcept nogil:
    """Works out the chance of each topic after those draws."""
    cdef int place
    cdef const Listed* topic
    cdef float passed, reached = 1, choices
    count_passing(listed, draws)
    for place in range(listed.inner):
        topic, passed = listed.topics + place, listed.passed[place]
        if place:
            reached = listed.scales[topic.parent] * (draws[place] + passed + topic.reach)
        choices = passed + topic.choices
        reached /= (draws[place] + passed + topic.stop + topic.go_on) * choices
        mix[place] = reached * choices * (draws[place] + topic.stop)
        listed.scales[place] = reached * (passed + topic.go_on)
    for place in range(listed.inner, listed.length):
        mix[place] = listed.scales[listed.topics[place].parent] * (draws[place] + listed.topics[place].reach)


cdef inline void settle(Shortlist* listed, const float* draws) noexcept nogil:
    """Adds the draws to the priors."""
    cdef int place
    cdef Listed* topic
    count_passing(listed, draws)
    for place in range(listed.length):
        topic = listed.topics + place
        topic.reach += draws[place] + listed.passed[place]
        topic.stop += draws[place]
        topic.go_on += listed.passed[place]
        topic.choices += listed.passed[place]


cdef inline void shorten(Shortlist* listed, const float* draws, float least, int32_t* kept) noexcept nogil:
    """Keeps the heaviest topic, those with that many draws, and their ancestors. `kept` gets their old places."""
    cdef int place, heaviest = 0, length = listed.length
    cdef Listed topic
    for place in range(length):
        kept[place] = draws[place] >= least
        if draws[place] > draws[heaviest]:
            heaviest = place
    kept[heaviest] = True
    for place in range(length - 1, 0, -1):
        if kept[place]:
            kept[listed.topics[place].parent] = True
    listed.places[0], kept[0], listed.length, listed.inner = 0, 0, 1, 1
    for place in range(1, length):
        topic = listed.topics[place]
        listed.places[topic.topic] = UNLISTED
        if kept[place]:
            listed.places[topic.topic], kept[listed.length] = listed.length, place
            append(listed, topic, listed.places[listed.whole[topic.topic].parent])
