"""A form is a token as it was written, in one string: a character for its role, and then its text.

The text starts with a space unless it touches the token before, so joining texts gives back what was written.
"""

BREAK = 0  # punctuation, and all else that no phrase crosses
WORD = 1
CONNECTOR = 2  # a stop word, number or lone letter: it may stand in a phrase, but is never sampled
NEGATION = 4  # added to one of those two
GIVEN = 8  # added to a word that came ready-made

# A word that a line end cut has two readings, with and without the hyphen. The likelier comes first.
READINGS = "\t"
_FIRST_ROLE = ord("@")


def make_form(role: int, text: str, touches: bool = False) -> str:
    return chr(_FIRST_ROLE + role) + (text if touches else " " + text)


def role_of(form: str) -> int:
    return ord(form[0]) - _FIRST_ROLE


def text_of(form: str) -> str:
    return form[1:].removeprefix(" ")


BREAK_FORM = make_form(BREAK, "")
