"""What the search finds, and how it says that it read the query."""

import random
import re

import pytest
from planted import write_documents
from selenium.webdriver import Keys
from shop import RARITY, shop_documents

pytestmark = pytest.mark.browser

# Each word's forms, and each form's spellings.
WORDS = [
    [["email", "e-mail", "E‑Mail"], ["emails", "e-mails"]],
    [["wifi", "Wi-Fi"]],
    [["election", "ELECTION"], ["elections"]],
    [["battery"], ["batteries"]],
    [["phone", "Phone's"], ["phones"], ["phoned"]],
    [["café", "cafe", "cafe\u0301"]],
    [["won't", "won’t"]],
    *(
        [[word]]
        for word in ["won", "M&S", "Ms", "1.5", "15", "no", "the", "broadband", "C++", "Blair", "电池"]
    ),
]
SEARCH_EACH = """
const box = document.getElementById("search");
return arguments[0].map((query) => {
  box.value = query;
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
  return [document.getElementById("tally").textContent, document.querySelector("#best a")?.hash];
});
"""


def found(page):
    return page.topics("#best a")


def counts(page, queries):
    tallies = page.run(SEARCH_EACH, list(queries))
    return [int(re.search(r"(\w+) documents?$", tally)[1].replace("no", "0")) for tally, _ in tallies]


def best(page, queries):
    """Gives the first topic that each query finds."""
    results = zip(queries, page.run(SEARCH_EACH, queries), strict=True)
    return {query: link and int(re.match(r"#topic-(\d+)", link)[1]) for query, (_, link) in results}


@pytest.fixture
def page_of(page, report, shop_run, tmp_path):
    def open_texts(texts):
        documents = [{"id": f"d{number}", "text": text} for number, text in enumerate(texts)]
        page.open(
            report(shop_run, "--corpus", write_documents(tmp_path / "a.jsonl", documents), "--full-text")
        )

    return open_texts


def test_counts_equal_those_of_the_words_that_the_texts_were_made_from(page, page_of):
    draw = random.Random(0)

    def tokens(count):
        return [(word, draw.randrange(len(WORDS[word]))) for word in draw.choices(range(len(WORDS)), k=count)]

    def spelt(row, gaps=(" ",)):
        return "".join(draw.choice(WORDS[word][form]) + draw.choice(gaps) for word, form in row).strip()

    def term():
        """Gives its text, and the documents that have it."""
        row = tokens(draw.choice([1, 1, 2]))
        if len(row) == 1 and draw.random() < 0.7:
            return spelt(row), {n for n, each in enumerate(documents) if row[0][0] in dict(each)}
        starts = ((n, each[start:]) for n, each in enumerate(documents) for start in range(len(each)))
        return f'"{spelt(row)}"', {n for n, rest in starts if rest[: len(row)] == row}

    def query():
        text, held = term()
        for operator in draw.sample([" OR ", " ", " -"], draw.randrange(3)):
            if operator != " OR " or " " not in re.sub('".*?"', "", text):
                other, others = term()
                text += operator + other
                held = {" OR ": held | others, " ": held & others, " -": held - others}[operator]
        return text, len(held)

    documents = [tokens(draw.randrange(1, 16)) for _ in range(200)]
    page_of([spelt(each, [" ", " ", ", ", "! ", "\n", " (", " – "]) for each in documents])
    expected = dict(query() for _ in range(120))
    assert dict(zip(expected, counts(page, expected), strict=True)) == expected
    assert sum(map(bool, expected.values())) > 60


def test_what_any_search_box_gives(page, page_of):
    page_of(
        [
            "Tony Blair met Gordon Brown before the election.",
            "Blair, Tony, and Gordon Brown won two elections.",
            "Mobile phones need broadband and wi-fi.",
            "A mobile phone has no broadband, but wifi.",
            "Broadband by e-mail. Ms Smith paid 15.",
            "An email from M&S says 1.5 is a battery.",
            "Wi Fi in the U.S. is not for us.",
        ]
    )
    expected = {
        **dict.fromkeys(["email", "e-mail", "E-Mails", "elections", "election", "elect*", "blair"], 2),
        **dict.fromkeys(["wifi", "wi-fi", "wi fi", '"wi fi"', "broadband", "battery OR tony"], 3),
        **dict.fromkeys(['"Tony Blair" "Gordon Brown"', '"mobile phones" broadband', "no broadband"], 1),
        **dict.fromkeys(
            ["broadband -phone", "broadband NOT phones", "M&S", "Ms", "1.5", "batteries", '"tony bl*'], 1
        ),
        **{"-broadband": 4, "broadband zzqx": 0, "mail": 1, "the": 2},
    }
    assert dict(zip(expected, counts(page, expected), strict=True)) == expected
    for query, first in [("email", "d5"), ("e-mail", "d4"), ("elections", "d1")]:
        page.search(query)
        assert page.texts(".caption b")[0] == first
    page.search('emails "gordon brown" -phone')
    assert page.text("#read-as") == (
        "Read as: emails (also email, e-mail), and gordon brown (in a row), but not phone (also phones)"
    )


def test_a_page_of_excerpts_says_that_it_counts_only_them(page, report, shop_run, shop_corpus):
    page.open(report(shop_run, "--corpus", shop_corpus))
    page.search("kettles OR novels")
    assert page.text("#tally").endswith("excerpts") and "not whole documents" in page.text("#searched")


def test_topics_are_found_without_a_corpus(page, report, shop_run, ids):
    page.open(report(shop_run))
    queries = {
        "phone": [
            '"battery life"',
            "(charger)",
            "charg*",
            "chargers",
            "email",
            "E‑Mail",
            "e mail",
            "doesn’t work",
            "c++",
        ],
        "kitchen": [
            "waste of money",
            "“Waste of Money”",
            "creme brulee",
            "the kettle's lid",
            "[oven",
            "ｏｖｅｎ",
            "oven\\",
        ],
        "book": [
            "Bank of England",
            "the bank in england",
            "O’Brien",
            "obrien",
            "author's",
            "novel 2",
        ],
    }
    for subject, spellings in queries.items():
        assert best(page, spellings) == dict.fromkeys(spellings, ids[subject])
    page.search("not recommend")
    assert found(page)[0] == ids["kitchen"]
    for query in ["zzqx (", "*", "ven", "novel zzqx"]:
        page.search(query)
        assert page.text("#found") == "No topics found" and "no documents" in page.text("#searched")


def test_folded_words_and_other_scripts_are_found(noc, page, report, tmp_path):
    extras = {"phone": "Ёлка. Straße.", "kitchen": "Studies. Studied.", "book": "كِتَاب. 电池寿命."}
    documents = [
        each | {"text": f"{each['text']} {extras.get(each['label'], '')}"} for each in shop_documents(90)
    ]
    corpus = write_documents(tmp_path / "a.jsonl", documents)
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 5, "--fold-words")
    page.open(report(tmp_path / "run"))
    queries = [
        "study",
        "studying",
        "battery lifes",
        "batteries",
        "toasters",
        "елка",
        "STRASSE",
        "كتاب",
        "电池",
    ]
    assert [query for query, topic in best(page, queries).items() if topic is None] == []


def test_search_covers_documents_and_keeps_the_selection(page, whole, ids):
    page.open(whole, f"#topic-{ids['book']}")
    page.press("/", "Zeppelin")
    page.search("Zeppelin")
    assert page.text("#tally") == "1 topic and 1 document" and "all 183 documents" in page.text("#searched")
    assert page.texts('#outline [aria-selected="true"]') and page.texts(
        f'#outline a[href^="#topic-{ids["phone"]}?"]'
    )
    page.press(Keys.ENTER)
    assert page.text("blockquote") == RARITY and page.texts("#documents .hit") == ["zeppelin"]
    page.search("toaster zeppelin")
    assert page.texts("#documents .hit") == ["zeppelin", "toaster"]
    page.search('"knife and a toaster"')
    assert "".join(page.texts("#documents .hit")) == "knife and a toaster"
    page.search("")
    assert not page.texts("#results")


def test_words_in_a_row_count_for_more_than_a_listed_word(page, report, shop_run, ids, tmp_path):
    text = "Down with the Kettle is a novel. The author, the plot, the chapter, the reader and the story."
    corpus = write_documents(tmp_path / "a.jsonl", [{"text": text}])
    page.open(report(shop_run, "--corpus", corpus, "--full-text"), f"#topic-{ids['book']}")
    page.run("scrollTo(0, 500)")
    page.search("down with the kettle")
    assert found(page)[:2] == [ids["book"], ids["kitchen"]] and page.top("#tally") >= 0
