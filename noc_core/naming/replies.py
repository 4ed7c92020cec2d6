"""Takes a name out of a reply, or says why there is none. A reply is only ever text."""

import re
from itertools import compress

from noc_core.model.model import Model
from noc_core.naming.prompts import Topic
from noc_core.naming.server import BadReplyError
from noc_core.terminal import one_line
from noc_core.text.stop_words import TextOptions
from noc_core.topics.catalogue import catalogue_of
from noc_core.topics.disclosure import words_in

MOST_WORDS, MOST_CHARACTERS = 8, 60
_HEADING = re.compile(r"^[#*\s]*((topic )?name|topic|label|title)\**:", re.IGNORECASE)
_WRAPPED = re.compile(r"(?:#+ )?[\"'`*“„«「\s]*(.*?)[\"'`*”“»」。.\s]*")
_NO_NAME = re.compile(r"[{\[]|.*:$|(i|i'm|sorry|as an ai)[ ,]", re.IGNORECASE)  # data, a lead-in or a refusal


def name_in(reply: str) -> str:
    text = reply.rpartition("</think>")[2].strip()
    if len(text) > 2 * MOST_CHARACTERS or "\n" in text:
        raise BadReplyError("it is more than a name")
    name = " ".join(_WRAPPED.fullmatch(_HEADING.sub("", text))[1].split())  # type: ignore[index]
    if len(name) > MOST_CHARACTERS or len(name.split()) > MOST_WORDS:
        raise BadReplyError("it is too long")
    if one_line(name) != name or any("\ud800" <= character <= "\udfff" for character in name):
        raise BadReplyError("it holds control characters")
    if not any(map(str.isalpha, name)) or _NO_NAME.match(name):
        raise BadReplyError("it is no name")
    return name


class Discretion:
    """Names show wherever labels do, so they may give away no more of a document."""

    def __init__(self, model: Model) -> None:
        catalogue, rules = catalogue_of(model), model.text_rules
        self._disclosure, self._key = catalogue.disclosure, catalogue.phrasebook.speller.word_key
        # Not the user's own stop words, which may be the very names that were to be kept out.
        function_words = TextOptions(",".join(rules.languages) or "en").rules().stop_words
        shown = compress(model.vocabulary, self._disclosure.is_shown)
        self._public = self._keys(" ".join([*shown, *function_words, *rules.negations]))

    def check(self, name: str, topic: Topic) -> None:
        """A word too rare for the vocabulary may still have reached the model in a quote."""
        quoted = self._keys(" ".join(example["text"] for example in topic.get("examples", ())))
        phrases = self._keys(" ".join(phrase["written"] for phrase in topic["phrases"]))
        if not self._disclosure.allows(name) or (self._keys(name) & quoted) - self._public - phrases:
            raise BadReplyError("it holds a word that too few of the documents use")

    def _keys(self, text: str) -> set[str]:
        return set(map(self._key, words_in(text)))
