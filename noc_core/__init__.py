"""Learns a tree of topics, each with its own phrases."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from noc_core.estimator import TopicModel, load

__all__ = ["TopicModel", "load"]


def __getattr__(name: str) -> Any:
    # On demand: every task imports this package, and scikit-learn would cost each of them a second.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from noc_core import estimator

    return getattr(estimator, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
