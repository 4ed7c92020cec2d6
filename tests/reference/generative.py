"""Draws hyperparameters from their priors, and a corpus from them. Plain, and imports no product code."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

LEAST_POSITIVE = 0.001
DISCOUNT_RANGE = 0.01, 0.99


@dataclass
class Exponential:
    mean: float

    def draw(self, random):
        return LEAST_POSITIVE + random.expovariate(1 / self.mean)

    def rank(self, value):
        return 1 - math.exp((LEAST_POSITIVE - value) / self.mean)


@dataclass
class Uniform:
    low: float
    high: float

    def draw(self, random):
        return random.uniform(self.low, self.high)

    def rank(self, value):
        return (value - self.low) / (self.high - self.low)


class Sticks:
    """A topic's endless children, with weights from a Dirichlet process. They are made when first drawn."""

    def __init__(self, concentration, random):
        self.concentration, self.random, self.weights, self.rest = concentration, random, [], 1.0

    def draw(self):
        [child] = self.random.choices(range(len(self.weights) + 1), [*self.weights, self.rest])
        if child == len(self.weights):  # in order of appearance, the weights follow the stick-breaking law
            left = self.random.random() ** (1 / self.concentration)
            self.weights.append(self.rest * (1 - left))
            self.rest *= left
        return child


class Author:
    """Writes under a story's hyperparameters, and grows its own tree. A topic is its path from the root."""

    def __init__(self, story, tree_concentration, depth, random):
        self.story, self.depth, self.random = story, depth, random
        self.children = defaultdict(lambda: Sticks(tree_concentration, random))
        self.tables = defaultdict(list)  # (topic, context) -> [word, customers]
        self.switches, self.buddies = Counter(), Counter()

    def pick(self, weights):
        return self.random.choices(range(len(weights)), weights)[0]

    def topic(self, earlier):
        """`earlier` has the document's draws so far."""
        path = ()
        for level in range(self.depth - 1):
            chosen = [other[level] for other in earlier if other[:level] == path and other != path]
            stop, go_on = self.story.stop_priors[level]
            if not self.pick([earlier.count(path) + stop, len(chosen) + go_on]):
                break
            afresh = self.pick([len(chosen), self.story.choice_concentrations[level]])
            path = (*path, self.children[path].draw() if afresh else self.random.choice(chosen))
        earlier.append(path)
        return path

    def word(self, topic, context):
        discount, concentration = self.story.discounts[len(context)], self.story.concentrations[len(context)]
        tables = self.tables[topic, context]
        table = self.pick([*(size - discount for _, size in tables), concentration + discount * len(tables)])
        if table == len(tables):
            tables.append([self.word(topic, context[1:]) if context else self.pick(self.story.base), 0])
        tables[table][1] += 1
        return tables[table][0]

    def from_urn(self, counts, urn, priors):
        outcome = self.pick([counts[urn, outcome] + prior for outcome, prior in enumerate(priors)])
        counts[urn, outcome] += 1
        return outcome

    def run(self, length, earlier):
        """Yields each token's word, topic and link."""
        story, topic, phrase = self.story, None, ()
        for place in range(length):
            before = topic
            if story.switch_prior:
                link = place and self.from_urn(
                    self.switches, story.switch(phrase[-1], topic), story.switch_prior
                )
                topic = topic if link else self.topic(earlier)
            else:
                topic = self.topic(earlier)
                link = topic == before
            phrase = phrase if link else ()
            if story.shared_bigrams and link:
                spread = [story.concentrations[1] / len(story.base)] * len(story.base)
                word = self.from_urn(self.buddies, phrase[-1], spread)
            else:
                word = self.word(topic, phrase[max(0, len(phrase) + 1 - len(story.discounts)) :])
            phrase = (*phrase, word)
            yield word, topic, int(link)


def write_corpus(story, tree_concentration, depth, shape, random):
    """The story with the tree that was used, and [document][run][token](word, topic, link)."""
    author, (documents, runs, length) = Author(story, tree_concentration, depth, random), shape
    corpus = []
    for _ in range(documents):
        earlier = []
        corpus.append([list(author.run(length, earlier)) for _ in range(runs)])
    weights = {
        (*path, child): weight
        for path, sticks in author.children.items()
        for child, weight in enumerate(sticks.weights)
    }
    paths = [(), *sorted(weights, key=lambda path: (len(path), path))]
    story = replace(
        story,
        parents=[-1, *(paths.index(path[:-1]) for path in paths[1:])],
        weights=[1, *(weights[path] for path in paths[1:])],
    )
    return story, [
        [[(word, paths.index(path), link) for word, path, link in run] for run in document]
        for document in corpus
    ]
