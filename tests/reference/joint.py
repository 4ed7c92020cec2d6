"""The model's joint probability, written from its generative story. Slow, plain, and imports no product code.

A document is a list of runs of word ids. A state gives each token, in corpus order, a (topic, link).
"""

from collections import Counter
from dataclasses import dataclass
from itertools import product


@dataclass
class Story:
    parents: list
    weights: list  # pi
    stop_priors: list  # by level
    choice_concentrations: list  # by level
    discounts: list  # by context length
    concentrations: list
    base: list
    switch_prior: tuple | None = None  # (end, go on)
    switch_by_topic: bool = False
    shared_bigrams: bool = False  # with concentrations[1] spread evenly over the words as their prior
    topic_bigrams: bool = False  # the same, but each topic has its own
    untied: bool = False  # a linked word draws its own topic; without a switch, all are linked
    # Each run is a segment: (each segment topic's Dirichlet prior, their shares, the chance of keeping).
    segments: tuple | None = None
    given_draws: list | None = None  # [document]: the topics of its draws that belong to no word
    model: str = "noc"  # the product's name for such a story

    def switch(self, word, topic):
        return word, topic if self.switch_by_topic else None

    def bigram(self, topic, before, word):
        """Its key among the buddies, or None if a linked word goes to its topic's restaurants."""
        if self.shared_bigrams or self.topic_bigrams:
            return (topic, before) if self.topic_bigrams else before, word
        return None

    def draws_topic(self, link):
        return self.untied or not (link and self.switch_prior)

    def path(self, topic):
        return [*self.path(self.parents[topic]), topic] if topic else [0]


def topic_probability(story, earlier_draws, topic):
    earlier = [story.path(draw) for draw in earlier_draws]
    path, probability = story.path(topic), 1.0
    for level, node in enumerate(path):
        if node not in story.parents:
            break
        arrived = [other for other in earlier if node in other]
        went_on = [other for other in arrived if other[-1] != node]
        stop, go_on = story.stop_priors[level]
        going_on = (len(went_on) + go_on) / (len(arrived) + stop + go_on)
        if node == topic:
            return probability * (1 - going_on)
        child, beta = path[level + 1], story.choice_concentrations[level]
        chose_it = sum(child in other for other in went_on)
        probability *= going_on * (chose_it + beta * story.weights[child]) / (len(went_on) + beta)
    return probability


def ways_to_seat(story, tables, context, word):
    """Each way, with its probability. A table is (context, word, customers)."""
    discount, concentration = story.discounts[len(context)], story.concentrations[len(context)]
    here = [table for table in tables if table[0] == context]
    customers = sum(size for _, _, size in here)
    for index, (its_context, its_word, size) in enumerate(tables):
        if (its_context, its_word) == (context, word):
            joined = (*tables[:index], (context, word, size + 1), *tables[index + 1 :])
            yield joined, (size - discount) / (customers + concentration)
    opening = (concentration + discount * len(here)) / (customers + concentration)
    above = ways_to_seat(story, tables, context[1:], word) if context else [(tables, story.base[word])]
    for seated, probability in above:
        yield (*seated, (context, word, 1)), opening * probability


def seatings(story, customers):
    """Every seating of one topic's (context, word) customers, with its joint probability with the words."""
    found = {(): 1.0}
    for context, word in customers:
        following = Counter()
        for tables, so_far in found.items():
            for seated, probability in ways_to_seat(story, tables, context, word):
                following[tuple(sorted(seated))] += so_far * probability
        found = following
    return found


def run_states(story, length):
    topics = range(not story.stop_priors[0][0], len(story.parents))  # a flat model's root takes no tokens
    for drawn in product(topics, repeat=length):
        same = [place > 0 and drawn[place] == drawn[place - 1] for place in range(length)]
        choices = [(False, True) if story.switch_prior and linked else (linked,) for linked in same]
        if story.untied:
            choices = [(False,), *[(False, True) if story.switch_prior else (True,)] * (length - 1)]
        for links in product(*choices):
            yield tuple(zip(drawn, links, strict=True))


def contexts(story, run, state):
    context = ()
    for place, (_, link) in enumerate(state):
        context = (*context, run[place - 1]) if link else ()
        context = context[max(0, len(context) + 1 - len(story.discounts)) :]
        yield context


def buddy_probability(story, buddies, before, word):
    prior, words = story.concentrations[1], range(len(story.base))
    return (buddies[before, word] + prior / len(words)) / (
        sum(buddies[before, other] for other in words) + prior
    )


def segments_probability(story, segments):
    """Of one document's topics, which come in a list for each segment."""
    (priors, shares, keeping), total = story.segments, 0.0
    for chosen in product(range(len(shares)), repeat=len(segments)):
        probability = 1.0
        for place, (own, topics) in enumerate(zip(chosen, segments, strict=True)):
            probability *= (
                keeping * (own == chosen[place - 1]) + (1 - keeping) * shares[own] if place else shares[own]
            )
            for count, topic in enumerate(topics):
                probability *= (topics[:count].count(topic) + priors[own][topic]) / (count + sum(priors[own]))
        total += probability
    return total


def joint(story, documents, states):
    """`states` has one entry for each run of the corpus."""
    states, probability = iter(states), 1.0
    customers, switches, buddies = {}, Counter(), Counter()
    for number, document in enumerate(documents):
        draws, segments = list(story.given_draws[number] if story.given_draws else ()), []
        for run in document:
            state = next(states)
            segments.append([topic for topic, _ in state])
            for place, context in enumerate(contexts(story, run, state)):
                topic, link = state[place]
                if story.switch_prior and place:
                    switch = story.switch(run[place - 1], state[place - 1][0])
                    odds = [switches[switch, side] + story.switch_prior[side] for side in (0, 1)]
                    probability *= odds[link] / sum(odds)
                    switches[switch, link] += 1
                if story.draws_topic(link) and not story.segments:
                    probability *= topic_probability(story, draws, topic)
                    draws.append(topic)
                if link and (bigram := story.bigram(topic, *run[place - 1 : place + 1])):
                    probability *= buddy_probability(story, buddies, *bigram)
                    buddies[bigram] += 1
                else:
                    customers.setdefault(topic, []).append((context, run[place]))
        if story.segments:
            probability *= segments_probability(story, segments)
    for arrivals in customers.values():
        probability *= sum(seatings(story, arrivals).values())
    return probability


def posterior(story, documents):
    every = product(*(list(run_states(story, len(run))) for document in documents for run in document))
    weights = {sum(states, ()): joint(story, documents, states) for states in every}
    evidence = sum(weights.values())
    return {state: weight / evidence for state, weight in weights.items()}
