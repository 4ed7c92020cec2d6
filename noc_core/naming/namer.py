"""Names a model's topics one by one, from the leaves up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from noc_core.errors import NocError
from noc_core.inference.placements import NO_TOPIC
from noc_core.model.model import Model
from noc_core.naming.journal import Journal
from noc_core.naming.prompts import QUOTES, TERMS, Prompts, Topic, asked_again
from noc_core.naming.replies import Discretion, name_in
from noc_core.naming.server import BadReplyError, Message, NoAnswerError, Server
from noc_core.quotes import with_examples
from noc_core.reading.documents import Document
from noc_core.topics.catalogue import catalogue_of
from noc_core.topics.descriptions import describe_topics
from noc_core.topics.labels import own_labels

MOST_SILENCES = 10  # in a row; then the server is taken to be down


class Outcome(NamedTuple):
    topic: Topic
    name: str  # empty if the topic keeps its label
    fault: str = ""


class Namer:
    def __init__(self, model: Model, documents: Iterable[Document] | None, again: bool, workers: int) -> None:
        """Leaves out the topics that a user has named, and unless `again` those that a model has."""
        catalogue, described = catalogue_of(model), describe_topics(model, TERMS)
        places = {topic: place for place, topic in enumerate(catalogue.ids)}
        self._names = {topic["id"]: topic["label"] for topic in described}
        self._labels = {
            topic: catalogue.names[place] or own_labels(catalogue)[place] for topic, place in places.items()
        }

        def is_wanted(topic: Topic) -> bool:
            place = places[topic["id"]]
            is_named = catalogue.names[place] or (
                topic["label"] == catalogue.suggestions[place] and not again
            )
            return bool(topic["level"] and topic["documents"] and not is_named)

        if documents is not None and any(map(is_wanted, described)):
            described = with_examples(described, model, documents, QUOTES, workers)
        branches = {topic["parent"] for topic in described}
        self.wanted = sorted(
            filter(is_wanted, described), key=lambda topic: (topic["id"] in branches, -topic["level"])
        )
        self._prompts, self._discretion = Prompts(described, self._labels), Discretion(model)
        self._uses = Counter(name.casefold() for name in [*self._names.values(), NO_TOPIC])

    def messages(self, topic: Topic) -> list[Message]:
        return self._prompts.messages(topic, self._names)

    def ask(self, server: Server, journal: Journal) -> Iterator[Outcome]:
        silences = 0
        for topic in self.wanted:
            self._uses[topic["label"].casefold()] -= 1
            try:
                outcome, silences = Outcome(topic, self._name(topic, server, journal)), 0
            except BadReplyError as fault:
                outcome, silences = Outcome(topic, "", f"the reply was refused, since {fault}"), 0
            except NoAnswerError as fault:
                outcome, silences = Outcome(topic, "", str(fault)), silences + 1
            if silences == MOST_SILENCES:
                raise NocError(
                    f"{silences} requests in a row failed; at the last, {outcome.fault}. "
                    "Check the server. The same command then goes on from here."
                )
            self._names[topic["id"]] = outcome.name or topic["label"]
            self._uses[self._names[topic["id"]].casefold()] += 1
            yield outcome

    def _name(self, topic: Topic, server: Server, journal: Journal) -> str:
        messages = self.messages(topic)
        if not (name := journal.get(messages)):
            journal.put(messages, name := self._asked(topic, server, messages))
        # noc's own labels differ, so one of them tells two topics with one name apart.
        return f"{name} ({self._labels[topic['id']]})" if self._uses[name.casefold()] else name

    def _asked(self, topic: Topic, server: Server, messages: list[Message]) -> str:
        """Asks a second time if the first reply is bad, or is another topic's name."""

        def ask(messages: list[Message]) -> str:
            self._discretion.check(name := name_in(server.ask(messages)), topic)
            return name

        try:
            name = ask(messages)
        except BadReplyError as fault:
            return ask(asked_again(messages, str(fault)))
        if self._uses[name.casefold()]:
            with suppress(BadReplyError, NoAnswerError):
                return ask(asked_again(messages, f"another topic is called {name!r}"))
        return name
