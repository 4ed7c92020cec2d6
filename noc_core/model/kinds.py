"""What each model is: a topic prior, a phrase rule and a word model (docs/models.md)."""

from dataclasses import dataclass
from enum import Enum, auto


class PriorRule(Enum):
    TREE = auto()
    HDP = auto()
    FIXED = auto()  # a given number of topics
    SEGMENTS = auto()  # the same, mixed by segment topics


class PhraseRule(Enum):
    NONE = auto()
    SAME_TOPIC = auto()
    WORD_SWITCH = auto()
    TOPIC_SWITCH = auto()
    ALWAYS = auto()


class WordModel(Enum):
    PITMAN_YOR = auto()
    DIRICHLET = auto()
    SHARED_BIGRAMS = auto()
    TOPIC_BIGRAMS = auto()


@dataclass(frozen=True)
class ModelKind:
    """The kernels copy the properties that they need into the struct in cython_ext/kind.pxd."""

    prior: PriorRule
    phrases: PhraseRule
    words: WordModel
    untied: bool = False  # a linked word draws a topic of its own

    @property
    def flat(self) -> bool:
        """The root only holds the topics together, and takes no tokens."""
        return self.prior is not PriorRule.TREE

    def count_topics(self, nodes: int) -> int:
        """Counts the topics that users see in a tree of that size. A flat model's root is none."""
        return nodes - 1 if self.flat else nodes

    @property
    def fixed_size(self) -> bool:
        """No topic is born, merged or dropped."""
        return self.prior in (PriorRule.FIXED, PriorRule.SEGMENTS)

    @property
    def segmented(self) -> bool:
        return self.prior is PriorRule.SEGMENTS

    @property
    def switched(self) -> bool:
        """A switch decides whether a phrase goes on."""
        return self.phrases in (PhraseRule.WORD_SWITCH, PhraseRule.TOPIC_SWITCH)

    @property
    def phrase_draws_once(self) -> bool:
        return self.switched and not self.untied

    @property
    def switch_by_topic(self) -> bool:
        """Each topic has its own switches, which are counted with its n-grams."""
        return self.phrases is PhraseRule.TOPIC_SWITCH

    @property
    def discounted(self) -> bool:
        return self.words is WordModel.PITMAN_YOR

    @property
    def shared_bigrams(self) -> bool:
        """A phrase's later words come from bigrams that all topics share."""
        return self.words is WordModel.SHARED_BIGRAMS

    @property
    def topic_bigrams(self) -> bool:
        """A phrase's later words come from bigrams that each topic keeps apart from its words."""
        return self.words is WordModel.TOPIC_BIGRAMS

    @property
    def bigrams_apart(self) -> bool:
        """A linked word backs off evenly to all words, and not to its topic's."""
        return self.shared_bigrams or self.topic_bigrams


# Files hold these names, so a name keeps its meaning for good.
MODEL_KINDS = {
    "noc": ModelKind(PriorRule.TREE, PhraseRule.SAME_TOPIC, WordModel.PITMAN_YOR),
    "noc-dp": ModelKind(PriorRule.TREE, PhraseRule.SAME_TOPIC, WordModel.DIRICHLET),
    "noc-buddy": ModelKind(PriorRule.TREE, PhraseRule.WORD_SWITCH, WordModel.PITMAN_YOR),
    "crf-bc": ModelKind(PriorRule.HDP, PhraseRule.TOPIC_SWITCH, WordModel.SHARED_BIGRAMS),
    "pdlda": ModelKind(PriorRule.FIXED, PhraseRule.TOPIC_SWITCH, WordModel.PITMAN_YOR),
    "nhdp": ModelKind(PriorRule.HDP, PhraseRule.WORD_SWITCH, WordModel.SHARED_BIGRAMS),
    "ldacol": ModelKind(PriorRule.FIXED, PhraseRule.WORD_SWITCH, WordModel.SHARED_BIGRAMS),
    "btm": ModelKind(PriorRule.FIXED, PhraseRule.ALWAYS, WordModel.DIRICHLET, untied=True),
    "tng": ModelKind(PriorRule.FIXED, PhraseRule.TOPIC_SWITCH, WordModel.TOPIC_BIGRAMS, untied=True),
    "ntseg": ModelKind(PriorRule.SEGMENTS, PhraseRule.TOPIC_SWITCH, WordModel.TOPIC_BIGRAMS, untied=True),
    "hdp": ModelKind(PriorRule.HDP, PhraseRule.NONE, WordModel.DIRICHLET),
    "lda": ModelKind(PriorRule.FIXED, PhraseRule.NONE, WordModel.DIRICHLET),
}
