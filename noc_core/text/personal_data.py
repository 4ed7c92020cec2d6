"""Recognises e-mail addresses, and card, account and phone numbers (docs/text.md, "Personal data")."""

import re

import regex

from noc_core.text.segmenter import UNSPACED

FEWEST_DIGITS = 6  # of a number that may identify someone; error codes and standards have fewer

# Where a script has no spaces, only the change of script tells where an address ends.
_SPACED = rf"[[\w\ue000]--{UNSPACED.pattern}]"
_LABEL = rf"(?: [{_SPACED}\-]++ | {UNSPACED.pattern}++ )"
_EMAIL_ADDRESS = regex.compile(
    rf"""
    (?: (?<! [{_SPACED}.%+'\-] ) [{_SPACED}.%+'\-]++ | (?<! {UNSPACED.pattern} ) {UNSPACED.pattern}++ \d*+ )
    (?: [@＠] | \[at\] | \(at\) ) {_LABEL} (?: (?: [.．] | \[dot\] | \(dot\) ) {_LABEL} ){{1,8}}
    """,
    regex.VERBOSE | regex.VERSION1,
)
_SIGN_OF_ADDRESS = re.compile(r"[@＠]|[\[(]at[\])]")
_LONG_NUMBER = re.compile(rf"\d(?:[-._]?\d){{{FEWEST_DIGITS - 1}}}|[xX]{{4}}-?\d{{4}}")  # or a card's end
_PUBLIC_CODE = re.compile(r"CVE-\d{4}-\d{4,7}|0x[\da-f]{8}", re.IGNORECASE)
_SIGN_OF_GROUPS = re.compile(r"\d\s\s?\d")
_GROUP = r"\d[\d.\u2010\u2011-]*+ (?![\p{Latin}/])"
_GROUPS = regex.compile(
    rf"""
    (?<! [\p{{Latin}}\d/.-] )
    (?: [A-Za-z]{{2}}\d\d \s (?: [A-Za-z]{{4}} \s )? (?= \d{{4}} \s ) )?  # the start of an IBAN
    {_GROUP} (?: \s\s? {_GROUP} ){{1,30}}
    """,
    regex.VERBOSE,
)


def without_addresses(text: str) -> str:
    """Puts punctuation in the place of each e-mail address."""
    return _EMAIL_ADDRESS.sub("!", text) if _SIGN_OF_ADDRESS.search(text) else text


def without_spaced_numbers(text: str) -> str:
    """Puts punctuation in the place of each long number that is written in groups, as 555 867 5309."""
    if not _SIGN_OF_GROUPS.search(text):
        return text
    return _GROUPS.sub(
        lambda groups: " . " if sum(map(str.isdecimal, groups[0])) >= FEWEST_DIGITS else groups[0], text
    )


def is_personal_number(token: str) -> bool:
    return bool(_LONG_NUMBER.search(token)) and not _PUBLIC_CODE.fullmatch(token)


def holds_personal_data(text: str) -> bool:
    """Checks a word or phrase that older rules let through, or that came ready-made."""
    if text.replace(" ", "").isalpha():
        return False
    has_number = any(map(is_personal_number, text.split()))
    return has_number or without_spaced_numbers(without_addresses(text)) != text
