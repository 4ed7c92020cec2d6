"""N-gram counts straight from the assignments. Imports no product code."""

from collections import Counter


def recount(topics, words, links, order):
    """(topic, *words) -> occurrences."""
    counts, phrase = Counter(), ()
    for topic, word, link in zip(topics, words, links, strict=True):
        phrase = (*phrase, word)[-order:] if link else (word,)
        counts.update((topic, *phrase[start:]) for start in range(len(phrase)))
        if len(phrase) > 1:  # the word before may have another topic, and is then only a context in this one
            counts[topic, phrase[-2]] += 0
    return counts
