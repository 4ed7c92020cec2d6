"""Charts, findings and filters, on reviews whose years and shops are planted."""

import csv
import io
import random
import re
from collections import Counter

import pytest
from everyday import words_of
from planted import write_documents
from selenium.webdriver import Keys

pytestmark = pytest.mark.browser

YEARS = {1978: 1, 1985: 11, 1986: 11, 1987: 11, 2000: 60, **dict.fromkeys(range(2016, 2021), 300), 2021: 3}
FORMULA = '=HYPERLINK("x"), é'
SHOP = "#filters label:nth-child(2) select"


def sales():
    """Books grow in both shops. Phones are as common as ever in each, but the shop that sells them grows."""
    draw = random.Random(0)
    for year, count in YEARS.items():
        for _ in range(count):
            shop = FORMULA if draw.random() < (0.8 if year > 2017 else 0.2) else "street"
            phones, books = 0.4 if shop == FORMULA else 0.05, 0.2 if year > 2017 else 0.08
            subject = draw.choices(["phone", "book", "kitchen"], [phones, books, 1 - phones - books])[0]
            subject = "book" if year == 1978 else subject
            text = ", ".join(draw.sample(words_of(subject), 6))
            yield {"text": text, "year": year, "shop": shop, "subject": subject}


SALES = list(sales())


def count(**values):
    return sum(values.items() <= each.items() for each in SALES)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_documents(tmp_path_factory.mktemp("sales") / "sales.jsonl", SALES)


@pytest.fixture(scope="module")
def trends(report, shop_run, corpus):
    return report(shop_run, "--corpus", corpus, "--by", "year", "--by", "shop", "--full-text")


def marks(page, chart):
    """Gives the middle of each dot, in pixels, by the name of its span."""
    script = """return [...document.querySelectorAll(arguments[0] + " a")].map((mark) => {
      const { x, y, width, height } = mark.querySelector(".dot").getBBox();
      return [mark.getAttribute("aria-label"), x + width / 2, y + height / 2];
    })"""
    return {re.search(r" · (.*?):", title)[1]: (x, y) for title, x, y in page.run(script, chart)}


def test_the_top_riser_shows_its_whole_span_and_thin_years_set_no_scale(page, trends, ids):
    page.open(trends)
    assert page.topics("#findings .card:first-child a") == [ids["book"], ids["phone"]]
    assert page.topics("#findings .card:last-child a") == [ids["kitchen"]]
    page.click("#findings a")
    box, dots = page.find("#own-chart svg").rect, marks(page, "#own-chart")
    assert 0 < page.top("#own-chart") < 800 - box["height"] and box["x"] + box["width"] < 1300
    assert list(dots) == ["1978 to 1987", "2000", *map(str, range(2016, 2022))]
    assert dots["2016"][0] - dots["2000"][0] == pytest.approx(
        16 * (dots["2017"][0] - dots["2016"][0]), rel=0.01
    )
    levels = [float(text[:-1]) for text in page.texts("#own-chart > svg > text") if text.endswith("%")]
    assert 20 <= max(levels) <= 40 and len(page.texts("#own-chart .band")) == 8
    assert "2021" in page.text("#own-chart .thin") and "pooled" in page.texts("#own-chart a")[0]
    # The line joins 2016 to 2020, and neither crosses the empty years nor plunges to the thin one.
    assert page.find("#own-chart .line").get_attribute("d").count("L") == 4


def test_siblings_have_one_scale(page, trends):
    page.open(trends, "#topic-0?by=shop")
    script = """return [...document.querySelectorAll("#part-charts a.mark")].map((mark) =>
      mark.querySelector(".bar-fill").getBBox().width / parseFloat(mark.querySelector("text").textContent))"""
    pixels = page.run(script)
    assert len(pixels) == 6 and max(pixels) == pytest.approx(min(pixels), rel=0.02)
    page.choose("#axis", "year")
    assert len({page.text(f"#part-charts figure:nth-child({n}) svg > text") for n in (1, 2, 3)}) == 1


def test_categories_show_the_topics_that_mark_them(page, trends, ids):
    page.open(trends, "#topic-0?by=shop")
    assert page.texts("#findings h3") == [FORMULA, "street"]
    assert page.topics("#findings .card:first-child a")[0] == ids["phone"]
    assert page.topics("#findings .card:last-child a") == [ids["kitchen"]]


def test_a_shift_between_segments_is_seen_as_such(page, trends, ids):
    page.open(trends, f"#topic-{ids['book']}")
    assert "Rising" in page.text("#verdict") and "shift" not in page.text("#verdict")
    page.go(ids["phone"])
    assert "mostly a shift in shop" in page.text("#verdict")
    page.click("#verdict a")
    assert [text.split(" · ")[1] for text in page.texts("#own-legend > *")] == [
        "rising",
        "no trend",
        "no trend",
    ]


def test_a_filter_holds_for_the_map_the_charts_and_the_lists(noc, page, trends, shop_run, corpus, ids):
    page.open(trends)
    page.choose(SHOP, "street")
    sizes = {str(topic): count(shop="street", subject=subject) for subject, topic in ids.items()}
    assert {row["topic"]: int(row["documents"]) for row in page.table("#map-save")} == sizes
    assert ids["phone"] not in page.topics("#findings a")
    assert page.text("#document-count").startswith(f"{count(shop='street')} documents")
    ours = {(row["topic"], row["year"]): row for row in page.table("#parts-save") if " " not in row["year"]}
    table = noc("breakdown", shop_run, corpus, "--by", "year", "--by", "shop").stdout
    theirs = {
        (row["topic"], row["year"]): row
        for row in csv.DictReader(io.StringIO(table))
        if row["shop"] == "street"
    }
    assert len(ours) >= 15
    for key, row in ours.items():
        assert all(
            float(row[name]) == float(theirs[key][name])
            for name in ("documents", "share", "share_low", "share_high")
        )
        assert (row["finding"], row["thin"]) == (theirs[key]["finding"], theirs[key]["thin"].lower())
    page.search("novel")
    held = sum("novel" in each["text"] and each["shop"] == "street" for each in SALES)
    assert page.text("#tally").endswith(f" {held} documents")
    page.click(f'#outline a[href^="#topic-{ids["book"]}?"]')
    assert Counter(page.texts(".caption .hint"))["shop: street"] == 5


def test_a_bar_and_a_point_open_their_documents_by_mouse_and_keyboard(page, trends, ids):
    page.open(trends, f"#topic-{ids['book']}?by=shop")
    page.click('#own-chart a[href$="street"] .bar-fill')
    assert page.text("#document-count").startswith(f"{count(shop='street', subject='book')} documents")
    assert Counter(page.texts(".caption .hint"))["shop: street"] == 5 and 0 < page.top("#documents") < 700
    page.choose("#axis", "year")
    page.run("arguments[0].focus()", page.find("#own-save button:last-child"))
    page.press(Keys.TAB, Keys.END, Keys.LEFT)
    assert "2020" in page.text("#readout")
    page.press(Keys.ENTER)
    assert page.text("#document-count").startswith(f"{count(year=2020, subject='book')} documents")
    page.press(Keys.TAB, Keys.ENTER)
    assert not page.text("#picked") and not page.has_focus("body")


def test_without_full_text_a_point_counts_its_documents_and_shows_those_quoted(
    page, report, shop_run, corpus, ids
):
    page.open(
        report(shop_run, "--corpus", corpus, "--by", "year", "--period", "year"), f"#topic-{ids['book']}"
    )
    page.click("#own-chart a:nth-last-of-type(2) .dot")
    quoted = page.texts(".caption .hint")
    assert (
        page.text("#document-count")
        == f"{count(year=2020, subject='book')} documents, {len(quoted)} quoted here"
    )
    assert set(quoted) <= {"year: 2020"} and "--full-text" in page.text("#documents-card")


def test_topics_share_a_chart_that_is_saved_as_a_picture_and_a_safe_table(page, trends, ids):
    page.open(trends, f"#topic-{ids['book']}?by=shop")
    page.click("#compare")
    page.click(f'#outline a[href^="#topic-{ids["phone"]}?"]')
    page.reload()
    rows = page.table("#own-save")
    assert [(int(row["topic"]), row["shop"], int(row["documents"])) for row in rows] == [
        (ids[subject], cell, count(subject=subject, shop=shop))
        for subject in ("book", "phone")
        for shop, cell in [(FORMULA, f"'{FORMULA}"), ("street", "street")]
    ]
    for saver in ("#own-save", "#words-save", "#phrases-save", "#map-save"):
        picture = page.saved(f"{saver} button")
        assert picture.startswith(b"\x89PNG") and int.from_bytes(picture[16:20], "big") > 1200
    page.click("#own-legend button")
    assert len(page.texts("#own-chart a")) == 2


def test_on_a_phone(page, trends, ids):
    for address in ["#topic-0", "#topic-0?by=shop", f"#topic-{ids['phone']}?within=shop&q=screen"]:
        page.open(trends, address, width=390)
        assert page.run("return document.documentElement.scrollWidth") <= 390
    page.click("#move")
    page.press(Keys.ENTER)
    assert page.texts("#command") and page.run("return document.documentElement.scrollWidth") <= 390
