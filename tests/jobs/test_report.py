"""The page, in headless Chromium. Every test also fails on a console error or a network request."""

import json
import re
import shutil

import pytest
from everyday import reviews
from planted import planted_documents, write_documents
from playwright.sync_api import expect, sync_playwright

from noc_core.report.examples import excerpt

MARKUP = '</script><img src="x" onerror="document.title=1"><!--$style'


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "These tests need chromium on PATH (apt install chromium)."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    faults, pages = [], []

    def open_page(path, address="", **options):
        page = browser.new_page(reduced_motion="reduce", **options)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url)
        )
        page.goto(path.as_uri() + address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="module")
def report(noc, small_run, small_corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    noc("report", small_run, "-o", path, "--corpus", small_corpus)
    return path


@pytest.fixture(scope="module")
def topics(noc, small_run):
    return noc("topics", small_run, "--json", "--top", 14)["topics"]


@pytest.fixture(scope="module")
def leaf(topics):
    return max((topic for topic in topics if topic["level"] == 2), key=lambda topic: topic["tokens"])


def link(page, view, topic_id):
    return page.locator(f'{view} a[href="#topic-{topic_id}"]')


def texts(entries):
    return [entry["text"] for entry in entries]


def test_a_deep_link_shows_the_topic_of_the_json(visit, report, leaf):
    page = visit(report, f"#topic-{leaf['id']}")
    expect(page.locator("#label")).to_have_text(leaf["label"])
    expect(page.locator("#facts")).to_contain_text(re.compile(rf"Topic {leaf['id']}.*coherence"))
    expect(link(page, "#outline", leaf["id"])).to_have_attribute("aria-selected", "true")
    expect(page.locator("#phrases .text")).to_have_text(texts(leaf["phrases"]))
    marked = page.locator("#examples mark").all_text_contents()
    assert page.locator("#examples figure").count() == 3 and {*marked} <= {*texts(leaf["phrases"])} and marked
    page.locator("#balance").fill("1")
    expect(page.locator("#words .text")).to_have_text(texts(leaf["words"]))
    page.locator("#balance").fill("0")
    expect(page.locator("#words .text")).not_to_have_text(texts(leaf["words"]))
    page.goto(report.as_uri() + "#topic-9999")
    expect(page.locator("#notice")).to_have_text("This model has no topic 9999.")


def test_expand_and_collapse(visit, report, topics, leaf):
    page = visit(report)
    rows = page.get_by_role("treeitem")
    expect(rows).to_have_count(sum(topic["level"] < 2 for topic in topics))
    link(page, "#outline", leaf["parent"]).locator(".twist").click()
    expect(link(page, "#outline", leaf["id"])).to_be_visible()
    page.locator("#collapse").click()
    expect(link(page, "#outline", leaf["id"])).to_have_count(0)
    page.locator("#expand").click()
    expect(rows).to_have_count(len(topics))
    expect(page.locator("#plots").get_by_role("img", name="Topics: from")).to_be_visible()


def test_search(visit, report, topics, leaf):
    page = visit(report)
    page.keyboard.press("/")
    phrase = leaf["phrases"][0]["text"]
    page.keyboard.type(phrase.upper())
    expect(link(page, "#outline", leaf["id"]).locator(".match")).to_contain_text(phrase)
    assert page.get_by_role("treeitem").count() < len(topics)
    page.keyboard.press("Enter")
    uses = [
        (each["count"], topic["label"])
        for topic in topics
        for each in topic["phrases"]
        if phrase in each["text"]
    ]
    expect(page.locator("#label")).to_have_text(max(uses)[1])
    page.locator("#search").fill("zzqx (")
    expect(page.locator("#found")).to_have_text("No topics found")
    page.locator("#search").fill("")
    expect(page.locator("#found")).to_be_empty()


def test_the_map_follows_size_and_zooms(visit, report, topics, leaf):
    page = visit(report)
    sizes = {topic["id"]: 0 for topic in topics if topic["level"] == 1}
    for topic in topics[1:]:
        sizes[topic["parent"] or topic["id"]] += topic["tokens"]
    whole = page.locator("#map").bounding_box()
    for topic_id, size in sizes.items():
        box = link(page, "#map", topic_id).bounding_box()
        share = (box["width"] + 4) * (box["height"] + 4) / whole["width"] / whole["height"]
        assert share == pytest.approx(size / sum(sizes.values()), abs=0.005)
    link(page, "#map", leaf["id"]).click()
    expect(page.locator("#map a")).to_have_count(sum(topic["parent"] == leaf["parent"] for topic in topics))
    page.go_back()
    expect(page.locator("#label")).to_have_text("all topics")


def test_by_keyboard(visit, report, topics, leaf):
    page = visit(report)
    above = [row.get_attribute("href") for row in page.get_by_role("treeitem").all()]
    downs = ["ArrowDown"] * (1 + above.index(f"#topic-{leaf['parent']}"))
    for key in ["/", *downs, "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#crumbs a")).to_have_count(3)
    expect(page.locator('[aria-selected="true"]')).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#crumbs a")).to_have_count(2)
    for key in ["ArrowLeft", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(page.get_by_role("treeitem")).to_have_count(sum(topic["level"] < 2 for topic in topics))


def test_narrow_and_dark(visit, report, leaf):
    page = visit(report, f"#topic-{leaf['id']}", viewport={"width": 340, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")


def test_markup_is_shown_as_text(noc, visit, tmp_path):
    documents = [
        {
            "id": MARKUP + each["id"],
            "text": MARKUP,
            "tokens": [[f"<i>{each['label']}", MARKUP + each["label"]]] * 9,
        }
        for each in reviews(60)
    ]
    corpus = write_documents(tmp_path / "corpus.jsonl", documents)
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 5, "--depth", 2)
    noc("report", tmp_path / "run", "-o", tmp_path / "a.html", "--corpus", corpus, "--title", MARKUP)
    page = visit(tmp_path / "a.html")
    page.get_by_role("treeitem").nth(1).click()
    for place in ["h1", "#label", "#words", "#phrases", "#examples figcaption", "#examples blockquote"]:
        expect(page.locator(place).first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0 and page.title().startswith(MARKUP)


def test_a_lone_model_of_one_document(noc, visit, tmp_path):
    noc("train", write_documents(tmp_path / "a.jsonl", [{"text": "cat"}]), "-o", tmp_path, "--sweeps", 1)
    noc("report", shutil.copy(tmp_path / "model.noc", tmp_path / "cats.noc"), "-o", tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    expect(page.locator("h1")).to_have_text("cats")
    expect(page.locator("#training")).to_be_hidden()
    assert "End -o in .html" in noc("report", tmp_path, "-o", tmp_path / "a.jsonl", exit_code=2).stderr


def test_changes_and_damaged_metrics(noc, visit, small_run, leaf, tmp_path, caplog):
    shutil.copy(small_run / "model.noc", tmp_path)
    topic = {"id": leaf["id"], "words": [MARKUP], "share_change": 0.02, "new_phrases": ["solid state"]}
    gone = topic | {"id": 999, "into": leaf["parent"]}
    moved = {"id": leaf["id"], "from": 0, "to": leaf["parent"]}
    changes = {"born": [topic], "kept": [topic], "merged": [gone], "retired": [gone], "moved": [moved]}
    (tmp_path / "changes.json").write_text(json.dumps({"format": 1, "version": 3, "previous": 2, **changes}))
    (tmp_path / "metrics.jsonl").write_text('{"sweeps": ')
    noc("report", tmp_path, "-o", tmp_path / "a.html")
    assert "metrics.jsonl is damaged" in caplog.text
    page = visit(tmp_path / "a.html")
    for text in ["from version 2 to 3", "+2.00 points", "solid state", f"Topic 999: {MARKUP}", "Moved (1)"]:
        expect(page.locator("#changes")).to_contain_text(text)
    link(page, "#changes", leaf["id"]).first.click()
    expect(page.locator("#label")).to_have_text(leaf["label"])


def test_300_topics_take_under_5_mb(noc, visit, tmp_path):
    corpus = write_documents(tmp_path / "corpus.jsonl", planted_documents(20, 15, 1500))
    noc("train", corpus, "-o", tmp_path, "--model", "pdlda", "--topics", 300, "--sweeps", 2)
    noc("report", tmp_path, "-o", tmp_path / "a.html", "--corpus", corpus)
    assert (tmp_path / "a.html").stat().st_size < 5_000_000
    page = visit(tmp_path / "a.html")
    expect(page.get_by_role("treeitem")).to_have_count(301)
    expect(page.locator("#facts")).to_contain_text("The root has no words")
    page.locator("#map a").first.click()
    expect(page.locator("#examples figure")).to_have_count(3)


def test_an_excerpt_marks_phrases_where_they_are_thickest():
    text = (
        "Filler words. " * 60 + "A Hard\n drive, not hard. Drive E\u0301te\u0301 hardly" + " more filler" * 60
    )
    parts = excerpt(text, {"hard drive": "phrase", "hard": "word", "été": "word"})
    assert [part for part in parts if part[1]] == [
        ("Hard drive", "phrase"),
        ("hard", "word"),
        ("Été", "word"),
    ]
    shown = "".join(part for part, _ in parts)
    assert shown.startswith("… ") and shown.endswith(" …") and len(shown) < 400
