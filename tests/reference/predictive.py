"""Held-out probabilities from given counts, by summing over every assignment. Imports no product code."""

from reference.joint import buddy_probability, contexts, run_states


def word_probability(story, dishes, topic, context, word):
    """`dishes` maps (topic, *context, word) to (customers, tables)."""
    discount, concentration = story.discounts[len(context)], story.concentrations[len(context)]
    below = word_probability(story, dishes, topic, context[1:], word) if context else story.base[word]
    here = [counts for key, counts in dishes.items() if key[:-1] == (topic, *context)]
    customers, tables = dishes.get((topic, *context, word), (0, 0))
    backoff = concentration + discount * sum(tables for _, tables in here)
    return (customers - discount * tables + backoff * below) / (concentration + sum(size for size, _ in here))


def run_probabilities(story, dishes, mixes, switches, buddies, run):
    """Of the run jointly with each of its states. Each word has a mix."""
    states = {}
    for state in run_states(story, len(run)):
        probability = 1.0
        for place, context in enumerate(contexts(story, run, state)):
            (topic, link), mix = state[place], mixes[place]
            if story.switch_prior and place:
                switch = story.switch(run[place - 1], state[place - 1][0])
                odds = [switches[switch, side] + story.switch_prior[side] for side in (0, 1)]
                chance = odds[1] / sum(odds)
                probability *= chance if link else 1 - chance
            if story.draws_topic(link):
                probability *= mix[topic]
            if link and (bigram := story.bigram(topic, run[place - 1], run[place])):
                probability *= buddy_probability(story, buddies, *bigram)
            else:
                probability *= word_probability(story, dishes, topic, context, run[place])
        states[state] = probability
    return states
