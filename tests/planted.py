"""Corpora drawn from a known tree of topics. Imports no product code."""

import json

import numpy as np

WORDS_PER_TOPIC = 60


def planted_documents(branches, leaves, documents, seed=0, length=60):
    """Word `b2l1w7` belongs to leaf 1 of branch 2, and each leaf has a two-word and a three-word phrase."""
    random = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, WORDS_PER_TOPIC + 1) ** 0.8
    zipf /= zipf.sum()
    for _ in range(documents):
        branch, leaf = random.integers(branches), random.integers(max(leaves, 1))
        path = ["root", f"b{branch}", f"b{branch}l{leaf}"][: 3 if leaves else 2]
        levels = random.choice(len(path), length, p=random.dirichlet([4, 5, 6][: len(path)]))
        runs = [[]]
        for level, word in zip(levels, random.choice(WORDS_PER_TOPIC, length, p=zipf), strict=True):
            if level == len(path) - 1 and random.random() < 0.1:
                runs[-1] += planted_phrases(path[-1])[random.integers(2)].split()
            else:
                runs[-1].append(f"{path[level]}w{word}")
            if random.random() < 0.6:
                runs.append([])
        yield {"label": f"b{branch}", "tokens": [run for run in runs if run]}


def planted_phrases(topic):
    return [f"{topic}w20 {topic}w21", f"{topic}w30 {topic}w31 {topic}w32"]


def source_of(topic):
    """The planted topic that most of a learnt topic's top words come from."""
    weights = {}
    for word in topic["words"]:
        source = word["text"].partition("w")[0]
        weights[source] = weights.get(source, 0) + word["weight"]
    return max(weights, key=weights.get, default=None)


def noise_documents(words, documents, seed, length=20):
    random = np.random.default_rng(seed)
    for _ in range(documents):
        yield {
            "tokens": [
                [f"w{word}" for word in random.integers(words, size=size)]
                for size in random.integers(1, 4, length)
            ]
        }


def write_documents(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


def theme_words(theme, count=12):
    """Word `t3w7` belongs to theme 3. They pass the tokeniser as they are."""
    return [f"t{theme}w{word}" for word in range(count)]


def themed_documents(sizes, length, seed, common=0, separator=" "):
    """Themes with no word in common, apart from that many of 200 common words in each document."""
    random = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, 201)
    for theme, size in enumerate(sizes):
        for _ in range(size):
            shared = [f"rootw{word}" for word in random.choice(200, common, p=zipf / zipf.sum())]
            words = random.permutation([*random.choice(theme_words(theme), length - common), *shared])
            yield {"label": f"t{theme}", "text": separator.join(words)}


def tangled_documents(documents, seed, length=60):
    """Three branches of three leaves, and a loner, `b3`. Sizes differ eightfold, every topic also uses words
    of others, and one document in five is on two leaves."""
    random = np.random.default_rng(seed)
    leaves = [f"b{branch}l{leaf}" for branch in range(3) for leaf in range(3)] + ["b3"]
    topics = ["root", "b0", "b1", "b2", *leaves]
    words = np.array([f"{topic}w{word}" for topic in topics for word in range(WORDS_PER_TOPIC)])
    zipf = 1 / np.arange(1, WORDS_PER_TOPIC + 1) ** 0.8
    own = np.kron(np.eye(len(topics)), zipf / zipf.sum())
    rates = dict(
        zip(topics, 0.85 * own + 0.15 * random.dirichlet(np.full(len(words), 0.3), len(topics)), strict=True)
    )
    shares = random.permutation(np.geomspace(1, 8, len(leaves)))
    for _ in range(documents):
        chosen = random.choice(leaves, 1 + (random.random() < 0.2), replace=False, p=shares / shares.sum())
        mix = np.mean([rates["root"] + rates[leaf[:2]] + 2 * rates[leaf] for leaf in chosen], axis=0) / 4
        label = "+".join(chosen)
        yield {"label": label, "tokens": random.choice(words, (length, 1), p=mix).tolist()}


def nested_documents(widths, each, seed=0, words=8):
    """Each topic has its level's width of children, and 12 words. `t270w3` belongs to child 0 of `t27`."""
    random = np.random.default_rng(seed)
    leaves = ["t" + "".join(map(str, path)) for path in np.ndindex(*widths)]
    for leaf in random.permutation(leaves * each).tolist():
        path = [leaf[: level + 1] for level in range(len(leaf))]
        tokens = [[f"{topic}w{word}"] for topic in path for word in random.integers(12, size=words)]
        yield {"label": leaf, "tokens": tokens}
