"""From the options about language to the rules for reading text."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import resources

import regex

from noc_core.corpus import segmenter
from noc_core.corpus.first_stop_lists import language_of
from noc_core.corpus.languages import language_codes
from noc_core.corpus.lines import read_lines
from noc_core.corpus.spelling import Speller, plain_letters
from noc_core.corpus.text_rules import TextRules
from noc_core.errors import InputError
from noc_core.storage import files

OwnStopWords = str | os.PathLike[str] | Iterable[str]  # a file, or the words


@dataclass(frozen=True)
class TextOptions:
    language: str = "en"
    stop_words: OwnStopWords | None = None
    extra_stop_words: OwnStopWords | None = None
    fold_words: bool = False

    def rules(self) -> TextRules:
        codes = language_codes(self.language)
        cuts_unspaced = bool(segmenter.LANGUAGES.intersection(codes)) and segmenter.is_installed()
        rules = TextRules(languages=codes, fold_words=self.fold_words, cuts_unspaced=cuts_unspaced)
        speller = Speller(rules)
        listed = [word for code in codes for word in function_words(code)]
        if self.stop_words is not None:
            listed = _own_words(self.stop_words, "--stop-words")
        if self.extra_stop_words is not None:
            listed += _own_words(self.extra_stop_words, "--extra-stop-words")
        negations = [word for code in codes for word in _lines(code)[0].split()]
        return replace(rules, stop_words=_entries(listed, speller), negations=_entries(negations, speller))


def same_choices(stored: TextRules, given: TextRules) -> bool:
    """Whether the same options could have given both. A run keeps the rules that it began with."""
    if stored.version == given.version:
        return stored == given
    same_words = _entries(stored.stop_words, Speller(given)) == given.stop_words and not given.fold_words
    language = language_of(stored.stop_words)  # whose list has other words now
    return same_words or (language is not None and TextOptions(language).rules() == given)


def function_words(code: str) -> list[str]:
    return [word for line in _lines(code) for word in line.split()]


def _lines(code: str) -> list[str]:
    """The first has the negations."""
    return (resources.files("noc_core.corpus") / f"function_words/{code}.txt").read_text("utf-8").splitlines()


def _own_words(own: OwnStopWords, option: str) -> list[str]:
    return _read_words(os.fspath(own), option) if isinstance(own, str | os.PathLike) else list(own)


def _read_words(path: str, option: str) -> list[str]:
    try:
        lines = list(read_lines(files.absolute(path), "utf-8"))
    except InputError as error:
        # --encoding is for the corpus, and would not help here.
        cause = str(error).partition(", or name its encoding")[0].removesuffix(".")
        raise InputError(f"{option} {cause}.") from None
    return [
        word.strip("\"'")
        for line in lines
        if not line.lstrip().startswith("#")
        for word in regex.split(r"[\s,;]+", line.partition(" #")[0])
    ]


def _entries(words: Iterable[str], speller: Speller) -> list[str]:
    # The tokeniser never leaves a final full stop on a word, and an entry with a space could never match.
    entries = (speller.plain(plain_letters(word)).strip().rstrip(".") for word in words)
    return sorted({entry for entry in entries if len(entry.split()) == 1})
