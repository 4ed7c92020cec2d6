"""Fits documents to a model that stays as it is, in two passes (docs/models.md, "Inference")."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

import numpy as np

from cython_ext.descent cimport Candidate, Descent, Rate, descend, listed_dishes
from cython_ext.lanes cimport Lanes, at_least_zero, lanes_for, spread, sum_lanes, weigh_dishes
from cython_ext.rng cimport Random
from cython_ext.runs cimport MAX_RUN, Trellis, find_best, go_back, go_forward, token_size, trace_back
from cython_ext.shortlist cimport UNLISTED, Shortlist, list_all, predict_topics, settle, shorten
from cython_ext.topic_prior cimport TopicPrior
from cython_ext.untied_runs cimport decode_untied, go_back_untied, go_forward_untied

cdef enum:
    OWN, BACKOFF, CARRY  # the columns of `weights`
    WINDOW = 256  # tokens that share a shortlist, with the rest of their last run
    STEP = 4  # tokens that share a mix in the first pass
    SEARCH_COST = 12  # dishes that can be read in the time of a binary search

# A topic is listed if it has the first number of draws, and the second for each token.
cdef float LEAST_DRAWS = 0.01, LEAST_SHARE = 0.002
cdef float DOUBT = 0.3


cdef inline Lanes trusted(Lanes draws) noexcept nogil:
    """A fraction of a draw is only a chance that the topic is in use, so it attracts less than its size."""
    return draws * draws / (draws + spread(DOUBT))


cdef inline int last_up_to(const uint16_t* topics, int length, int topic) noexcept nogil:
    """Searches a menu, which is sorted, for the last place with no later topic."""
    cdef int place = 0, half
    while length > 1:
        half = length // 2
        place += half if topics[place + half] <= topic else 0
        length -= half
    return place


@cython.final
cdef class Text:
    cdef Trellis trellis
    cdef int topics
    cdef bint switch_by_topic, shared_bigrams, bigrams_apart, untied
    cdef const int32_t[:, ::1] grams
    cdef const int64_t[::1] menus
    cdef const uint16_t[::1] dish_topics
    cdef const float[:, ::1] weights, shared
    cdef const float[::1] floors
    cdef float[:, ::1] scratch

    def __init__(self, kind, grams, menus, dish_topics, weights, shared, floors):
        cdef int order = grams.shape[1], topics = len(floors), size = 4 * lanes_for(topics + 1)
        if not (
            len(menus) == len(shared) + 1 and shared.shape[1] == 2 and weights.shape == (3, len(dish_topics))
            and menus[0] == 0 and (np.diff(menus, append=len(dish_topics)) >= 0).all()
        ):
            raise ValueError("the arrays' shapes do not agree")
        if dish_topics.max(initial=0) >= topics or (grams[:, 0] < 0).any() or (grams >= len(shared)).any():
            raise ValueError("a topic or an n-gram is out of range")
        firsts = np.flatnonzero(grams[:, 1] < 0) if order > 1 else np.arange(len(grams))
        if np.diff(firsts, prepend=0, append=len(grams)).max() > MAX_RUN:
            raise ValueError("a run is too long")
        self.topics, self.switch_by_topic, self.shared_bigrams = topics, kind.switch_by_topic, kind.shared_bigrams
        self.grams, self.menus, self.dish_topics, self.weights, self.shared = grams, menus, dish_topics, weights, shared
        self.floors = np.append(floors, np.zeros(size - topics, np.float32))
        self.scratch = np.zeros((4, MAX_RUN * (order + 1) * size), np.float32)
        self.bigrams_apart, self.untied = kind.bigrams_apart, kind.untied
        if kind.untied and order != 2:
            raise ValueError("an untied model has bigrams")
        self.trellis.switched, self.trellis.order = kind.switched or kind.untied, order
        self.trellis.rows, self.trellis.mixes = <Lanes*> &self.scratch[0, 0], <Lanes*> &self.scratch[1, 0]
        self.trellis.forward, self.trellis.backward = <Lanes*> &self.scratch[2, 0], <Lanes*> &self.scratch[3, 0]

    def probabilities(self, const float[:, ::1] mixes, Py_ssize_t first, Py_ssize_t end):
        if mixes.shape[1] != self.topics or not 0 <= first <= end <= self.grams.shape[0]:
            raise ValueError("expected a weight for each topic, and tokens of the text")
        cdef Trellis* trellis = &self.trellis
        cdef Py_ssize_t mix, token = first
        cdef int place
        found = np.zeros((mixes.shape[0], end - first))
        cdef double[:, ::1] out = found
        with nogil:
            trellis.width, trellis.mix_step = lanes_for(self.topics), 0
            trellis.mixes[trellis.width - 1] = spread(0)
            while token < end:
                self.fill_run(token, end, &self.floors[0], NULL)
                for mix in range(mixes.shape[0]):
                    memcpy(trellis.mixes, &mixes[mix, 0], self.topics * sizeof(float))
                    if self.untied:
                        go_forward_untied(trellis)
                    else:
                        go_forward(trellis)
                    for place in range(trellis.length):
                        out[mix, token - first + place] = trellis.totals[place]
                token += trellis.length
        return found

    cdef inline bint goes_on(self, Py_ssize_t token, Py_ssize_t end) noexcept nogil:
        return token < end and self.trellis.order > 1 and self.grams[token, 1] >= 0

    cdef void fill_run(self, Py_ssize_t first, Py_ssize_t end, const float* floors, const Shortlist* listed) noexcept nogil:
        """`floors` is a row, and the columns are the listed topics, or all if there is no list."""
        cdef int length = 0
        while not length or self.goes_on(first + length, end):
            self.fill_token(first + length, length, <const Lanes*> floors, listed)
            length += 1
        self.trellis.length = length

    cdef inline void fill_token(self, Py_ssize_t token, int place, const Lanes* floors, const Shortlist* listed) noexcept nogil:
        cdef int width = self.trellis.width, order = self.trellis.order, longest = min(place, order - 1)
        cdef int lane, context, gram = self.grams[token, 0]
        cdef Lanes* rows = self.trellis.rows + place * token_size(&self.trellis)
        cdef Lanes* own = self.trellis.backward  # which is free until the run is filled
        cdef Lanes* row
        cdef Lanes base = spread(self.shared[gram, 0])
        self.scatter(gram, OWN, 0, listed, rows)
        for lane in range(width):
            rows[lane] += floors[lane] * base
        for context in range(1, longest + 1):
            row = rows + context * width
            if self.shared_bigrams:
                for lane in range(width):
                    row[lane] = spread(self.shared[self.grams[token, 1], 0])
                continue
            self.scatter(self.grams[token - 1, context - 1], BACKOFF, 1, listed, row)
            self.scatter(self.grams[token, context], OWN, 0, listed, own)
            base = spread(self.shared[self.grams[token, 1], 0] if self.bigrams_apart else 0)
            for lane in range(width):
                row[lane] = own[lane] + row[lane] * (base if self.bigrams_apart else row[lane - width])
        if not (place and self.trellis.switched):
            return
        row, gram = rows + order * width, self.grams[token - 1, 0]
        self.scatter(gram if self.switch_by_topic else -1, CARRY, self.shared[gram, 1], listed, row)
        for lane in range(width):
            for context in range(1, 1 if self.untied else longest + 1):
                rows[context * width + lane] *= row[lane]
            row[lane] = spread(1) - row[lane]

    cdef inline void scatter(self, int gram, int column, float otherwise, const Shortlist* listed, Lanes* row) noexcept nogil:
        """Fills a row with the weights of an n-gram's dishes."""
        cdef Py_ssize_t lane, dish
        for lane in range(self.trellis.width):
            row[lane] = spread(otherwise)
        if gram < 0:
            return
        cdef const uint16_t* topics = &self.dish_topics[0]
        cdef const float* weights = &self.weights[column, 0]
        cdef Py_ssize_t first = self.menus[gram], end = self.menus[gram + 1]
        cdef int place
        if listed == NULL:
            for dish in range(first, end):
                (<float*> row)[topics[dish]] = weights[dish]
        elif end - first < SEARCH_COST * listed.length:
            for dish in range(first, end):
                (<float*> row)[min(listed.places[topics[dish]], listed.length)] = weights[dish]
        else:
            for place in range(listed.length):
                dish = first + last_up_to(topics + first, end - first, listed.topics[place].topic)
                (<float*> row)[place] = weights[dish] if topics[dish] == listed.topics[place].topic else otherwise


@cython.final
cdef class Fitter:
    cdef Text text
    cdef TopicPrior prior
    cdef Random random
    cdef Descent descent
    cdef bint descends
    cdef const int32_t[::1] words  # [token], for a descent
    cdef list buffers
    # The draws that each document starts with, as in `Draws`.
    cdef const int64_t[::1] given_starts
    cdef const uint16_t[::1] given_topics
    cdef const float[::1] given_draws
    cdef bint has_given
    # The document's draws so far.
    cdef float[::1] totals  # [topic]
    cdef uint8_t[::1] used  # [topic]
    cdef uint16_t[::1] used_topics
    cdef int used_count
    # Rows over the listed topics, which are fewer in the second pass.
    cdef int32_t[::1] kept  # each one's place in the first pass
    cdef uint16_t[::1] dish_places  # with the next, a word's menu after a descent
    cdef float[::1] dish_weights
    cdef float[:, ::1] mixes  # [step]
    cdef float[::1] draws  # of the window's words, each taken alone
    cdef float[::1] sums  # scratch in the first pass, and the draws that the second finds
    cdef float[::1] floors, others
    cdef float scales[WINDOW + MAX_RUN]  # [token]: one over its probability in the first pass

    def __init__(self, Text text, TopicPrior prior):
        if prior.whole.shape[0] != text.topics:
            raise ValueError("expected the same topics")
        self.text, self.prior = text, prior
        self.mixes = np.zeros(((WINDOW + MAX_RUN) // STEP + 1, len(text.floors)), np.float32)
        self.draws, self.sums, self.floors, self.others, self.totals, self.dish_weights = np.zeros((6, len(text.floors)), np.float32)
        self.used_topics, self.dish_places = np.zeros((2, text.topics), np.uint16)
        self.used, self.kept = np.zeros(text.topics, np.uint8), np.zeros(text.topics, np.int32)

    def descend_by(self, subtrees, words, int most_listed, int most_opened):
        cdef int topics = self.text.topics, parents = np.count_nonzero(np.diff(self.prior.first_children))
        if len(subtrees.log_priors) != topics or len(words) != self.text.grams.shape[0] or min(most_listed, most_opened) < 1:
            raise ValueError("expected a prior for each topic, a word for each token, and room for the root")
        if words.min(initial=0) < 0 or words.max(initial=0) >= len(subtrees.word_starts) - 1:
            raise ValueError("a word is out of range")
        cdef const Rate[::1] rates = subtrees.rates
        cdef const int64_t[::1] word_starts = subtrees.word_starts
        cdef const float[::1] log_priors = subtrees.log_priors
        cdef Candidate[::1] heap = np.zeros(topics, "f4,i4")
        cdef float[::1] scores = np.zeros(topics, np.float32)
        cdef int32_t[:, ::1] numbers = np.zeros((2, topics + 1), np.int32)
        cdef int32_t[::1] found = np.zeros(parents * (WINDOW + MAX_RUN), np.int32)
        self.buffers, self.words, self.descends = [subtrees, heap, scores, numbers, found], words, True
        self.descent = Descent(
            most_listed, most_opened, &rates[0], &word_starts[0], &log_priors[0], &self.used[0],
            &heap[0], 0, &scores[0], &numbers[0, 0], &found[0], &numbers[1, 0],
        )

    def start_from(self, starts, topics, draws):
        if (np.diff(starts, prepend=0, append=len(topics)) < 0).any() or len(topics) != len(draws):
            raise ValueError("the arrays' shapes do not agree")
        if topics.max(initial=0) >= self.text.topics:
            raise ValueError("a topic is out of range")
        self.given_starts, self.given_topics, self.given_draws, self.has_given = starts, topics, draws, True

    def fit(self, const int64_t[::1] starts, const int64_t[::1] ends, bint decode=False, seed=None):
        cdef Py_ssize_t document, entry = 0, tokens = self.text.grams.shape[0]
        if starts.shape[0] != ends.shape[0] or (np.diff([starts, ends], axis=0, prepend=0, append=tokens) < 0).any():
            raise ValueError("expected a start and an end for each document, within the text")
        if self.has_given and self.given_starts.shape[0] != starts.shape[0] + 1:
            raise ValueError("expected draws for each document")
        cdef int64_t[::1] draw_starts = np.zeros(starts.shape[0] + 1, np.int64)
        cdef uint16_t[::1] drawn = np.zeros(self.text.topics, np.uint16)
        cdef float[::1] draws = np.zeros(self.text.topics, np.float32)
        cdef int32_t[::1] topics = np.zeros(tokens, np.int32)
        cdef uint8_t[::1] links = np.zeros(tokens, np.uint8)
        cdef int32_t* first_topic = &topics[0] if decode and tokens else NULL
        cdef uint8_t* first_link = &links[0] if tokens else NULL
        cdef Random* random = NULL if seed is None else &self.random
        cdef int place, topic
        self.random.state = seed or 0
        with nogil:
            for document in range(starts.shape[0]):
                if self.has_given:
                    self.take_given(document)
                self.read_document(starts[document], ends[document], first_topic, first_link, random)
                if entry + self.used_count > draws.shape[0]:
                    with gil:
                        drawn, draws = np.tile(drawn, 2), np.tile(draws, 2)
                for place in range(self.used_count):
                    topic = self.used_topics[place]
                    if self.totals[topic]:
                        drawn[entry], draws[entry] = topic, self.totals[topic]
                        entry += 1
                    self.totals[topic], self.used[topic] = 0, False
                draw_starts[document + 1], self.used_count = entry, 0
        return (draw_starts.base, np.array(drawn[:entry]), np.array(draws[:entry])), topics.base, links.base

    cdef inline void use(self, int topic) noexcept nogil:
        if not self.used[topic]:
            self.used[topic], self.used_topics[self.used_count] = True, topic
            self.used_count += 1

    cdef void take_given(self, Py_ssize_t document) noexcept nogil:
        """A topic's ancestors are used too, so that a descent comes to it."""
        cdef Py_ssize_t entry
        cdef int topic
        for entry in range(self.given_starts[document], self.given_starts[document + 1]):
            topic = self.given_topics[entry]
            self.totals[topic] += self.given_draws[entry]
            self.use(topic)
            while topic:
                topic = self.prior.listed.whole[topic].parent
                self.use(topic)

    cdef void read_document(self, Py_ssize_t start, Py_ssize_t stop, int32_t* topics, uint8_t* links, Random* random) noexcept nogil:
        cdef Shortlist* listed = &self.prior.listed
        cdef Py_ssize_t first, end = start
        cdef int place, topic
        while end < stop:
            first, end = end, min(end + WINDOW, stop)
            while self.text.goes_on(end, stop):
                end += 1
            if self.descends:
                descend(&self.descent, listed, &self.words[first], end - first)
            else:
                list_all(listed, self.text.topics)
            if self.used_count:
                for place in range(listed.length):
                    self.draws[place] = self.totals[listed.topics[place].topic]
                settle(listed, &self.draws[0])
            self.read_words(first, end)
            self.narrow(end - first)
            self.read_runs(first, end, topics, links, random)
            for place in range(listed.length):
                topic = listed.topics[place].topic
                self.totals[topic] += self.sums[place]
                listed.places[topic] = UNLISTED
                self.use(topic)

    cdef void read_words(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        """The first pass shares each word out among the listed topics, by the mix of the words before."""
        cdef Shortlist* listed = &self.prior.listed
        cdef int lane, gram, place, dishes, width = lanes_for(listed.length + 1)
        cdef Py_ssize_t token, dish, start = first
        cdef const uint16_t* topics = &self.dish_places[0]
        cdef const float* own = &self.dish_weights[0]
        cdef const Lanes* floors = <const Lanes*> &self.floors[0]
        cdef Lanes* draws = <Lanes*> &self.draws[0]
        cdef float* served = &self.sums[0]
        cdef float* mix
        cdef float floor, backed, scale
        cdef Lanes total
        memset(draws, 0, width * sizeof(Lanes))
        for place in range(listed.length):
            self.floors[place] = self.text.floors[listed.topics[place].topic]
        while start < end:
            mix = &self.mixes[(start - first) // STEP, 0]
            for lane in range(width):
                (<Lanes*> &self.others[0])[lane] = trusted(draws[lane])
            (<Lanes*> mix)[width - 1] = spread(0)
            predict_topics(listed, &self.others[0], mix)
            total, backed = spread(0), 0
            for lane in range(width):
                total += (<Lanes*> mix)[lane] * floors[lane]
                (<Lanes*> served)[lane] = spread(0)
            floor = sum_lanes(total)
            for token in range(start, min(start + STEP, end)):
                gram = self.text.grams[token, 0]
                if self.descends:
                    dishes = listed_dishes(&self.descent, listed, token - first, &self.dish_places[0], &self.dish_weights[0])
                else:
                    dish = self.text.menus[gram]
                    topics, own = &self.text.dish_topics[dish], &self.text.weights[<int> OWN, dish]
                    dishes = self.text.menus[gram + 1] - dish
                scale = floor * self.text.shared[gram, 0]
                scale += weigh_dishes(topics, own, dishes, mix)
                scale = self.scales[token - first] = 1 / scale
                backed += self.text.shared[gram, 0] * scale
                for dish in range(dishes):
                    served[topics[dish]] += own[dish] * scale
            for lane in range(width):
                draws[lane] += (<Lanes*> mix)[lane] * ((<Lanes*> served)[lane] + floors[lane] * spread(backed))
            start += STEP

    cdef void narrow(self, int tokens) noexcept nogil:
        """Keeps the columns of the topics that are worth a second pass, and a spare one for the rest."""
        cdef int step
        shorten(&self.prior.listed, &self.draws[0], LEAST_DRAWS + LEAST_SHARE * tokens, &self.kept[0])
        self.text.trellis.width = self.text.trellis.mix_step = lanes_for(self.prior.listed.length + 1)
        self.keep_listed(&self.draws[0])
        self.keep_listed(&self.floors[0])
        for step in range((tokens + STEP - 1) // STEP):
            self.keep_listed(&self.mixes[step, 0])

    cdef inline void keep_listed(self, float* row) noexcept nogil:
        cdef int place
        cdef const Shortlist* listed = &self.prior.listed
        for place in range(listed.length):
            row[place] = row[self.kept[place]]
        for place in range(listed.length, 4 * self.text.trellis.width):
            row[place] = 0

    cdef void read_runs(self, Py_ssize_t first, Py_ssize_t end, int32_t* topics, uint8_t* links, Random* random) noexcept nogil:
        """The second pass sums over each run's topics and phrases, by the mixes of the other words."""
        cdef Trellis* trellis = &self.text.trellis
        cdef Py_ssize_t token = first
        cdef int place
        memset(&self.sums[0], 0, trellis.width * sizeof(Lanes))
        while token < end:
            self.text.fill_run(token, end, &self.floors[0], &self.prior.listed)
            for place in range(trellis.length):
                self.mix_without(token - first + place, place)
            if self.text.untied:
                go_forward_untied(trellis)
                go_back_untied(trellis, <Lanes*> &self.sums[0])
            else:
                go_forward(trellis)
                go_back(trellis, <Lanes*> &self.sums[0])
            if topics != NULL:
                if self.text.untied:
                    decode_untied(trellis, random, topics + token, links + token)
                else:
                    if random == NULL:
                        find_best(trellis)
                    trace_back(trellis, random, topics + token, links + token)
                for place in range(trellis.length):
                    topics[token + place] = self.prior.listed.topics[topics[token + place]].topic
            token += trellis.length

    cdef inline void mix_without(self, int token, int place) noexcept nogil:
        """Works out the mix for a token of the window, which has that place in its run."""
        cdef Trellis* trellis = &self.text.trellis
        cdef const Lanes* word = trellis.rows + place * token_size(trellis)
        cdef const Lanes* earlier = <const Lanes*> &self.mixes[token // STEP, 0]
        cdef Lanes* mix = trellis.mixes + place * trellis.width
        cdef Lanes others, scale = spread(self.scales[token])
        cdef int lane
        for lane in range(trellis.width):
            others = at_least_zero((<Lanes*> &self.draws[0])[lane] - earlier[lane] * word[lane] * scale)
            (<Lanes*> &self.others[0])[lane] = trusted(others)
        mix[trellis.width - 1] = spread(0)
        predict_topics(&self.prior.listed, &self.others[0], <float*> mix)
