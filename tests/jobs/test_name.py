"""`noc name`, against a server of the tests' own."""

import json
import shutil

import pytest
from chat import after_its_terms, chat_server, completion
from planted import write_documents
from shop import page_data

from noc_core.naming import namer
from noc_core.naming.replies import name_in
from noc_core.naming.server import BadReplyError


@pytest.fixture
def chat():
    with chat_server() as server:
        yield server


@pytest.fixture
def labels(noc):
    return lambda model: {each["id"]: each["label"] for each in noc("topics", model, "--json")["topics"]}


@pytest.fixture
def name(noc, chat, shop_run, tmp_path):
    def run(*options, model=shop_run, exit_code=0):
        return noc("name", model, *chat.options, "-o", tmp_path / "named.noc", *options, exit_code=exit_code)

    return run


def test_leaves_are_named_first_and_parents_see_their_names(
    name, chat, labels, small_run, small_corpus, tmp_path, monkeypatch
):
    monkeypatch.setenv("NOC_LLM_API_KEY", "secret\n")
    chat.answer = lambda topic: f"Name {len(chat.requests)}x"
    planned = name("--corpus", small_corpus, "--dry-run", model=small_run).stdout.splitlines()
    assert not chat.requests and not list(tmp_path.iterdir())
    said = name("--corpus", small_corpus, model=small_run).stderr
    assert said.startswith(f"Sending to {chat.url}/chat/completions") and "5 quotes" in said
    assert ["subtopics" in each["topic"] for each in chat.requests] == [False] * 6 + [True] * 3
    assert [each["messages"] for each in chat.requests[:6]] == [
        json.loads(line)["messages"] for line in planned[:6]
    ]
    children = [child["name"] for each in chat.requests[6:] for child in each["topic"]["subtopics"]]
    assert sorted(children) == [f"Name {number}x" for number in range(1, 7)]
    for request in chat.requests:
        assert (request["path"], request["model"]) == ("/v1/chat/completions", "tiny")
        assert request["headers"]["Authorization"] == "Bearer secret" and len(request["topic"]["quotes"]) == 5
    named = labels(tmp_path / "named.noc")
    assert [named[json.loads(line)["topic"]] for line in planned] == [f"Name {n}x" for n in range(1, 10)]
    assert named[0] == "all topics" and [path.name for path in tmp_path.iterdir()] == ["named.noc"]


def test_a_users_name_is_never_replaced(noc, name, chat, labels, shop_run, tmp_path):
    noc("edit", shop_run, "--name", "1=Mine", "-o", tmp_path / "a.noc")
    name(model=tmp_path / "a.noc")
    assert len(chat.requests) == 2 and not any("quotes" in each["topic"] for each in chat.requests)
    first = shutil.copy(tmp_path / "named.noc", tmp_path / "b.noc")
    name(model=first)
    assert len(chat.requests) == 2 and labels(tmp_path / "named.noc") == labels(first)
    noc("edit", first, "--name", "2=Also mine", "-o", tmp_path / "a.noc")
    chat.answer = lambda topic: "Anew"
    name("--again", model=tmp_path / "a.noc")
    assert labels(tmp_path / "named.noc") == {0: "all topics", 1: "Mine", 2: "Also mine", 3: "Anew"}
    noc("edit", first, "--name", "2=", "--name", "1=", "-o", tmp_path / "a.noc")
    assert labels(tmp_path / "a.noc") == labels(shop_run) | {3: labels(first)[3]}
    noc("edit", first, "--merge", "2,3", "-o", tmp_path / "a.noc")
    assert not labels(tmp_path / "a.noc")[2].startswith("About")


def dripping(chat):
    while not chat.closing.wait(0.01):
        yield " "


FAILURES = {
    "an essay": lambda chat: "Here is a name:\nPhones",
    "no text": lambda chat: (200, completion(None), {}),
    "cut off": lambda chat: (200, completion("Phones and", "length"), {}),
    "a web page": lambda chat: (200, "<html>", {}),
    "endless": lambda chat: (200, iter(lambda: " " * 65536, None), {}),
    "an error": lambda chat: (500, "", {}),
    "busy": lambda chat: (429, "", {"Retry-After": "0"}),
    "silence": lambda chat: chat.closing.wait() and "Late",
    "a trickle": lambda chat: (200, dripping(chat), {}),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_keeps_the_label_and_only_that_topic_is_asked_again(
    name, chat, labels, shop_run, tmp_path, failure
):
    before = labels(shop_run)
    chat.answer = lambda topic: (
        FAILURES[failure](chat) if topic["key terms"] == before[2] else after_its_terms(topic)
    )
    is_slow = failure in ("silence", "a trickle")
    said = name("--llm-timeout", 0.3 if is_slow else 60).stderr
    after, asked = labels(tmp_path / "named.noc"), len(chat.requests)
    assert "topic 2 keeps its label" in said and after[2] == before[2]
    lacking = [before[topic] for topic in (1, 2, 3) if after[topic] == before[topic]]
    assert is_slow or lacking == [before[2]]  # on a slow machine, the others may time out too
    chat.answer = after_its_terms
    name()
    assert is_slow or [each["topic"]["key terms"] for each in chat.requests[asked:]] == lacking
    assert all(labels(tmp_path / "named.noc")[topic].startswith("About") for topic in (1, 2, 3))


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(401, "NOC_LLM_API_KEY"), (404, "Check --llm-url"), (302, "no redirect"), (500, "in a row")],
)
def test_a_stopped_command_writes_no_model_and_resumes(name, chat, tmp_path, monkeypatch, status, remedy):
    monkeypatch.setenv("NOC_LLM_API_KEY", "secret")
    monkeypatch.setattr(namer, "MOST_SILENCES", 2)
    refusal = (
        status,
        json.dumps({"error": {"message": "Bad secret\x1b[2J"}}),
        {"Location": f"{chat.url}/other"},
    )
    chat.answer = lambda topic: refusal if len(chat.requests) > 1 else after_its_terms(topic)
    said = name(exit_code=1).stderr
    assert remedy in said and f"{status} (Bad ..." in said and "secret" not in said and "\x1b" not in said
    assert not (tmp_path / "named.noc").exists()
    chat.answer, chat.requests = after_its_terms, []
    assert "Named 3 topic(s)." in name().stderr and len(chat.requests) == 2


def test_topics_never_share_a_name_and_it_stays_text(noc, name, chat, labels, shop_run, tmp_path):
    markup = "=1+1 </script><b>$(x)</b>"
    chat.answer = lambda topic: markup
    name()
    before, after = labels(shop_run), labels(tmp_path / "named.noc")
    assert sorted(after[topic] == f"{markup} ({before[topic]})" for topic in (1, 2, 3)) == [False, True, True]
    assert len(chat.requests) == 5 and markup in chat.requests[2]["messages"][0]["content"]
    noc("report", tmp_path / "named.noc", "-o", tmp_path / "page.html")
    assert markup in [topic["label"] for topic in page_data(tmp_path / "page.html")["topics"]]


def test_a_name_gives_away_nothing_of_one_document(noc, name, chat, labels, shop_run, tmp_path):
    text = "The screen and charger of Okonkwo, jo@example.org, 555 867 5309, 4111-1111-1111-1111, pin 7731."
    corpus = write_documents(tmp_path / "in.jsonl", [{"text": text}])
    for reply, is_kept in [("Okonkwo", False), ("Pin-free 7731", False), ("The screen and more", True)]:
        chat.answer = lambda topic, reply=reply: reply if "quotes" in topic else after_its_terms(topic)
        name("--corpus", corpus)
        assert (reply in labels(tmp_path / "named.noc").values()) == is_kept
    sent = json.dumps([each["messages"] for each in chat.requests])
    assert "Okonkwo" in sent and not any(part in sent for part in ("example.org", "5309", "4111"))


def test_a_drop_withholds_its_words_from_names_too(noc, name, chat, labels, shop_run, tmp_path):
    topics = noc("topics", shop_run, "--top", 30, "--json")["topics"][1:]
    books, other = sorted(topics, key=lambda topic: "novel" not in str(topic["words"]))[:2]
    chat.answer = lambda topic: (
        "Not a Novel" if topic["key terms"] == other["label"] else after_its_terms(topic)
    )
    name()
    noc("edit", tmp_path / "named.noc", "--drop", books["id"], "-o", tmp_path / "less.noc")
    assert labels(tmp_path / "named.noc")[other["id"]] == "Not a Novel"
    assert "Novel" not in labels(tmp_path / "less.noc")[other["id"]]


def test_a_server_on_this_machine_is_reached_without_a_proxy(name, chat, closed_port, monkeypatch):
    for variable, value in {
        "http_proxy": closed_port,
        "no_proxy": "",
        "NO_PROXY": "",
        "NOC_LLM_API_KEY": "",
    }.items():
        monkeypatch.setenv(variable, value)
    name("--llm-url", chat.url.removesuffix("v1"))
    assert [(each["path"], each["headers"]["Authorization"]) for each in chat.requests] == [
        ("/v1/chat/completions", None)
    ] * 3


def test_bad_requests_send_nothing(noc, refused, name, chat, shop_run, closed_port, tmp_path, monkeypatch):
    command = "name", shop_run, *chat.options
    assert "Add -o" in refused(*command)
    assert "also an input" in refused(*command, "-o", shop_run / "model.noc")
    assert "--llm-url" in noc("name", shop_run, "--llm-model", "tiny", exit_code=2).stderr
    for url in (
        "127.0.0.1:1",
        "file:///v1",
        "http://",
        "http://127.0.0.1:x",
        chat.url.replace("//", "//a:secret@"),
    ):
        assert "secret" not in (said := refused(*command, "--llm-url", url)) and "--llm-url must" in said
    assert "Cannot reach" in name("--llm-url", closed_port, exit_code=1).stderr
    monkeypatch.setenv("NOC_LLM_API_KEY", "a\nb")
    assert "Set it again" in refused(*command, "-o", tmp_path / "a.noc") and not chat.requests


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('  "Battery  life."\n', "Battery life"),
        ("**Name:** Battery life", "Battery life"),
        ("## Battery life", "Battery life"),
        ("<think>Phones?\nNo.</think>\n\nBattery life", "Battery life"),
        ("C# and .NET", "C# and .NET"),
        ("「電池の寿命」", "電池の寿命"),
        ("I/O errors", "I/O errors"),
    ],
)
def test_a_name_is_unwrapped(reply, expected):
    assert name_in(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "...",
        "42",
        "a " * 9,
        "x" * 61,
        "A\x1b[2J",
        "A\u202eB",
        "A\ud800",
        '{"name": "A"}',
        "I cannot help.",
        "Sure:",
    ],
    ids=ascii,
)
def test_anything_else_is_refused(reply):
    with pytest.raises(BadReplyError):
        name_in(reply)
