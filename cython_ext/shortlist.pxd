# The topics that a document may still use, and their chances given its draws (docs/models.md, "Inference").
#
# A topic's ancestors are listed too, and all stay breadth first.
from libc.stdint cimport int32_t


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
    int32_t* places  # [topic], after `shorten`: its place, or `length` if it was dropped
    float* passed  # [place], scratch, as is the next
    float* scales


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


cdef inline void shorten(Shortlist* listed, const float* draws, float least) noexcept nogil:
    """From the list of all topics, keeps the heaviest, those with that many draws, and their ancestors."""
    cdef int topic, heaviest = 0, topics = listed.length
    cdef int32_t* places = listed.places
    for topic in range(topics):
        places[topic] = draws[topic] >= least
        if draws[topic] > draws[heaviest]:
            heaviest = topic
    places[heaviest] = True
    for topic in range(topics - 1, 0, -1):
        if places[topic]:
            places[listed.topics[topic].parent] = True
    places[0], listed.length, listed.inner = 0, 1, 1
    for topic in range(1, topics):
        if places[topic]:
            places[topic], listed.topics[listed.length] = listed.length, listed.topics[topic]
            listed.topics[listed.length].parent = places[listed.topics[topic].parent]
            listed.length += 1
            if listed.topics[topic].go_on > 0:
                listed.inner = listed.length
    for topic in range(1, topics):
        places[topic] = places[topic] if places[topic] else listed.length
