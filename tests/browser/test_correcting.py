"""Edits, the commands that make them, and what a store shows of its changes."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from planted import write_documents
from selenium.webdriver import ActionChains, Keys
from shop import MARKUP, shop_documents

pytestmark = pytest.mark.browser

RANDOM_PLANS = """() => {
let seed = 1;
const draw = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
const plans = Array.from({ length: 12 }, () => {
  plan = new Map();
  for (let step = 0; step < 9; step++) {
    const kind = draw(["move", "move", "move", "merge", "merge", "drop"]);
    const edit = { kind, id: draw(data.topics.slice(1)).id, to: draw(data.topics).id };
    if (isSound(withEdit(edit))) plan = withEdit(edit);
  }
  const left = data.topics.slice(1).filter((topic) => !isGone(topic));
  const parentOf = (topic) => lineOf(topic).slice(1).find((above) => !isGone(above));
  return [commandText(), left.map((topic) => [topic.id, parentOf(topic).id])];
});
return JSON.stringify(plans);
}"""


def commands(text):
    """Gives the arguments with which a shell would call noc."""
    script = "noc() { printf '%s\\n' \"$@\" ''; }; " + text
    printed = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    return [call.splitlines() for call in printed.strip().split("\n\n")]


def rename(page, topic, name):
    page.go(topic)
    page.click("#rename")
    page.fill("#new-name", name)
    page.press(Keys.ENTER)


def test_topics_that_start_alike_are_told_apart(page, whole, ids):
    page.open(whole, f"#topic-{ids['phone']}")
    first, second, *_ = page.text("#label").split(", ")
    assert page.texts("#crumbs a")[-1] == first
    rename(page, ids["book"], first)
    page.go(ids["phone"])
    assert page.texts("#crumbs a")[-1] == f"{first}, {second}"


def test_the_commands_make_the_edits_and_rebuild_the_page(
    noc, page, shop_run, shop_corpus, ids, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(shop_run, "Jo's $run")
    name, path = f"it's $(echo a) `echo b` \\ ! = {MARKUP}", tmp_path / "my page.html"
    noc("report", "Jo's $run", "-o", path.name, "--corpus", shop_corpus, "--by", "rating", "--full-text")
    page.open(path)
    rename(page, ids["phone"], name)
    assert page.text("#label") == name and name in page.text("#outline") and page.has_focus("#rename")
    page.go(ids["book"])
    page.click("#merge")
    page.press("echo", Keys.ENTER)
    assert name in page.text("#fate") and not page.has_focus("body")
    page.go(ids["kitchen"])
    page.click("#move")
    page.press(str(ids["phone"]), Keys.DOWN, Keys.ENTER)
    calls = commands(page.text("#command"))
    rename(page, ids["kitchen"], "Too late for the command")
    for arguments in calls:
        noc(*arguments)
    topics = noc("topics", "Jo's $run-edited.noc", "--json")["topics"][1:]
    assert [(each["id"], each["parent"]) for each in topics] == [
        (ids["phone"], 0),
        (ids["kitchen"], ids["phone"]),
    ]

    page.open(path, f"#topic-{ids['phone']}")
    assert page.text("#edit-count") == "1 edit" and "Too late" in page.text("#command")
    page.run("localStorage.clear()")
    page.reload()
    assert page.text("#label") == name and page.texts("#own-chart svg") and not page.texts("#edits")
    assert page.run("return document.images.length") == 0


def test_noc_edit_makes_the_tree_that_the_page_planned(noc, page, report, small_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page.open(report(small_run))
    for text, parents in json.loads(page.driver.script.execute(RANDOM_PLANS)["value"]):
        noc(*commands(text)[0])
        topics = noc("topics", "run-edited.noc", "--json")["topics"][1:]
        assert {topic["id"]: topic["parent"] for topic in topics} == dict(parents), text


def test_a_split_names_the_corpus(page, whole, report, shop_run, shop_corpus, ids):
    page.open(whole, f"#topic-{ids['book']}")
    page.click("#split")
    assert commands(page.text("#command"))[0][2:6] == [
        "--split",
        str(ids["book"]),
        "--corpus",
        str(shop_corpus),
    ]
    page.open(report(shop_run, "--title", "No corpus"), f"#topic-{ids['book']}")
    page.click("#split")
    page.press("a b", Keys.ENTER)
    assert commands(page.text("#command"))[0][2:6] == ["--split", str(ids["book"]), "--corpus", "a b"]


def test_no_edit_is_lost_to_another_tab_or_to_undo(page, whole, ids):
    page.open(whole)
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    try:
        page.open(whole)
        rename(page, ids["book"], "Books")
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)
    page.until(lambda: "Books" in page.text("#outline"))
    rename(page, ids["phone"], "Phones")
    page.go(ids["kitchen"])
    page.click("#drop")
    page.reload()
    assert page.text("#edit-count") == "3 edits"
    page.click("#edits summary")
    ActionChains(page.driver, duration=0).double_click(page.find("#edit-list button")).perform()
    assert page.texts("#edit-list button") == ["Redo", "Undo", "Undo"] and "Books" not in page.text(
        "#command"
    )
    page.reload()
    page.click("#edits summary")
    page.find("#edit-list button").send_keys(Keys.ENTER)
    assert page.text("#edit-count") == "3 edits" and page.has_focus("#edit-list li:first-child button")


@pytest.fixture(scope="module")
def store(noc, tmp_path_factory):
    """Its retrain ends the topic of books, and an edit then names another."""
    folder = tmp_path_factory.mktemp("changes")
    documents = [each for each in shop_documents(150) if each["label"]]
    noc("retrain", folder / "store", write_documents(folder / "all.jsonl", documents), "--sweeps", 10)
    fewer = write_documents(folder / "fewer.jsonl", [each for each in documents if each["label"] != "book"])
    noc("retrain", folder / "store", fewer, "--sweeps", 10, "--force")
    kept = noc("topics", folder / "store", "--json")["topics"][1]["id"]
    noc("edit", folder / "store", "--name", f"{kept}={MARKUP}")
    return folder / "store"


def test_changes_has_the_last_retrain_and_the_edits_since(page, report, store):
    page.open(report(store))
    text = page.text("#changes")
    assert (
        "from version 1 to 2" in text and f"Edits since (1)Renamed {MARKUP}" in text and "Ended (1)" in text
    )
    points = sorted(float(each.replace("−", "-")) for each in re.findall(r"([−+][\d.]+) points", text))
    assert points == pytest.approx([-100 / 3, 100 / 6, 100 / 6], abs=1)  # a few documents are held out
    page.click("#changes .card:last-child a")
    page.click("#drop")
    edit, rebuild = commands(page.text("#command"))
    assert edit[-2] == "--drop" and rebuild[:2] == ["report", str(store)]


def test_an_ended_topic_leads_to_where_its_documents_went(noc, page, report, store, tmp_path):
    texts = ["novel, author, plot, chapter, reader, story, kettle, oven, knife"] * 3 + ["kettle, oven, knife"]
    corpus = write_documents(
        tmp_path / "a.jsonl", [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    )
    home = json.loads(noc("infer", store, corpus).stdout.splitlines()[0])["topic"]
    page.open(report(store, "--corpus", corpus, "--full-text"))
    assert "3 documents: 3 to" in page.text("#changes") and page.topics("#changes li div a") == [0, home]
    page.click("#changes li div a:last-of-type")
    assert page.text("#document-count").startswith("3 documents") and "once in topic" in page.text("#picked")


def test_a_store_of_an_earlier_release_shows_no_points_of_words(page, report, request):
    page.open(report(Path(request.config.rootpath, "tests/formats/1/store")))
    assert page.texts("#outline a") and "points" not in page.text("#change-lists")
