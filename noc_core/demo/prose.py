"""Extracts the sentences of a docstring, without its code, markup and type lines."""

import re

_HEADING = re.compile(r"^ *(\w[\w ]*)\n *[-=~^]{3,} *$", re.MULTILINE)
_SECTIONS_LEFT_OUT = {"examples", "example", "references", "see also", "methods", "attributes"}
_NOT_PROSE = re.compile(
    r"""
      \s* (?: \.\.\s | :(?:r?type|vartype)\b | [-=~+|*\s]+$ )   # directives, types, rules
    | \s* [\w*]+ (?: ,\s*[\w*]+ )* \s: (?:\s|$)                 # name : type
    | \s* [\w.]+ \( .* \) (?: \s*->.* )? $                      # a signature
    | \s* (?: Args | Returns | Raises | Yields | Examples? | Usage | Arguments ) :+ $
    """,
    re.VERBOSE,
)
_FIELD_START = re.compile(r"^\s*(?::\w+[^:`]*:(?!`)|\w+ \([^)]*\):|\w+ +--? )")
_MARKUP = re.compile(
    r"""
      (?: :[\w:]+: )? `+ [^`]* `+ _*    # literals, roles and formulas
    | \[ \w+ \] _                       # citations
    | (?<!\S) \S* (?: [_=\\{}<>%] | \w\( | \w\w\.\w ) \S*   # code in running text
    | \b (?: True | False | None | [A-Za-z][a-z]+[A-Z]\w* ) \b
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[(\"']?[A-Za-z][A-Za-z'-]*[)\"']?[.,;:?!]?")
_GAP = "…"  # punctuation, so that no phrase forms across what was cut


def extract_prose(docstring: str) -> list[str]:
    """Gives the paragraphs, each on one line."""
    summary, *sections = _HEADING.split(docstring)
    bodies = [summary] + [
        body
        for heading, body in zip(sections[::2], sections[1::2], strict=True)
        if heading.strip().lower() not in _SECTIONS_LEFT_OUT
    ]
    paragraphs = (_clean(paragraph) for body in bodies for paragraph in _paragraphs(body))
    return [paragraph for paragraph in paragraphs if paragraph]


def _paragraphs(body: str) -> list[str]:
    kept = []
    block_indent = None  # of the line that opened a block of code or a directive
    in_doctest = False
    for line in body.splitlines():
        stripped = line.strip()
        indent = len(line) - len(line.lstrip())
        in_doctest = bool(stripped) and (in_doctest or stripped.startswith(">>>"))
        if not stripped or in_doctest or (block_indent is not None and indent > block_indent):
            kept.append("")
            continue
        block_indent = indent if stripped.endswith("::") or stripped.startswith(".. ") else None
        kept.append("" if _NOT_PROSE.match(line) else _FIELD_START.sub("\n", line))
    return "\n".join(kept).split("\n\n")


def _clean(paragraph: str) -> str:
    words = _MARKUP.sub(_GAP, paragraph).split()
    plain = sum(1 for word in words if _PLAIN_WORD.fullmatch(word))
    return " ".join(words) if plain >= 4 and plain >= 0.7 * len(words) else ""
