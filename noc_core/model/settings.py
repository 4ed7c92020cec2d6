"""The choices that decide which model a corpus gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cython_ext.restaurant import LONGEST_NGRAM
from noc_core.errors import InputError
from noc_core.model.kinds import MODEL_KINDS, ModelKind, PhraseRule

MOST_LEVELS = 12
MOST_TOPICS = 60_000  # the kernels number them in 16 bits

_LIMITS = {
    "sweeps": (1, 10**6),
    "sweeps_per_job": (1, 10**6),
    "merge_every": (1, 10**6),
    "shards": (1, 10**5),
    "seed": (0, 2**63 - 1),
    "depth": (2, MOST_LEVELS),
    "ngram": (1, LONGEST_NGRAM),
    "max_topics": (2, MOST_TOPICS),
    "topics": (2, 20_000),
    "themes": (1, 20_000),
    "min_count": (1, 2**31),
}


@dataclass(frozen=True)
class Settings:
    """None means that the corpus decides."""

    model: str = "noc-buddy"
    sweeps: int | None = None
    sweeps_per_job: int = 10
    merge_every: int = 10
    shards: int | None = None
    seed: int = 0
    depth: int | None = None
    ngram: int = 3
    max_topics: int | None = None
    topics: int | None = None  # of a model with a fixed number; the others start from that many
    min_count: int | None = None
    themes: int | None = None  # topics on the first level

    def __post_init__(self) -> None:
        if self.model not in MODEL_KINDS:
            raise InputError(f"There is no model {self.model!r}. Choose one of {', '.join(MODEL_KINDS)}.")
        for name, (lowest, highest) in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not lowest <= value <= highest:
                raise InputError(f"{option_name(name)} is {value}, and must be from {lowest} to {highest:,}.")
        if self.model == "noc-buddy" and self.ngram == 1:
            object.__setattr__(self, "model", "noc")  # without phrases they are one model
        if (self.kind.switched or self.kind.untied) and self.ngram < 2:
            raise InputError(f"--model {self.model} is a model of phrases, and needs --ngram 2 or more.")
        if self.topics and self.topics > self.most_topics:
            raise InputError(
                f"--topics {self.topics} is over --max-topics {self.max_topics}. Raise that too."
            )
        if self.themes and self.kind.count_topics(1 + self.themes) > self.most_topics:
            raise InputError(
                f"--themes {self.themes} needs more than --max-topics {self.max_topics}. Raise that too."
            )
        if self.kind.fixed_size and self.themes and self.topics not in (None, self.themes):
            raise InputError(
                f"--model {self.model} has one level, so --themes and --topics are one number. Give just one."
            )
        # What the model leaves no choice about is stored as it takes effect.
        for name, (value, _) in self.forced().items():
            object.__setattr__(self, name, value)

    def forced(self) -> dict[str, tuple[int, str]]:
        """Lists the settings that the model leaves no choice about, each with its value and the reason."""
        forced = {}
        if self.kind.flat:
            forced["depth"] = 2, "has one level of topics"
        if self.kind.phrases is PhraseRule.NONE:
            forced["ngram"] = 1, "has no phrases"
        if self.kind.untied:
            forced["ngram"] = 2, "always has bigrams"
        return forced

    def unheeded(self, given: Mapping[str, Any]) -> list[str]:
        """Returns a message for each option that the user gave, and that cannot do what it says."""
        model = f"--model {self.model}"
        reasons = {
            name: f"has no effect: {model} {reason}"
            for name, (value, reason) in self.forced().items()
            if given.get(name) != value
        }
        if self.kind.fixed_size:
            reasons["merge_every"] = f"has no effect: {model} keeps its number of topics"
        else:
            reasons["topics"] = (
                f"is only where the search starts, since {model} learns the number of topics. "
                "--themes sets the first level, and --max-topics a limit"
            )
            if self.merge_every % self.sweeps_per_job:
                reasons["merge_every"] = (
                    f"is rounded up to whole jobs of --sweeps-per-job {self.sweeps_per_job}. Lower that too"
                )
        return [f"{option_name(name)} {given[name]} {reasons[name]}." for name in reasons if name in given]

    @property
    def most_levels(self) -> int:
        return self.depth or MOST_LEVELS

    @property
    def most_topics(self) -> int:
        return self.max_topics or MOST_TOPICS

    @property
    def given_leaves(self) -> int | None:
        """Gives the number of leaves, if the settings leave no choice."""
        if self.kind.fixed_size:
            return self.themes or self.topics
        return self.themes if self.depth == 2 else None

    @property
    def kind(self) -> ModelKind:
        return MODEL_KINDS[self.model]


def option_name(field: str) -> str:
    return "--text-field" if field == "text_fields" else "--" + field.replace("_", "-")
