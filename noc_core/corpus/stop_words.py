"""Stop lists, and a hint when the chosen one does not suit the corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

import regex
import stopwordsiso

from noc_core.corpus.languages import LANGUAGE_NAMES, NO_LANGUAGE, language_code
from noc_core.corpus.lines import read_lines
from noc_core.corpus.tokeniser import normalise
from noc_core.errors import InputError
from noc_core.storage import files

OwnStopWords = str | os.PathLike[str] | Iterable[str]  # a file, or the words

# On scikit-learn's list, but the subject of many a topic or phrase.
_ENGLISH_CONTENT_WORDS = """
    amount back bill bottom call cry detail empty fill fire front full interest mill mine move name part
    serious side sincere system thick thin top
"""
# Missing from it: forms of its verbs, contractions and their endings, abbreviations, and filler.
_ENGLISH_FUNCTION_WORDS = """
    did does doing having goes going gone went gets getting got gives given gave makes making takes taking
    took ought shall theirs
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't let's mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't
    didnt doesnt dont im isnt ive thats wasnt
    d ll m s ve
    e.g i.e a.m p.m et al vs
    actually just quite really
"""

_SAMPLE_CHARACTERS = 2_000  # of each text
_FEWEST_WORDS = 30
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Longer than nearly all words of these scripts; Thai and its neighbours spell with more characters.
_UNSEGMENTED = regex.compile(rf"[\p{{Han}}\p{{Hiragana}}]{{6}}|[{_UNSPACED_SCRIPTS}]{{16}}")


def load_stop_words(language: str, own: OwnStopWords | None) -> list[str]:
    """The user's own words, or those of their file, or else the language's; normalised and sorted."""
    code = language_code(language)
    if isinstance(own, str | os.PathLike):
        own = _read_words(os.fspath(own))
    return sorted(_normalised(_listed(code) if own is None else own))


def language_hint(sample_texts: Sequence[str], language: str) -> str | None:
    """One line of advice if the sample is plainly unsegmented or in another language."""
    code = language_code(language)
    words = Counter(
        word for text in sample_texts for word in _WORD.findall(normalise(text[:_SAMPLE_CHARACTERS]))
    )
    letters = sum(len(word) * count for word, count in words.items())
    unsegmented = sum(len(word) * count for word, count in words.items() if _UNSEGMENTED.search(word))
    if unsegmented > 0.3 * letters:
        return (
            "The text looks like Chinese, Japanese or Thai without spaces, so whole clauses count as words. "
            "Put spaces between the words first, with a segmenter such as jieba, fugashi or PyThaiNLP."
        )
    if code == NO_LANGUAGE or words.total() < _FEWEST_WORDS:
        return None

    # Lone Latin letters are on many lists and say nothing about the language.
    telling = {word for word in words if len(word) > 1 or not word.isascii()}
    found = {other: telling & _normalised(_listed(other)) for other in LANGUAGE_NAMES}
    share = {other: sum(words[word] for word in found[other]) / words.total() for other in found}
    best = max(share, key=share.__getitem__)
    if share[best] < max(0.15, 2 * share[code]) or len(found[best]) < 5:
        return None
    return (
        f"The text looks like {LANGUAGE_NAMES[best]}, but the stop words are {LANGUAGE_NAMES[code]}. "
        f"Try --language {best}."
    )


def _listed(code: str) -> Iterable[str]:
    if code == NO_LANGUAGE:
        return ()
    if code != "en":
        return stopwordsiso.stopwords(code)
    # stopwordsiso's English list takes in "computer", "research" and "information".
    # Imported here because it takes a second, and map tasks never need it.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return (ENGLISH_STOP_WORDS - set(_ENGLISH_CONTENT_WORDS.split())) | set(_ENGLISH_FUNCTION_WORDS.split())


def _read_words(path: str) -> list[str]:
    try:
        lines = list(read_lines(files.absolute(path), "utf-8"))
    except InputError as error:
        # --encoding is for the corpus, and would not help here.
        cause = str(error).partition(", or name its encoding")[0].removesuffix(".")
        raise InputError(f"--stop-words {cause}.") from None
    return [
        word.strip("\"'")
        for line in lines
        if not line.lstrip().startswith("#")
        for word in regex.split(r"[\s,;]+", line.partition(" #")[0])
    ]


def _normalised(words: Iterable[str]) -> set[str]:
    # The tokeniser never leaves a final full stop on a word, and an entry with a space could never match.
    entries = (normalise(word).strip().rstrip(".") for word in words)
    return {entry for entry in entries if len(entry.split()) == 1}
