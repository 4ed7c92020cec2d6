"""Opens a chain from the last version's model."""

from dataclasses import replace

from noc_core.arrays import Array
from noc_core.jobs.warm_phase import WARM_START
from noc_core.model.model import Model
from noc_core.model.settings import Settings, option_name
from noc_core.randomness import Purpose, generator
from noc_core.retraining.translation import translate_model
from noc_core.sampling.hyperparameters import draw_hyperparameters
from noc_core.training.chain import Chain
from noc_core.training.run import ChainState, Corpus

SHAPING_SETTINGS = ("model", "depth", "ngram", "topics", "themes")
FEWEST_SWEEPS = 5
SWEEPS_PER_TURNOVER = 0.5  # as shares of --sweeps and of the corpus


def obstacle(model: Model, settings: Settings) -> str | None:
    """Why a chain with these settings cannot start from the model."""
    for name in SHAPING_SETTINGS:
        if getattr(settings, name) != getattr(model.settings, name):
            return f"{option_name(name)} has changed"
    if settings.max_topics < len(model.parameters.tree) - model.parameters.kind.flat:
        return "the tree is larger than --max-topics"
    return None


def warm_sweeps(settings: Settings, turnover: float) -> int:
    return min(settings.sweeps, max(FEWEST_SWEEPS, round(settings.sweeps * SWEEPS_PER_TURNOVER * turnover)))


def start_warm(chain: Chain, corpus: Corpus, settings: Settings, last: Model, pinned: Array) -> ChainState:
    return chain.start_from(
        WARM_START, replace(translate_model(last, corpus.vocabulary), settings=settings), pinned
    )


def with_new_hyperparameters(state: ChainState, settings: Settings) -> ChainState:
    """For a chain's end. It draws them only between two sweep jobs, and a warm one may have just one."""
    random = generator(settings.seed, state.step + 1, Purpose.DRIVER)
    hyper = draw_hyperparameters(state.parameters, state.documents, state.words, random)
    return replace(state, parameters=replace(state.parameters, hyper=hyper))
