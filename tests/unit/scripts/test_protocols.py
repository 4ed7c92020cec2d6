import numpy as np
import pytest

from noc_core.model.model_file import read_model
from scripts.measure.protocols import (
    MaskedDocument,
    averaged_perplexity,
    hidden_probabilities,
    hide_words,
    random_splits,
)


def numbered(runs, length):
    """Each word is its own place, and runs are a number apart."""
    return [[str(run * (length + 1) + place) for place in range(length)] for run in range(runs)]


def test_a_tenth_is_hidden_and_is_nobodys_context():
    runs = numbered(20, 5)
    masked = hide_words([runs] * 50, seed=0)
    for document in masked:
        hidden = {run[-1] for run in document.hidden}
        assert len(hidden) == 10
        expected = " | ".join(" ".join("|" if word in hidden else word for word in run) for run in runs)
        assert document.visible == [part.split() for part in expected.split("|") if part.strip()]
        for *context, word in document.hidden:
            leading = [run for run in document.visible if int(run[-1]) == int(word) - 1]
            assert [context] == (leading or [[]])
    assert len({str(document.hidden) for document in masked}) == 50
    assert masked == hide_words([runs] * 50, seed=0)


def test_short_documents_give_their_share_too():
    masked = hide_words([numbered(1, 3)] * 3000 + [[]], seed=0)
    assert sum(len(document.hidden) for document in masked) == pytest.approx(900, abs=80)


def test_a_hidden_word_is_predicted_from_its_known_context(small_run):
    model = read_model(str(small_run))
    mix = np.full((1, len(model.parameters.tree)), 1 / len(model.parameters.tree))

    def predicted(*context):
        hidden = [[*context, word] for word in [*model.vocabulary, "zzqx"]]
        return hidden_probabilities(model, [MaskedDocument([], hidden)], mix)

    alone, led = predicted(), predicted("b0l0w20")
    assert (len(led), led.sum(), alone.sum()) == (len(model.vocabulary), pytest.approx(1), pytest.approx(1))
    partner = model.vocabulary.index("b0l0w21")
    assert led[partner] > 3 * alone[partner]
    assert np.array_equal(predicted("b0l0w20", "zzqx"), alone)
    assert np.array_equal(predicted("rootw0", "zzqx", "b0l0w20"), led)
    assert predicted(*["rootw0"] * 15, "b0l0w20")[partner] > 3 * alone[partner]


def test_probabilities_are_averaged_before_the_logarithm():
    assert averaged_perplexity([np.array([0.1, 0.01]), np.array([0.4, 0.07])]) == pytest.approx(10)


def test_five_different_splits_each_use_every_document_once():
    splits = random_splits(200, seed=0)
    assert len({tuple(test) for _, test in splits}) == 5
    for train, test in splits:
        assert (len(train), sorted([*train, *test])) == (150, list(range(200)))
