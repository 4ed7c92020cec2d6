"""A store remembers its options."""

import pytest
from planted import write_documents

from noc_core.model.model_file import read_model


def model_of(store):
    return read_model(str(store.path))


@pytest.mark.thorough
def test_an_option_holds_until_it_is_forgotten_or_rolled_back(noc, store, documents, tmp_path):
    (config := tmp_path / "options.toml").write_text("themes = 2\nfold-words = true\n")
    store.retrain(None, "--config", config, "--force", "--from-scratch")
    log = store.retrain(documents[:320]).stderr
    assert "Taken from the store: --fold-words --themes 2" in log
    assert store.newest()["start"] == "warm" and model_of(store).text_rules.fold_words
    assert store.newest()["settings"] == {"sweeps": 50, "themes": 2, "fold_words": True}
    assert "one of" in store.retrain(None, "--forget", "colour", exit_code=2).stderr
    store.retrain(None, "--forget", "themes,fold-words")
    assert store.newest()["settings"] == {"sweeps": 50} and model_of(store).settings.themes is None
    noc("rollback", store.path)
    store.retrain(documents[:340])
    assert store.newest()["start"] == "warm" and model_of(store).settings.themes == 2


def test_reading_options_are_remembered(new_store):
    rows = [{"body": "oven pan stove"}, {"body": "phone cable screen"}] * 10
    new_store.retrain(rows, "--text-field", "body", "--sweeps", 2)
    assert "--held-out 9 is not met" in new_store.retrain(rows * 2, "--sweeps", 2, "--held-out", 9).stderr
    assert new_store.newest()["documents"] == 40


@pytest.mark.thorough
def test_the_stores_copy_of_a_file_holds_until_the_option_is_given_again(new_store, tmp_path):
    store, rows = new_store, [{"text": "oven pan stove grill"}, {"text": "phone cable screen case"}]
    (words := tmp_path / "stop.txt").write_text("oven\n")
    (guide := tmp_path / "guide.toml").write_text(
        '[[topic]]\nname = "Phones"\nwords = ["phone"]\n[[topic]]\nname = "Grills"\nwords = ["grill"]\n'
    )
    store.retrain(rows * 10, "--extra-stop-words", words, "--guide", guide)
    words.write_text("pan\n")
    guide.unlink()
    log = store.retrain().stderr
    assert "stop.txt has changed" in log and "guide.toml can no longer" in log and "unchanged" in log
    assert "--forget" in store.retrain(None, "--themes", 1, exit_code=2).stderr
    store.retrain(rows * 11, "--from-scratch")
    assert {"oven", "pan"} & set(model_of(store).vocabulary) == {"pan"}
    assert list(model_of(store).arrangement.guided) == ["Phones", "Grills"]
    store.retrain(None, "--extra-stop-words", words)
    assert {"oven", "pan"} & set(model_of(store).vocabulary) == {"oven"}


def test_keep_needs_no_new_version_and_outlasts_a_rollback(noc, store, documents):
    store.retrain(None, "--keep", 2, "--max-perplexity-rise", "inf")
    assert store.versions() == (1, [1]) and store.newest()["settings"]["keep"] == 2
    store.retrain(documents[:310], "--keep", 9)
    noc("rollback", store.path)
    write_documents(store.corpus, documents[:320])
    noc("retrain", store.path, store.corpus)
    assert store.versions() == (3, [1, 2, 3])
