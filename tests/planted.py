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
