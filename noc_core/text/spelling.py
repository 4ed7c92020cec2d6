"""Decides which spellings are one word."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import regex

from noc_core.errors import InputError
from noc_core.text.forms import GIVEN, READINGS, WORD, make_form, role_of, text_of
from noc_core.text.korean import without_particles
from noc_core.text.text_rules import TextRules

# The zero-width non-joiner is part of Persian spelling, and the zero-width space parts words.
_INVISIBLE = regex.compile(r"[^\P{Default_Ignorable_Code_Point}\u200b\u200c]")
# Normalising takes quadratic time in a pile of marks. One of this height makes its word too long anyway.
_PILE_OF_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{100})[\p{M}\uff9e\uff9f]++")
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{Nd}]+")
_PLAIN_FORMS = str.maketrans({"’": "'", "ʼ": "'", "´": "'", "‐": "-", "‑": "-", "\u200b": " "})
# Arabic's vowel marks and stretching stroke, and Hebrew's points. Most writers leave them out.
_OPTIONAL_MARKS = regex.compile(r"[\u064b-\u0652\u0670\u0640]|(?=\p{Hebrew})\p{Mn}")
_PLAIN_WORD = make_form(WORD, "")
_TURKISH_LETTER = regex.compile("[ğışĞİŞ]")
# Writers use either letter of each pair, and any form of alef for the bare one.
_INTERCHANGED = dict.fromkeys("أإآٱ", "ا") | {"ی": "ي", "ک": "ك", "ё": "е", "\u0e33": "\u0e4d\u0e32"}


def plain_letters(text: str) -> str:
    """Gives each letter one encoding, and drops invisible characters."""
    if text.isascii():
        return text
    text = _PILE_OF_MARKS.sub(r"\1", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)
    # Letters only: on symbols, NFKC would glue the "TM" of a trade mark to its word.
    return _LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)


def lower_case(text: str) -> str:
    # Not casefold(), which misspells Straße and Greek final sigmas. Turkish İ would keep a second dot.
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.replace("İ", "i").lower())


class Speller:
    """Words are shown in a plain spelling, and compared by a key."""

    def __init__(self, rules: TextRules) -> None:
        self._turkish = rules.languages == ["tr"]
        self._as_is = rules.version == 1
        # Unless all is Turkish, there is no telling which small letter a capital I stands for.
        self._merged = str.maketrans(_INTERCHANGED | ({} if self._turkish else {"ı": "i"}))
        self._stem = _stemmer(rules.languages) if rules.fold_words else None
        self._folds_particles = rules.folds_particles

    def plain(self, text: str) -> str:
        if self._as_is:
            return text
        if text.isascii() and not self._turkish:
            return text.lower()
        words = _OPTIONAL_MARKS.sub("", text).split(" ")
        return " ".join(
            lower_case(word.replace("I", "ı") if self._turkish or _TURKISH_LETTER.search(word) else word)
            for word in words
        )

    def unfolded(self, plain: str) -> str:
        """Returns the key by which stop words are compared, which is never stemmed."""
        return plain if plain.isascii() or self._as_is else plain.translate(self._merged)

    def word_key(self, plain: str) -> str:
        key = without_particles(self.unfolded(plain)) if self._folds_particles else self.unfolded(plain)
        return self._stem(key) if self._stem else key

    def shown(self, form: str) -> str:
        return text_of(form) if role_of(form) & GIVEN else self.plain(text_of(form))

    def best_spelling(self, counts: Mapping[str, int]) -> str:
        """Picks the commonest, but shows a Korean noun with as few particles as the corpus allows."""
        spellings = sorted(counts, key=lambda spelling: (-counts[spelling], spelling))
        return min(spellings, key=len) if self._folds_particles else spellings[0]

    def key(self, form: str) -> str:
        if form.startswith(_PLAIN_WORD) and form.isascii() and not (self._stem or self._turkish):
            return form[2:].lower()  # the usual case, for speed
        role, shown = role_of(form), self.shown(form)
        if not role & WORD:
            return self.unfolded(shown)
        return shown if role & GIVEN and not self._stem else self.word_key(shown)

    def choose_reading(self, form: str, commonness: Callable[[str], float]) -> str:
        """Picks the commoner reading of a word that a line end cut."""
        if READINGS not in form:
            return form
        return max(form.split(READINGS), key=lambda reading: commonness(self.key(reading)))


class WordIndex:
    """Finds forms in a vocabulary, which has the commonest word first."""

    def __init__(self, rules: TextRules, vocabulary: Sequence[str]) -> None:
        self.speller, self._vocabulary = Speller(rules), vocabulary

    @cached_property
    def keys(self) -> list[str]:
        return list(map(self.speller.word_key, self._vocabulary))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Numbers the words by key. Ready-made words are never merged, so several may have one key."""
        numbers = {word: number for number, word in enumerate(self._vocabulary)}
        for number, key in reversed(list(enumerate(self.keys))):
            if key not in numbers or self.keys[numbers[key]] != key:
                numbers[key] = number
        return numbers

    def read(self, form: str) -> str:
        return self.speller.choose_reading(form, lambda key: -self.numbers.get(key, len(self.keys)))

    def find(self, form: str) -> int:
        """Returns the word number of a form that `read` gave, or -1."""
        return self.numbers.get(self.speller.key(form), -1) if role_of(form) & WORD else -1


def _stemmer(languages: Sequence[str]) -> Callable[[str], str]:
    import Stemmer

    try:
        return Stemmer.Stemmer(languages[0]).stemWord
    except (IndexError, KeyError):
        raise InputError(
            f"--fold-words needs the first --language to be one of: {', '.join(Stemmer.algorithms())}."
        ) from None
