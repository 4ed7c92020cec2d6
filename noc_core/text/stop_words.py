"""Turns the options about language and stop words into the rules for reading text."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import resources

import regex

from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import lines_of
from noc_core.reading.notices import warn_once
from noc_core.text import segmenter
from noc_core.text.languages import language_codes
from noc_core.text.spelling import Speller, plain_letters
from noc_core.text.stop_lists_v1 import language_of
from noc_core.text.text_rules import TextRules

OwnStopWords = str | os.PathLike[str] | Iterable[str]  # a file, or the words

_ENTRY = regex.compile(r'\s*+(?:["“]([^"“”,;]+)["”]|([^,;\t]+))')
_PHRASE_WORDS = 8  # more words in a row are plainly a list


@dataclass(frozen=True)
class TextOptions:
    language: str = "en"
    stop_words: OwnStopWords | None = None
    extra_stop_words: OwnStopWords | None = None
    fold_words: bool = False

    def rules(self) -> TextRules:
        codes = language_codes(self.language)
        cuts_unspaced = bool(segmenter.LANGUAGES.intersection(codes))
        rules = TextRules(languages=codes, fold_words=self.fold_words, cuts_unspaced=cuts_unspaced)
        speller = Speller(rules)
        built_in = _entries((word for code in codes for word in function_words(code)), speller)
        listed = built_in if self.stop_words is None else own_words(self.stop_words, "--stop-words")
        if self.extra_stop_words is not None:
            listed = listed + own_words(self.extra_stop_words, "--extra-stop-words")
        stop_words = _entries(listed, speller)
        # The built-in lists spell each form out, and their stems would take `mining` along with `mine`.
        folded = set(stop_words).difference(built_in) if self.fold_words else ()
        return replace(
            rules,
            stop_words=stop_words,
            stop_stems=sorted(set(map(speller.word_key, folded))),
            negations=_entries((word for code in codes for word in _lines(code)[0].split()), speller),
        )


def same_choices(stored: TextRules, given: TextRules) -> bool:
    """Tells whether the same options could have given both. A run keeps the rules that it began with."""
    if stored.version == given.version:
        return stored == given
    # Earlier versions took a file's phrase for its words, and passed over a phrase in a list.
    single = {entry for entry in given.stop_words if " " not in entry}
    every = {word for entry in given.stop_words for word in entry.split()}
    same_words = single <= set(_entries(stored.stop_words, Speller(given))) <= every
    if stored.version > 1:
        return same_words and (stored.languages, stored.fold_words) == (given.languages, given.fold_words)
    language = language_of(stored.stop_words)  # whose list has other words now
    return (same_words and not given.fold_words) or (
        language is not None and TextOptions(language).rules() == given
    )


def function_words(code: str) -> list[str]:
    return [word for line in _lines(code) for word in line.split()]


def _lines(code: str) -> list[str]:
    """Reads a built-in list, whose first line has the negations."""
    return (resources.files("noc_core.text") / f"function_words/{code}.txt").read_text("utf-8").splitlines()


def own_words(own: OwnStopWords, option: str) -> list[str]:
    return _read_words(os.fspath(own), option) if isinstance(own, str | os.PathLike) else list(own)


def _read_words(path: str, option: str) -> list[str]:
    try:
        lines = list(lines_of(InputFile.at(files.absolute(path)), "utf-8"))
    except InputError as error:
        # --encoding is for the corpus, and would not help here.
        cause = str(error).partition(", or name its encoding")[0].removesuffix(".")
        raise InputError(f"{option} {cause}.") from None
    entries = []
    for number, line in enumerate(lines, 1):
        for quoted, bare in [] if line.lstrip().startswith("#") else _ENTRY.findall(line.partition(" #")[0]):
            words = [word.strip("\"'") for word in bare.split()]
            entries += [quoted] if quoted else words
            if 1 < len(words) <= _PHRASE_WORDS:
                warn_once(
                    f"{path}:{number}: each of {', '.join(words)} is left out wherever it stands. To leave "
                    "out only the phrase, put it in double quotes. Commas between the words end this warning."
                )
    return entries


def _entries(words: Iterable[str], speller: Speller) -> list[str]:
    # The tokeniser never leaves a final full stop on a word.
    entries = (" ".join(speller.plain(plain_letters(word)).split()).rstrip(".") for word in words)
    return sorted(set(filter(None, entries)))
