"""No option is ignored without a word."""

import warnings

import pytest

from noc_core import TopicModel, load
from noc_core.model.kinds import MODEL_KINDS
from noc_core.model.settings import Settings

TEXTS = ["oven pan stove grill", "phone cable screen case"] * 10


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": "lda", "ngram": 4}, "--ngram 4 has no effect"),
        ({"model": "btm", "ngram": 3}, "--ngram 3 has no effect"),
        ({"model": "hdp", "depth": 3}, "--depth 3 has no effect"),
        ({"model": "lda", "merge_every": 20}, "--merge-every 20 has no effect"),
        ({"merge_every": 3}, "--merge-every 3 is rounded up"),
        ({"topics": 7}, "--topics 7 is only where the search starts"),
    ],
)
def test_a_setting_that_cannot_apply(given, message):
    (found,) = Settings(**given).unheeded(given)
    assert found.startswith(message)


def test_defaults_and_settings_that_apply_pass_in_silence():
    cases = [{"model": model} for model in MODEL_KINDS]
    cases += [{"model": "lda", "ngram": 1, "depth": 2, "topics": 5}, {"merge_every": 20, "depth": 4}]
    assert not any(Settings(**given).unheeded(given) for given in cases)


@pytest.mark.parametrize("command", ["train", "retrain", "doctor"])
def test_the_commands_that_train_warn(noc, small_corpus, tmp_path, command):
    (config := tmp_path / "options.toml").write_text('ngram = 4\nqueue = "research"\n')
    places = (
        (tmp_path / "out", small_corpus) if command == "retrain" else (small_corpus, "-o", tmp_path / "out")
    )
    log = noc(command, *places, "--model", "lda", "--sweeps", 1, "--config", config).stderr
    assert "--ngram 4 has no effect" in log and "--queue has no effect" in log
    assert log.count("no effect") == 2


def test_infer_warns_and_doctor_reads_the_files(noc, small_run, small_corpus, tmp_path):
    assert noc("infer", small_run, small_corpus, "--quiet").stderr == ""
    log = noc("infer", small_run, small_corpus, "--reducers", 2, "--container-memory", 4096).stderr
    assert "--reducers has no effect" in log and "--container-memory has no effect" in log
    for option in ("--guide", "--stop-words"):
        assert option in noc("doctor", option, tmp_path / "absent", exit_code=2).stderr


def test_the_estimator_warns_unless_it_was_loaded(tmp_path):
    model = TopicModel(model="lda", ngram=4, merge_every=20, sweeps=1, runner_options={"queue": "research"})
    with pytest.warns(UserWarning) as caught:
        model.fit(TEXTS).save(tmp_path / "model.noc")
    ours = [str(each.message) for each in caught if each.category is UserWarning]
    assert [message.split()[0] for message in ours] == ["--ngram", "--merge-every", "--queue"]
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        load(tmp_path / "model.noc").fit(TEXTS)


def test_an_edit_that_another_undoes_is_reported(noc, small_run, tmp_path, caplog):
    edit = "edit", small_run, "-o", tmp_path / "edited.noc", "--name", "2=Second", "--merge", "1,2"
    noc(*edit)
    assert not caplog.text
    noc(*edit, "--name", "1=First")
    assert "The name of topic 2 is undone" in caplog.text
