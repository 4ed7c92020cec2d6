"""Decides whether a new model may replace the current one (docs/retraining.md, "The gate")."""

from dataclasses import astuple, dataclass, field

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.errors import NocError
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.predictor import Predictor
from noc_core.model.model import Model, StreamedModel
from noc_core.portable_math import entr, exp, log
from noc_core.retraining.gate_data import GateData
from noc_core.retraining.policy import Policy
from noc_core.retraining.translation import translate_model, word_numbers
from noc_core.storage.versions import Version
from noc_core.training.run import Corpus

COLLAPSE = 0.5  # the share of its effective topics that a tree must keep
STANDARD_ERRORS = 2.0  # a smaller rise in perplexity may be the luck of the held-out documents


class RefusedError(NocError):
    """The gate kept the current version."""

    exit_code = 3


@dataclass(frozen=True)
class Verdict:
    objections: list[str] = field(default_factory=list)
    perplexity: float | None = None
    previous_perplexity: float | None = None


def judge_corpus(corpus: Corpus, current: Version, policy: Policy, read_alike: bool) -> list[str]:
    """Tokens compare only if both corpora were read by one version of the rules."""
    sizes = {"documents": (current.documents, corpus.documents), "tokens": (current.tokens, corpus.tokens)}
    if not read_alike:
        del sizes["tokens"]
    return [
        f"the corpus shrank from {before:,} to {after:,} {unit}, more than --max-shrink {policy.max_shrink}"
        for unit, (before, after) in sizes.items()
        if after < (1 - policy.max_shrink) * before
    ][:1]


def judge_model(model: Model, last: Model | None, gate_data: GateData, policy: Policy) -> Verdict:
    parameters = model.parameters
    if not all(
        np.isfinite(part).all() for part in (parameters.weights, parameters.base, *astuple(parameters.hyper))
    ):
        return Verdict(["the new model's parameters are not finite"])
    objections = []
    if last and last.sized_by_score:  # any other tree may be several times what its corpus bears
        before, after = _effective_topics(last), _effective_topics(model)
        if after < COLLAPSE * before:
            objections.append(f"the tree collapsed from {before:.1f} to {after:.1f} effective topics")

    if last and last.text_rules.version != model.text_rules.version:
        last = None  # the two read different words and runs in one text, so their perplexities do not compare
    known = set((last or model).vocabulary)
    shared = [word for word in model.vocabulary if word in known]
    numbers = word_numbers(model.vocabulary, shared)
    documents = gate_data.held_out.translate(numbers).cut_runs()
    if not len(documents.words):
        if len(gate_data.held_out):
            objections.append("the held-out documents have no word that both versions know")
        return Verdict(objections)
    models = [gate_data.condition(model, numbers >= 0), last] if last else [model]
    # Both are cut down to the shared words, or the larger vocabulary would pay for words never scored.
    completions = [_complete(translate_model(each, shared), documents) for each in models]
    scores, owners = [scores for scores, _ in completions], completions[0][1]
    with np.errstate(over="ignore"):
        new, old = [float(exp(-scores[index].mean())) for index in (0, -1)]
    if not np.isfinite(new):
        return Verdict([*objections, "the new model's held-out perplexity is not finite"])
    if last is None or not np.isfinite(old):
        return Verdict(objections, new)
    losses = scores[1] - scores[0]
    error = np.sqrt(np.square(np.bincount(owners, losses - losses.mean())).sum()) / len(losses)
    if losses.mean() > max(log(1 + policy.max_perplexity_rise), STANDARD_ERRORS * error):
        objections.append(
            f"held-out perplexity rose from {old:.1f} to {new:.1f}, "
            f"by more than --max-perplexity-rise {policy.max_perplexity_rise}"
        )
    return Verdict(objections, new, old)


def _complete(model: StreamedModel, documents: EncodedDocuments) -> tuple[Array, Array]:
    predictor = Predictor.for_documents(model.parameters, model.seatings(), model.order, documents)
    return DocumentFitter(predictor, documents).complete()


def _effective_topics(model: Model) -> float:
    """Falls both when topics are lost and when a few swallow the others' tokens."""
    sizes = model.sizes
    return float(exp(entr(sizes / sizes.sum()).sum()))
