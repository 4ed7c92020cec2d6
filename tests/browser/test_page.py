"""The tree: its map, outline and figures."""

import json
import shutil

import pytest
from everyday import reviews
from planted import planted_documents, write_documents
from selenium.webdriver import Keys
from shop import MARKUP

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def tree(report, small_run, small_corpus):
    return report(small_run, "--corpus", small_corpus)


@pytest.fixture(scope="module")
def topics(noc, small_run):
    return noc("topics", small_run, "--json", "--top", 14)["topics"]


@pytest.fixture(scope="module")
def leaf(topics):
    return max((topic for topic in topics if topic["level"] == 2), key=lambda topic: topic["tokens"])


def link(view, topic):
    return f'{view} a[href="#topic-{topic}"]'


def test_a_deep_link_shows_the_topic_of_the_json(page, tree, leaf):
    page.open(tree, f"#topic-{leaf['id']}")
    assert page.text("#label") == leaf["label"] and page.driver.title == f"{leaf['label']} · run"
    assert page.find(link("#outline", leaf["id"])).get_attribute("aria-selected") == "true"
    assert page.texts("#phrases .text") == [phrase["written"] for phrase in leaf["phrases"]]
    words = [word["text"] for word in leaf["words"]]
    assert page.texts("#words .text") == words
    page.fill("#balance", "0")
    assert page.texts("#words .text") != words
    assert len(page.texts("#documents li")) == 5 and page.texts("#documents mark")
    assert "--full-text" in page.text("#documents-card > p")
    page.go(9999)
    assert page.text("#notice") == "This model has no topic 9999."


def test_shares_add_up(page, tree, topics):
    page.open(tree)
    page.click("#expand")
    assert page.text("#found") == "Share of documents"
    levels = page.run(
        "return [...document.querySelectorAll('#outline a')].map((row) => Number(row.ariaLevel))"
    )
    shares = [round(10 * float(text.strip("%"))) for text in page.texts("#outline .count")]
    assert shares[0] == 1000 and len(shares) >= len(topics)
    for row, level in enumerate(levels):
        end = next((later for later in range(row + 1, len(levels)) if levels[later] <= level), len(levels))
        parts = [shares[below] for below in range(row + 1, end) if levels[below] == level + 1]
        assert not parts or sum(parts) == shares[row]
    page.click("#collapse")
    assert len(page.texts("#outline a")) == sum(level < 3 for level in levels)


def test_the_map_follows_size_and_zooms(page, report, small_run, topics, leaf):
    page.open(report(small_run))
    assert "--corpus" in page.text("#documents-card") and page.texts("#plots svg")
    whole = page.find("#map").rect
    for topic in (topic for topic in topics if topic["level"] == 1):
        box = page.find(link("#map", topic["id"])).rect
        share = (box["width"] + 4) * (box["height"] + 4) / whole["width"] / whole["height"]
        assert share == pytest.approx(topic["documents"] / topics[0]["documents"], abs=0.005)
    page.click(link("#map", leaf["id"]))
    assert len(page.texts("#map .name:not(.rest)")) == sum(
        topic["parent"] == leaf["parent"] for topic in topics
    )
    page.driver.back()
    page.settle()
    assert page.text("#label") == "all topics" and not page.has_focus("body")


def test_by_keyboard(page, tree):
    page.open(tree)
    page.press("/", Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.ENTER)
    assert len(page.texts("#crumbs a")) == 3 and page.has_focus('[aria-selected="true"]')
    page.press(Keys.ESCAPE)
    assert len(page.texts("#crumbs a")) == 2
    page.press(Keys.LEFT, Keys.LEFT)
    assert not page.texts('#outline [aria-level="3"]')


@pytest.mark.parametrize("selector", ["#crumbs a", "#facts a", "#facts span a", "#map a"])
def test_a_link_that_is_redrawn_passes_the_focus_on(page, tree, leaf, selector):
    page.open(tree, f"#topic-{leaf['id']}")
    page.find(selector).send_keys(Keys.ENTER)
    page.settle()
    assert not page.has_focus("body")
    page.press(Keys.ESCAPE)
    assert not page.has_focus("body")


def test_on_a_phone(page, tree, topics, leaf):
    page.open(tree, width=340)
    for topic in topics[1:]:
        name = page.text(link("#map", topic["id"]) + " .name")
        assert topic["label"].startswith(name)
    page.click(link("#map", leaf["id"]))
    assert 0 <= page.top("#label") < 100
    assert page.run("return document.documentElement.scrollWidth") <= 340


def test_the_theme_lasts(page, tree):
    page.open(tree)
    before = page.find("body").value_of_css_property("background-color")
    page.click("#theme")
    after = page.find("body").value_of_css_property("background-color")
    page.open(tree)
    assert page.find("body").value_of_css_property("background-color") == after != before


def test_markup_is_shown_as_text(noc, page, report, tmp_path):
    documents = [
        {
            "id": MARKUP + each["id"],
            "text": MARKUP,
            MARKUP: MARKUP + each["label"],
            "tokens": [[f"<i>{each['label']}", MARKUP + each["label"]]] * 9,
        }
        for each in reviews(60)
    ]
    corpus = write_documents(tmp_path / "corpus.jsonl", documents)
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 5, "--depth", 2)
    page.open(report(tmp_path / "run", "--corpus", corpus, "--title", MARKUP, "--full-text", "--by", MARKUP))
    assert MARKUP in page.text("#movers") and MARKUP in page.text("#part-charts")
    page.click("#outline a:nth-child(2)")
    page.search(MARKUP)
    page.click("#documents a")
    places = (
        "h1 #label #words #phrases #best .caption blockquote .column #own-chart #document-id #text #copies"
    )
    for place in places.split():
        assert MARKUP in page.text(place), place
    assert page.run("return document.images.length") == 0 and page.driver.title.endswith(MARKUP)


def test_a_lone_model_of_one_document(noc, page, report, tmp_path):
    corpus = write_documents(tmp_path / "a.jsonl", [{"text": "cat", "day": "2024-03-25"}])
    noc("train", corpus, "-o", tmp_path, "--sweeps", 1)
    model = shutil.copy(tmp_path / "model.noc", tmp_path / "cats.noc")
    page.open(report(model, "--corpus", corpus, "--by", "day", "--period", "week"))
    assert page.text("h1") == "cats" and not page.texts("#training") and page.text("blockquote") == "cat"


def test_an_old_model_is_measured_in_documents_too(page, report, request):
    page.open(report(request.config.rootpath / "tests/formats/1/noc-buddy.noc"))
    assert page.text("#found") == "Share of training documents"
    assert "24 training documents" in page.text("#facts")


def test_changes_and_damaged_metrics(page, report, small_run, leaf, tmp_path, caplog):
    shutil.copy(small_run / "model.noc", tmp_path)
    phrase = leaf["phrases"][0]["written"]
    topic = {"id": leaf["id"], "words": [MARKUP], "share_change": 0.02}
    topic["new_phrases"] = [phrase, "solid state"]
    gone = topic | {"id": 999, "into": leaf["parent"]}
    moved = {"id": leaf["id"], "from": 0, "to": leaf["parent"]}
    changes = {"born": [topic], "kept": [topic], "merged": [gone], "retired": [gone], "moved": [moved]}
    (tmp_path / "changes.json").write_text(json.dumps({"format": 1, "version": 3, "previous": 2, **changes}))
    (tmp_path / "metrics.jsonl").write_text('{"sweeps": ')
    page.open(report(tmp_path))
    assert "metrics.jsonl is damaged" in caplog.text
    for text in ["from version 2 to 3", "+2.00 points", phrase, f"Topic 999: {MARKUP}", "Moved (1)"]:
        assert text in page.text("#changes")
    assert "solid state" not in page.text("#changes")  # only a phrase that the model may show is listed
    page.click(link("#changes", leaf["id"]))
    assert page.text("#label") == leaf["label"]


def test_300_topics_take_under_5_mb(noc, page, report, tmp_path):
    corpus = write_documents(tmp_path / "corpus.jsonl", planted_documents(20, 15, 1500))
    noc("train", corpus, "-o", tmp_path, "--model", "pdlda", "--topics", 300, "--sweeps", 2)
    path = report(tmp_path, "--corpus", corpus)
    assert path.stat().st_size < 5_000_000
    page.open(path)
    assert len(page.texts("#outline .name:not(.rest)")) == 301 and "no words" in page.text("#remark")
