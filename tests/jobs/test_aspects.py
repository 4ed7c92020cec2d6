"""A guide's aspects: how they are learnt, and what each command makes of them."""

import csv
import io
import json
import random
from collections import Counter

import pytest
from complaints import ASPECT_SEEDS, complaints, tickets, write_guide
from planted import write_documents
from tiers import SEEDS
from toy_embedder import ToyEncoder, requests, words_of

from noc_core import TopicModel
from noc_core.aspects import sample
from noc_core.reading.documents import Document

NEW = list(complaints(200, seed=9))


def write_complaints(path, documents):
    return write_documents(
        path, ({key: each[key] for key in ("id", "text", "product")} for each in documents)
    )


@pytest.fixture(scope="module")
def folder(noc, tmp_path_factory):
    """Holds `in.jsonl`, `new.jsonl`, `guide.toml` and their `run`."""
    folder = tmp_path_factory.mktemp("aspects")
    write_complaints(folder / "new.jsonl", NEW)
    corpus = write_complaints(folder / "in.jsonl", complaints(400))
    guide = write_guide(folder / "guide.toml", aspects=ASPECT_SEEDS)
    noc("train", corpus, "-o", folder / "run", "--guide", guide, "--sweeps", 10)
    return folder


def quotes(noc, model, corpus, *options):
    rows = map(json.loads, noc("infer", model, corpus, *options).stdout.splitlines())
    return [{each["name"]: each["quote"] for each in row["aspects"]} for row in rows]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def guide_of(**aspects):
    return {"aspect": [{"name": name, "words": words} for name, words in aspects.items()]}


@pytest.mark.parametrize("seed", SEEDS)
def test_aspects_cut_across_products_with_or_without_a_seed_word(seed):
    texts = [each["text"] for each in complaints(400, seed)]
    model = TopicModel(guide=guide_of(**ASPECT_SEEDS), sweeps=10, seed=seed).fit(texts)
    rows = model.document_table([each["text"] for each in NEW]).to_dict("records")
    found = [{name: row[f"quote_{name}"] for name in row["aspects"].split("; ") if name} for row in rows]
    assert found == [each["quotes"] for each in NEW]
    assert sum(len(each) == 2 for each in found) > 3
    assert sum(not quote.startswith("Well") for each in found for quote in each.values()) > 10


def test_an_aspect_does_not_spread_over_the_one_product_that_mentions_it():
    draw = random.Random(0)
    texts = [each["text"].replace(".", ",") for each in tickets(600, 0, lambda *_: "")]
    texts = [text + " battery" * ("screen" in text and draw.random() < 0.2) for text in texts]
    found = TopicModel(guide=guide_of(Battery=["battery"]), sweeps=1).fit(texts).document_table(texts).aspects
    assert list(found == "Battery") == ["battery" in text for text in texts]


def test_a_footer_mentions_no_aspect_but_a_stock_complaint_does():
    footer = (
        "This message is confidential and meant for its addressee. If its delivery to you was a mistake, "
        "please tell the sender at once and destroy every copy that you hold."
    )
    texts = [
        each["text"] for each in tickets(300, 0, lambda n, _: [footer, "The delivery was late.", ""][n % 3])
    ]
    model = TopicModel(guide=guide_of(Delivery=["delivery"]), sweeps=1).fit(texts)
    assert list(model.document_table(texts).quote_Delivery) == ["", "The delivery was late.", ""] * 100


def test_an_embedder_finds_an_aspect_in_words_that_the_corpus_lacks():
    def texts(seed, dialects):
        usual = requests(300, seed, subjects=("trip", "cook", "ball"))
        paying = requests(300, seed, dialects, subjects=("pay",))
        return [
            f"{own['text']} . {pay['text'] * (n % 4 == 0)}"
            for n, (own, pay) in enumerate(zip(usual, paying, strict=True))
        ]

    guide = guide_of(Pay=words_of("pay", "xa")[:3])
    model = TopicModel(guide=guide, embedder=ToyEncoder(), sweeps=1).fit(texts(0, ["xa"]))
    found = model.document_table(texts(1, ["zu"])).quote_Pay
    assert not any(quote for number, quote in enumerate(found) if number % 4)
    assert sum(quote.startswith("payzu") for quote in found) > 0.5 * 75


def test_a_quote_is_one_sentence_as_it_was_written_and_is_safe_in_a_table(noc, folder, tmp_path):
    texts = [
        "Fine lid.\n\nIt's NOT really worth\nit! The spout.",
        "<p>The lid</p><p>=Overpriced &amp; ugly</p>",
        "Worth a look, or not. Worth it.",
        "",
    ]
    corpus = write_documents(tmp_path / "odd.jsonl", [{"text": text, "aspects": "mine"} for text in texts])
    wanted = [{"Price": "It's NOT really worth it!"}, {"Price": "=Overpriced & ugly"}, {}, {}]
    assert quotes(noc, folder / "run", corpus, "--keep", "aspects") == wanted
    noc("infer", folder / "run", corpus, "--keep", "aspects", "-o", tmp_path / "out.csv")
    row = table((tmp_path / "out.csv").read_text())[1]
    assert (row["aspects"], row["quote_Price"], row["input_aspects"]) == (
        "Price",
        "'=Overpriced & ugly",
        "mine",
    )


def test_a_breakdown_counts_each_document_under_all_of_its_aspects(noc, folder):
    rows = table(
        noc("breakdown", folder / "run", folder / "new.jsonl", "--by", "product", "--aspects").stdout
    )
    planted = Counter((name, each["product"]) for each in NEW for name in each["quotes"])
    assert {(row["aspect"], row["product"]): int(row["documents"]) for row in rows} == planted
    assert {row["out_of"] for row in rows} == {"50"}
    assert [(row["aspect"], row["product"]) for row in rows if row["finding"]] == [("Price", "phone")]


def test_aspects_outlast_edits_but_a_dropped_topic_is_not_quoted(noc, folder, tmp_path):
    edited, corpus = tmp_path / "edited.noc", folder / "new.jsonl"
    topics = [json.loads(line)["topic"] for line in noc("infer", folder / "run", corpus).stdout.splitlines()]
    noc("edit", folder / "run", "--drop", topics[0], "-o", edited)
    wanted = [{} if topic == topics[0] else each["quotes"] for topic, each in zip(topics, NEW, strict=True)]
    assert quotes(noc, edited, corpus) == wanted != [each["quotes"] for each in NEW]
    rows = table(noc("breakdown", edited, corpus, "--by", "product", "--aspects").stdout)
    assert sum(int(row["documents"]) for row in rows) == sum(map(len, wanted))


@pytest.mark.thorough
def test_a_store_remembers_its_aspects_and_takes_new_ones(noc, folder, tmp_path):
    store, corpus = tmp_path / "store", folder / "new.jsonl"
    noc("retrain", store, folder / "in.jsonl", "--guide", folder / "guide.toml", "--sweeps", 10)
    noc("retrain", store, folder / "in.jsonl", corpus)
    assert quotes(noc, store, corpus) == [each["quotes"] for each in NEW]
    guide = write_guide(tmp_path / "guide.toml", aspects={"Cost": ASPECT_SEEDS["Price"]})
    noc("retrain", store, folder / "in.jsonl", corpus, "--guide", guide)
    assert [each.get("Cost") for each in quotes(noc, store, corpus)] == [
        each["quotes"].get("Price") for each in NEW
    ]


@pytest.mark.thorough
def test_another_runner_gives_the_same_model_and_quotes_with_no_further_job(noc, folder, tmp_path):
    local = "--runner", "local", "--workers", 2
    train = "train", folder / "in.jsonl", "--sweeps", 10, "-o"
    noc(*train, tmp_path / "local", "--guide", folder / "guide.toml", *local)
    noc(*train, tmp_path / "plain")
    assert (tmp_path / "local/model.noc").read_bytes() == (folder / "run/model.noc").read_bytes()
    assert quotes(noc, folder / "run", folder / "new.jsonl", *local) == [each["quotes"] for each in NEW]
    jobs = [(run / "metrics.jsonl").read_text().count("\n") for run in (folder / "run", tmp_path / "plain")]
    assert jobs[0] == jobs[1]


def test_the_sample_is_bounded_and_takes_from_all_of_a_sorted_corpus(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_BYTES", 2000)
    sampler = sample.Sampler()
    for _ in sampler.watch(
        Document("", f"{number // 1000} is the part of {number}.") for number in range(4000)
    ):
        assert sum(map(len, sampler._parts.values())) < 2 * 2000 + 100
    parts = Counter(part[0][0] for part in sampler.take().sentences())
    assert len(sampler.take().text) <= 2000 and len(parts) == 4 and min(parts.values()) > 10


def test_seeds_that_cannot_be_found_are_named(caplog):
    guide = guide_of(Odd=["the", "order 12345678"], Absent=["zeppelin"])
    model = TopicModel(guide=guide, sweeps=1).fit(["The order 7 came. The lid broke."] * 3)
    assert list(model.document_table(["The order 8.", "A zeppelin!"]).aspects) == ["", "Absent"]
    assert "the, order 12345678" in caplog.text and "'Absent' has a seed word in none" in caplog.text


@pytest.mark.parametrize(
    ("guide", "cause"),
    [
        ('[[aspect]]\nname="a"', "has no seed words"),
        ('[aspect]\nname="a"\nwords=["x"]', "double brackets"),
        ('[[aspect]]\nname="a"\nwords=["x"]\nparent="b"', "'parent' is not understood"),
        ('[[aspect]]\nname="a"\nwords=["x"]\n[[aspect]]\nname="A"\nwords=["y"]', "two aspects named"),
        ("".join(f'[[aspect]]\nname="{n}"\nwords=["x"]\n' for n in range(101)), "may have 100"),
    ],
    ids=range(5),
)
def test_a_bad_aspect_is_refused(refused, small_corpus, tmp_path, guide, cause):
    (tmp_path / "guide.toml").write_text(guide)
    assert cause in refused("train", small_corpus, "-o", tmp_path / "run", "--guide", tmp_path / "guide.toml")


def test_a_breakdown_of_aspects_needs_some_and_takes_no_level(refused, folder, small_run):
    arguments = folder / "new.jsonl", "--by", "product", "--aspects"
    assert "[[aspect]]" in refused("breakdown", small_run, *arguments)
    assert "--level" in refused("breakdown", folder / "run", *arguments, "--level", 1)
