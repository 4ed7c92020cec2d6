"""Fits documents to a model that stays as it is, in two passes (docs/models.md, "Inference")."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

import numpy as np

from cython_ext.lanes cimport Lanes, at_least_zero, lanes_for, spread, sum_lanes, weigh_dishes
from cython_ext.rng cimport Random
from cython_ext.runs cimport MAX_RUN, Trellis, find_best, go_back, go_forward, token_size, trace_back
from cython_ext.shortlist cimport Listed, Shortlist, predict_topics, settle, shorten
from cython_ext.untied_runs cimport decode_untied, go_back_untied, go_forward_untied

cdef enum:
    OWN, BACKOFF, CARRY  # the columns of `weights`
    WINDOW = 256  # tokens that share a shortlist, with the rest of their last run
    STEP = 4  # tokens that share a mix in the first pass

# A topic is listed if it has the first number of draws, and the second for each token.
cdef float LEAST_DRAWS = 0.01, LEAST_SHARE = 0.002
cdef float DOUBT = 0.3


cdef inline Lanes trusted(Lanes draws) noexcept nogil:
    """A fraction of a draw is only a chance that the topic is in use, so it attracts less than its size."""
    return draws * draws / (draws + spread(DOUBT))


@cython.final
cdef class TopicPrior:
    cdef Shortlist listed
    cdef Listed[::1] whole, topics
    cdef float[:, ::1] scratch
    cdef int32_t[::1] places

    def __init__(self, parents, priors):
        cdef int topics = len(parents)
        below_root = np.asarray(parents[1:], np.int64)
        if priors.shape != (topics, 4) or not topics:
            raise ValueError("expected four priors for each topic")
        if (np.diff(below_root, prepend=0) < 0).any() or (below_root > np.arange(topics - 1)).any():
            raise ValueError("topics must come breadth first")
        whole = np.zeros(topics, "i4,i4,f4,f4,f4,f4")
        for name, column in zip(whole.dtype.names, [np.arange(topics), np.append(0, below_root), *priors.T]):
            whole[name] = column
        self.whole, self.topics, self.scratch = whole, whole.copy(), np.zeros((2, topics), np.float32)
        self.places = np.arange(topics, dtype=np.int32)
        self.listed = Shortlist(0, 0, &self.topics[0], &self.places[0], &self.scratch[0, 0], &self.scratch[1, 0])

    cdef void list_all(self) noexcept nogil:
        cdef int topics = self.whole.shape[0]
        memcpy(self.listed.topics, &self.whole[0], topics * sizeof(Listed))
        self.listed.length, self.listed.inner = topics, self.whole[topics - 1].parent + 1

    def mixes(self, const float[:, ::1] draws):
        if draws.shape[1] != self.whole.shape[0]:
            raise ValueError("expected draws for each topic")
        mixes = np.empty_like(draws)
        cdef float[:, ::1] out = mixes
        cdef Py_ssize_t document
        with nogil:
            self.list_all()
            for document in range(draws.shape[0]):
                predict_topics(&self.listed, &draws[document, 0], &out[document, 0])
        return mixes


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
    cdef const int32_t[::1] every_place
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
        self.every_place = np.arange(topics, dtype=np.int32)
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
                self.fill_run(token, end, &self.floors[0], &self.every_place[0])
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

    cdef void fill_run(self, Py_ssize_t first, Py_ssize_t end, const float* floors, const int32_t* places) noexcept nogil:
        """`floors` is a row, and `places` gives each topic's column."""
        cdef int length = 0
        while not length or self.goes_on(first + length, end):
            self.fill_token(first + length, length, <const Lanes*> floors, places)
            length += 1
        self.trellis.length = length

    cdef inline void fill_token(self, Py_ssize_t token, int place, const Lanes* floors, const int32_t* places) noexcept nogil:
        cdef int width = self.trellis.width, order = self.trellis.order, longest = min(place, order - 1)
        cdef int lane, context, gram = self.grams[token, 0]
        cdef Lanes* rows = self.trellis.rows + place * token_size(&self.trellis)
        cdef Lanes* own = self.trellis.backward  # which is free until the run is filled
        cdef Lanes* row
        cdef Lanes base = spread(self.shared[gram, 0])
        self.scatter(gram, OWN, 0, places, rows)
        for lane in range(width):
            rows[lane] += floors[lane] * base
        for context in range(1, longest + 1):
            row = rows + context * width
            if self.shared_bigrams:
                for lane in range(width):
                    row[lane] = spread(self.shared[self.grams[token, 1], 0])
                continue
            self.scatter(self.grams[token - 1, context - 1], BACKOFF, 1, places, row)
            self.scatter(self.grams[token, context], OWN, 0, places, own)
            base = spread(self.shared[self.grams[token, 1], 0] if self.bigrams_apart else 0)
            for lane in range(width):
                row[lane] = own[lane] + row[lane] * (base if self.bigrams_apart else row[lane - width])
        if not (place and self.trellis.switched):
            return
        row, gram = rows + order * width, self.grams[token - 1, 0]
        self.scatter(gram if self.switch_by_topic else -1, CARRY, self.shared[gram, 1], places, row)
        for lane in range(width):
            for context in range(1, 1 if self.untied else longest + 1):
                rows[context * width + lane] *= row[lane]
            row[lane] = spread(1) - row[lane]

    cdef inline void scatter(self, int gram, int column, float otherwise, const int32_t* places, Lanes* row) noexcept nogil:
        """Fills a row with the weights of an n-gram's dishes."""
        cdef Py_ssize_t lane, dish
        for lane in range(self.trellis.width):
            row[lane] = spread(otherwise)
        if gram < 0:
            return
        cdef const uint16_t* topics = &self.dish_topics[0]
        cdef const float* weights = &self.weights[column, 0]
        for dish in range(self.menus[gram], self.menus[gram + 1]):
            (<float*> row)[places[topics[dish]]] = weights[dish]


@cython.final
cdef class Fitter:
    cdef Text text
    cdef TopicPrior prior
    cdef Random random
    # Rows, over all topics in the first pass and over the listed ones in the second.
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
        self.draws, self.sums, self.floors, self.others = np.zeros((4, len(text.floors)), np.float32)

    def fit(self, const int64_t[::1] starts, const int64_t[::1] ends, bint decode=False, seed=None):
        cdef Py_ssize_t document, first, end, tokens = self.text.grams.shape[0]
        if starts.shape[0] != ends.shape[0] or (np.diff([starts, ends], axis=0, prepend=0, append=tokens) < 0).any():
            raise ValueError("expected a start and an end for each document, within the text")
        found = np.zeros((starts.shape[0], self.text.topics), np.float32), np.zeros(tokens, np.int32), np.zeros(tokens, np.uint8)
        cdef float[:, ::1] draws = found[0]
        cdef int32_t[::1] topics = found[1]
        cdef uint8_t[::1] links = found[2]
        cdef Shortlist* listed = &self.prior.listed
        cdef Random* random = NULL if seed is None else &self.random
        cdef int place
        self.random.state = seed or 0
        with nogil:
            for document in range(starts.shape[0]):
                end = starts[document]
                while end < ends[document]:
                    first, end = end, min(end + WINDOW, ends[document])
                    while self.text.goes_on(end, ends[document]):
                        end += 1
                    self.prior.list_all()
                    if first > starts[document]:
                        settle(listed, &draws[document, 0])
                    self.read_words(first, end)
                    self.narrow(end - first)
                    self.read_runs(first, end, &topics[0] if decode else NULL, &links[0], random)
                    for place in range(listed.length):
                        draws[document, listed.topics[place].topic] += self.sums[place]
        return found

    cdef void read_words(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        """The first pass shares each word out among all topics, by the mix of the words before."""
        cdef int lane, gram, width = self.draws.shape[0] // 4
        cdef Py_ssize_t token, dish, start = first
        cdef const uint16_t* topics = &self.text.dish_topics[0]
        cdef const float* own = &self.text.weights[<int> OWN, 0]
        cdef const Lanes* floors = <const Lanes*> &self.text.floors[0]
        cdef Lanes* draws = <Lanes*> &self.draws[0]
        cdef float* served = &self.sums[0]
        cdef float* mix
        cdef float floor, backed, scale
        cdef Lanes total
        memset(draws, 0, width * sizeof(Lanes))
        while start < end:
            mix = &self.mixes[(start - first) // STEP, 0]
            for lane in range(width):
                (<Lanes*> &self.others[0])[lane] = trusted(draws[lane])
            (<Lanes*> mix)[width - 1] = spread(0)
            predict_topics(&self.prior.listed, &self.others[0], mix)
            total, backed = spread(0), 0
            for lane in range(width):
                total += (<Lanes*> mix)[lane] * floors[lane]
                (<Lanes*> served)[lane] = spread(0)
            floor = sum_lanes(total)
            for token in range(start, min(start + STEP, end)):
                gram = self.text.grams[token, 0]
                dish = self.text.menus[gram]
                scale = floor * self.text.shared[gram, 0]
                scale += weigh_dishes(topics + dish, own + dish, self.text.menus[gram + 1] - dish, mix)
                scale = self.scales[token - first] = 1 / scale
                backed += self.text.shared[gram, 0] * scale
                for dish in range(self.text.menus[gram], self.text.menus[gram + 1]):
                    served[topics[dish]] += own[dish] * scale
            for lane in range(width):
                draws[lane] += (<Lanes*> mix)[lane] * ((<Lanes*> served)[lane] + floors[lane] * spread(backed))
            start += STEP

    cdef void narrow(self, int tokens) noexcept nogil:
        """Keeps the columns of the topics that are worth a second pass, and a spare one for the rest."""
        cdef int step
        shorten(&self.prior.listed, &self.draws[0], LEAST_DRAWS + LEAST_SHARE * tokens)
        self.text.trellis.width = self.text.trellis.mix_step = lanes_for(self.prior.listed.length + 1)
        self.keep_listed(&self.draws[0], &self.draws[0])
        self.keep_listed(&self.text.floors[0], &self.floors[0])
        for step in range((tokens + STEP - 1) // STEP):
            self.keep_listed(&self.mixes[step, 0], &self.mixes[step, 0])

    cdef inline void keep_listed(self, const float* row, float* out) noexcept nogil:
        cdef int place
        cdef const Shortlist* listed = &self.prior.listed
        for place in range(listed.length):
            out[place] = row[listed.topics[place].topic]
        for place in range(listed.length, 4 * self.text.trellis.width):
            out[place] = 0

    cdef void read_runs(self, Py_ssize_t first, Py_ssize_t end, int32_t* topics, uint8_t* links, Random* random) noexcept nogil:
        """The second pass sums over each run's topics and phrases, by the mixes of the other words."""
        cdef Trellis* trellis = &self.text.trellis
        cdef Py_ssize_t token = first
        cdef int place
        memset(&self.sums[0], 0, trellis.width * sizeof(Lanes))
        while token < end:
            self.text.fill_run(token, end, &self.floors[0], self.prior.listed.places)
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
