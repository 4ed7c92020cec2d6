"""The passes of docs/models.md, "Inference", by sums over every assignment. Imports no product code."""

from math import inf, log

from reference.predictive import run_probabilities, word_probability

WINDOW, STEP, DOUBT = 256, 4, 0.3
LEAST_DRAWS, LEAST_SHARE = 0.01, 0.002


def mix_after(story, draws):
    """The chance of each topic after that many draws of each, which need not be whole."""

    def under(node):
        return sum(size for topic, size in enumerate(draws) if node in story.path(topic))

    def chance(topic):
        path, probability = story.path(topic), 1.0
        for level, node in enumerate(path):
            if node in story.parents:
                (stop, go_on), beta = story.stop_priors[level], story.choice_concentrations[level]
                passed = under(node) - draws[node]
                going_on = (passed + go_on) / (under(node) + stop + go_on)
                if node == topic:
                    return probability * (draws[node] + stop) / (under(node) + stop + go_on)
                child = path[level + 1]
                probability *= going_on * (under(child) + beta * story.weights[child]) / (passed + beta)
        return probability

    return [chance(topic) for topic in range(len(draws))]


def windows(runs):
    window = []
    for run in runs:
        window.append(run)
        if sum(map(len, window)) >= WINDOW:
            yield window
            window = []
    if window:
        yield window


def descend(story, dishes, words, used, most_listed, most_opened):
    """The topics that a window of those words is fitted to."""
    topics = range(len(story.parents))
    chances = mix_after(story, [0 for _ in topics])

    def own(topic, word):
        size = sum(seated[0] for dish, seated in dishes.items() if dish[:-1] == (topic,))
        customers, tables = dishes.get((topic, word), (0, 0))
        return (customers - story.discounts[0] * tables) / (size + story.concentrations[0])

    def below(node):
        return [topic for topic in topics if node in story.path(topic)]

    def prior(node):
        return sum(chances[topic] for topic in below(node))

    def rate(node, word):
        return sum(chances[topic] * own(topic, word) for topic in below(node)) / prior(node)

    def score(node):
        gains = (log(1 + rate(node, word) / rate(0, word)) for word in words)
        return inf if node in used else log(prior(node)) + sum(gains)

    listed, opened, waiting = set(), set(), {0}
    while waiting and len(listed - used) < most_listed:
        best = max(waiting, key=score)
        waiting.remove(best)
        listed.add(best)
        if best in story.parents and len(opened - used) < most_opened:
            opened.add(best)
            waiting |= {topic for topic in topics if story.parents[topic] == best}
    return listed


def fit(story, dishes, switches, buddies, runs, budget=None, given=None):
    """The document's expected draws, and for each run the probability of each of its states."""
    topics = range(len(story.parents))
    draws, posteriors = [(given or {}).get(topic, 0.0) for topic in topics], []
    used = {node for topic in given or {} for node in story.path(topic)}

    def mix(settled, shares, kept):
        sums = [sum(share[topic] for share in shares) * (topic in kept) for topic in topics]
        weights = mix_after(
            story, [old + new**2 / (new + DOUBT) for old, new in zip(settled, sums, strict=True)]
        )
        return [weights[topic] * (topic in kept) for topic in topics]

    for window in windows(runs):
        settled, shares = draws.copy(), []
        words = [word for run in window for word in run]
        listed = descend(story, dishes, words, used, *budget) if budget else topics
        for token, word in enumerate(words):
            prior = mix(settled, shares[: token - token % STEP], listed)
            joint = [prior[topic] * word_probability(story, dishes, topic, (), word) for topic in topics]
            shares.append([each / sum(joint) for each in joint])
        sums = [sum(column) for column in zip(*shares, strict=True)]
        least = min(LEAST_DRAWS + LEAST_SHARE * len(shares), max(sums))
        kept = {node for topic in topics if sums[topic] >= least for node in story.path(topic)}
        used |= kept
        mixes = (mix(settled, shares[:token] + shares[token + 1 :], kept) for token in range(len(shares)))
        for run in window:
            states = run_probabilities(story, dishes, [next(mixes) for _ in run], switches, buddies, run)
            total = sum(states.values())
            posteriors.append({state: weight / total for state, weight in states.items()})
            for state, chance in posteriors[-1].items():
                for topic, link in state:
                    draws[topic] += chance * story.draws_topic(link)
    return draws, posteriors
