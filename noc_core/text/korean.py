"""Korean writes a noun and its particles as one word, so each noun has many spellings."""

import re

_FIRST_SYLLABLE, _FINALS, _FINAL_RIEUL = ord("가"), 28, 8
# Many particles have one form after a consonant and another after a vowel.
_AFTER_CONSONANT = ("이라는", "이라고", "으로", "이랑", "은", "을", "이", "과")
_AFTER_VOWEL = ("라는", "라고", "로", "랑", "는", "를", "가", "와")
_AFTER_ANY = ("에서", "에게", "한테", "부터", "까지", "보다", "처럼", "마다", "에", "의", "도", "만", "들")
# These also end many nouns of two syllables, such as 결과 and 회의.
_NOUN_ENDINGS = set("이가과와로랑의도만들")
_PARTICLE = re.compile(f"(.+?)({'|'.join([*_AFTER_CONSONANT, *_AFTER_VOWEL, *_AFTER_ANY])})")


def without_particles(word: str) -> str:
    while (parts := _PARTICLE.fullmatch(word)) and _takes(*parts.groups()):
        word = parts[1]
    return word


def _takes(noun: str, particle: str) -> bool:
    if len(noun) == 1 and particle in _NOUN_ENDINGS:
        return False
    if particle in _AFTER_ANY or not "가" <= noun[-1] <= "힣":
        return True
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _FINALS
    if particle == "로" and final == _FINAL_RIEUL:
        return True
    return particle in (_AFTER_CONSONANT if final else _AFTER_VOWEL)
