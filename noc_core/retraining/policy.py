"""Holds the choices of a retrain that a plain run does not have."""

from dataclasses import dataclass

from noc_core.errors import InputError


@dataclass(frozen=True)
class Policy:
    from_scratch: bool = False
    force: bool = False
    keep: int = 5
    held_out: int = 400
    max_perplexity_rise: float = 0.05
    max_shrink: float = 0.25

    def __post_init__(self) -> None:
        if not 0 <= self.max_shrink <= 1:
            raise InputError(f"--max-shrink is {self.max_shrink}, and must be from 0 to 1: 0.25 is 25%.")
        if not self.max_perplexity_rise >= 0:
            raise InputError(f"--max-perplexity-rise is {self.max_perplexity_rise}, and must be 0 or more.")
