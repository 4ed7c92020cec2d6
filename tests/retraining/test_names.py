"""A language model's names last through retraining, and change nothing else."""

import shutil

import pytest
from chat import chat_server
from planted import themed_documents

pytestmark = pytest.mark.thorough


def unlabelled(topics):
    return {number: topic | {"label": ""} for number, topic in topics.items()}


@pytest.mark.parametrize("options", [(), ("--from-scratch",)], ids=["warm", "cold"])
def test_names_follow_their_ids_and_pin_nothing(noc, store, make_store, documents, tmp_path, options):
    plain = make_store(shutil.copytree(store.path.parent, tmp_path / "plain"))
    with chat_server() as chat:
        noc("name", store.path, *chat.options)
        assert store.versions() == (2, [1, 2]) and store.newest()["start"] == "edit"
        named = {number: topic["label"] for number, topic in store.topics().items()}
        # One theme goes, and another comes.
        corpus = [each for each in documents if each["label"] != "b0"]
        corpus += [{"text": each["text"]} for each in themed_documents([80], 30, 0)]
        for each in (store, plain):
            each.retrain(corpus, "--force", *options)
        topics = store.topics()
        assert unlabelled(topics) == unlabelled(plain.topics())
        kept, born = topics.keys() & named.keys(), topics.keys() - named.keys()
        assert len(kept) > 4 and born and named.keys() - kept
        assert all(topics[number]["label"] == named[number] for number in kept)
        assert not any(topics[number]["label"].startswith("About") for number in born)
        chat.requests.clear()
        noc("name", store.path, *chat.options)
        assert {each["topic"]["key terms"] for each in chat.requests} == {
            topics[number]["label"] for number in born
        }
    assert all(topic["label"].startswith("About") for number, topic in store.topics().items() if number)
