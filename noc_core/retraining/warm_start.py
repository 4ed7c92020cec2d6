"""Opens a chain from the last version's model."""

from dataclasses import dataclass, replace

import numpy as np

from noc_core.corpus.lottery import Lottery
from noc_core.models.clustering import starting_size
from noc_core.models.model import Model
from noc_core.models.settings import Settings, option_name
from noc_core.models.updates import draw_hyperparameters
from noc_core.randomness import Purpose, generator
from noc_core.retraining.arrivals import Arrivals
from noc_core.retraining.births import add_new_topics
from noc_core.retraining.retirement import Peaks, drop_withered
from noc_core.retraining.translation import translate_model
from noc_core.retraining.warm_phase import WARM_START
from noc_core.training.chain import Chain
from noc_core.training.run import ChainState, Corpus

SHAPING_SETTINGS = ("model", "depth", "ngram", "topics")
FEWEST_SWEEPS = 5
SWEEPS_PER_TURNOVER = 0.5  # as shares of --sweeps and of the corpus
RECENT_DOCUMENTS = 1000  # at least, so that a theme which trickles in is seen whole
RECENT_TOKENS = 400_000  # at most


@dataclass(frozen=True)
class Predecessor:
    version: int
    model: Model
    arrivals: Arrivals
    peaks: Peaks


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


def start_warm(
    chain: Chain,
    corpus: Corpus,
    settings: Settings,
    last: Predecessor,
    lottery: Lottery,
    arrivals: Arrivals,
) -> ChainState:
    random = generator(settings.seed, 0, Purpose.DRIVER, last.version)
    model = translate_model(drop_withered(last.model, last.peaks), corpus.vocabulary)
    model = replace(model, settings=settings)

    order = np.argsort(-arrivals.versions, kind="stable")
    order = order[lottery.lots[order] >= corpus.held_out_share]
    new = arrivals.versions > last.version
    recent = order[: max(RECENT_DOCUMENTS, new.sum())]
    recent = recent[np.diff(lottery.documents.token_starts())[recent].cumsum() <= RECENT_TOKENS]
    cold_size = settings.topics or starting_size(corpus.tokens)
    model = add_new_topics(model, lottery.documents.select(recent), ~new[recent], cold_size, random)

    return chain.begin(WARM_START, model.parameters, model)


def with_new_hyperparameters(state: ChainState, settings: Settings) -> ChainState:
    """For a chain's end. It draws them only between two sweep jobs, and a warm one may have just one."""
    random = generator(settings.seed, state.step + 1, Purpose.DRIVER)
    hyper = draw_hyperparameters(state.parameters, state.documents, state.words, random)
    return replace(state, parameters=replace(state.parameters, hyper=hyper))
