"""Advises the user when the chosen language does not suit the corpus."""

from collections import Counter
from collections.abc import Sequence

import regex

from noc_core.text import segmenter
from noc_core.text.languages import LANGUAGE_NAMES
from noc_core.text.stop_words import function_words
from noc_core.text.text_rules import TextRules

LEAKED_SHARE = 0.03  # of the words, that are some language's function words
FEWEST_LEAKED = 5  # different ones

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Longer than nearly all words of these scripts; Thai and its neighbours spell with more characters.
_UNSEGMENTED = regex.compile(rf"[\p{{Han}}\p{{Hiragana}}]{{6}}|{segmenter.UNSPACED.pattern}{{16}}")


def segmenting_hint(texts: Sequence[str], rules: TextRules) -> str | None:
    words = [word for text in texts for word in _WORD.findall(text)]
    unsegmented = sum(len(word) for word in words if _UNSEGMENTED.search(word))
    if rules.cuts_unspaced or unsegmented <= 0.1 * sum(map(len, words)):
        return None
    return (
        "The text looks like Chinese, Japanese or Thai without spaces, so whole clauses count as words. "
        "Add zh, ja or th to --language."
    )


def language_hint(words: Counter[str], connectors: Counter[str], rules: TextRules) -> str | None:
    """Gives advice if function words have got into the vocabulary."""
    if not rules.stop_words:  # the user wants them
        return None
    leaks = {code: words.keys() & function_words(code) for code in LANGUAGE_NAMES}
    leaked = {code: sum(words[word] for word in leaks[code]) for code in leaks}
    best = max(leaked, key=lambda code: (leaked[code], code in rules.languages))
    if leaked[best] < LEAKED_SHARE * words.total() or len(leaks[best]) < FEWEST_LEAKED:
        return None
    examples = ", ".join(sorted(leaks[best], key=lambda word: (-words[word], word))[:3])
    found = f"{LANGUAGE_NAMES[best]} function words ({examples}) will fill the topics."
    built_in = {word for code in rules.languages for word in function_words(code)}
    if not built_in.issubset(rules.stop_words):
        return f"{found} --stop-words replaces the built-in list; to add to it, use --extra-stop-words."
    # A language stays if it has caught a fair number of words that the other would not.
    caught = connectors.keys() - function_words(best)
    kept = [
        code
        for code in rules.languages
        if sum(connectors[word] for word in caught.intersection(function_words(code))) > leaked[best] / 10
    ]
    return f"{found} Try --language {','.join([*kept, best])}."
