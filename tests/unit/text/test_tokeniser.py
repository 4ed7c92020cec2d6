import subprocess
import sys
import unicodedata
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noc_core.reading.documents import Document
from noc_core.text.forms import BREAK, WORD, role_of
from noc_core.text.lexicon import build_lexicon, common_forms
from noc_core.text.spelling import Speller, WordIndex
from noc_core.text.stop_words import TextOptions
from noc_core.text.surface import Tokens
from noc_core.text.text_rules import TextRules
from noc_core.text.tokeniser import Tokeniser

STOP_WORDS = ["the", "of", "and", "s", "l", "don't"]
RULES = {version: TextRules(STOP_WORDS, ["don't"], version=version) for version in (1, 2, 3)}
TRICKY = st.text("aAÉßİIı한が学กเ-'’. \n1/&<>b@:\ue000\xadاَ")


def split(text, rules=RULES[3]):
    return "|".join(map(" ".join, Tokeniser(rules).runs(Document("", text))))


def vocabulary(text, *options, **more):
    rules = TextOptions(*options, **more).rules()
    tokeniser, speller = Tokeniser(rules), Speller(rules)
    tokeniser.add(Document("", text))
    surface, forms = tokeniser.take()
    counts = Counter(forms[form] for form in surface.forms[surface.roles != BREAK])
    return dict(build_lexicon(common_forms(counts, speller, 1), speller)[1])


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("   ", ""),
        ("the of and", ""),
        ("!!! 😍😍", ""),
        ("bank of America", "bank|america"),
        ("drive. Hard", "drive|hard"),
        ("great.Nothing", "great|nothing"),
        ("hard\r\ndrive\n \nnew", "hard drive|new"),
        ("été e\u0301te\u0301 Straße Москва हिन्दी İzmir ﬁle", "été été straße москва हिन्दी izmir file"),
        ("机器 学习 很 有趣", "机器 学习 很 有趣"),
        ("zero\u200bwidth Wert\xadpapier", "zero width wertpapier"),
        ("NASA’s probes don't see l'été O'Brien", "nasa|probes|see|été o'brien"),
        ("buy 3.5 mp3 x snake_case _very_ C++", "buy|mp3|snake_case|very|c++"),
        ("see https://example.org/a mail me@example.org U.S. law", "see|mail|u.s|law"),
        ('<p>hard&nbsp;<a href="x y">drive</a><BR />caf&eacute; &amp;quot;ok', "hard drive|café|ok"),
        ("List<Item> low<b then high>top \x1b[32mgreen\x1b[0m tea", "list|item|low|then high|top green tea"),
    ],
)
def test_what_all_versions_read_alike(version, text, expected):
    assert split(text, RULES[version]) == expected


@pytest.mark.parametrize(
    ("text", "first", "present"),
    [
        ("R&D AT&T 9/11 .NET 401(k)", "at|net", "r&d at&t 9/11 .net 401(k)"),
        ("Node.js ASP.NET Amazon.com", "node|js asp|net amazon|com", "node.js asp.net amazon.com"),
        ("RT go bit.ly/3abc on example.com", "rt go bit|ly|3abc on example|com", "go|on"),
        ("6-1/2 pct 12/25/2020 yes/no", "pct|yes|no", "pct|yes|no"),
        (
            "manage-\r\nment x-\nray Immo\xad\nbilien",
            "manage-ment x-ray immo bilien",
            "management x-ray immobilien",
        ),
        ("[docs](a/logo.png) (cid:12) don`t", "docs|logo|png|cid|don", "docs"),
        ("<script>var x</script>seen<!-- note -->", "script|var|script|seen|note", "seen"),
        ("Işık IŞIK كِتَاب كتـاب", "işık işik كِتَاب كتـاب", "ışık ışık كتاب كتاب"),
    ],
)
def test_version_1_keeps_its_faults(text, first, present):
    assert (split(text, RULES[1]), split(text)) == (first, present)


def test_a_page_gives_only_its_visible_text():
    page = """<!DOCTYPE html><html><head><title>Site</title><meta charset="latin-1">
    <style>p{color:red}</style><script>if (a<b) document.write("<p>sneaky</p>")</script></head>
    <body><h1>Hard</h1><p>drive <b>fa</b>ils
    <span hidden>secret</span><div style="display: none"><p>banner</p></div>
    <custom-tag>café</custom-tag></body>"""
    assert split(page) == "hard|drive fails|café"
    assert split("&lt;p&gt;escaped&lt;/p&gt;") == "escaped"


def test_a_tag_that_a_post_only_mentions_hides_nothing():
    assert split("<p>My <TITLE> tag fails</p><style>p{color:red}</style>") == "my|title|tag fails"
    assert split("<html><p>cut short</p><script>var tracker") == "cut short"


@pytest.mark.thorough
@pytest.mark.parametrize("closing", ["</div>", "</other>"])
def test_a_page_of_any_depth_is_read(closing):
    page = "first" + "<div>" * 200_000 + "deep" + closing * 200_000 + "<p>after<script>hidden</script>"
    assert split(page) == "first|deep|after"


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("marks", ["\u0316\u0301", "\u0f73", "\u0301\uff9e", "\u0316\u200d\u0301"])
def test_a_word_under_a_pile_of_marks_is_dropped(version, marks):
    assert split(f"hard,dri{marks * 300_000}ve,fails", RULES[version]) == "hard|fails"


@pytest.mark.parametrize("language", ["en", "tr", "en,tr"])
def test_turkish_capitals_and_arabic_marks_make_no_new_word(language):
    assert vocabulary("Işık ışık IŞIK Irmak ırmak ırmak", language) == {"ışık": 3, "ırmak": 3}
    assert vocabulary("كِتَاب كتاب كتـــاب أحمد أحمد احمد", language) == {"كتاب": 3, "أحمد": 3}


def test_turkish_and_arabic_stop_words():
    assert vocabulary("İÇİN NASIL Türkiye'nin Türkiye’de sık sik", "tr") == {"türkiye": 2, "sık": 1, "sik": 1}
    assert vocabulary("فِي في مِنْ الى إلى كتاب", "ar") == {"كتاب": 1}


def test_a_cut_word_takes_the_spelling_that_the_corpus_prefers():
    text = "well-known well-\nknown striker s-\ntriker manage-\nment be-\ncause"
    assert vocabulary(text) == {"well-known": 2, "striker": 2, "management": 1}
    index, tokeniser = WordIndex(RULES[2], ["well-known", "wellknown"]), Tokeniser(RULES[2])
    tokeniser.add(Document("", "well-\nknown"))
    assert [index.find(index.read(form)) for form in tokeniser.take()[1]] == [-1, 0]


def test_folding_shows_the_commonest_form():
    text = "book Books books battery batteries batteries"
    assert vocabulary(text, fold_words=True) == {"books": 3, "batteries": 3}
    assert len(vocabulary(text)) == 4


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("zh", "机器学习很有趣。", {"机器", "学习", "有趣"}),
        ("ja", "機械学習はとても面白いです。", {"機械", "学習", "面白い"}),
        ("th", "แบตเตอรี่กำลังทำงาน", {"แบตเตอรี่", "ทำงาน"}),
    ],
)
def test_scripts_without_spaces_are_segmented(language, text, words):
    pytest.importorskip("icu4py")
    assert set(vocabulary(text, language)) == words


def test_ready_made_runs_pass_untouched():
    tokeniser, speller = Tokeniser(RULES[2]), Speller(RULES[2])
    tokeniser.add(Document("a", None, [["The", "1", "sık"], []]))
    assert [speller.key(form) for form in tokeniser.take()[1] if role_of(form)] == ["The", "1", "sık"]
    index = WordIndex(RULES[2], ["sık", "sik"])
    assert (index.numbers["sık"], index.numbers["sik"]) == (0, 1)


@pytest.mark.thorough
@given(st.text() | TRICKY)
def test_unicode_form_changes_nothing(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert split(composed) == split(decomposed)


NEEDS_SEGMENTER = pytest.mark.skipif(not find_spec("icu4py"), reason="needs the segment extra")


@pytest.mark.parametrize("language", ["en", "tr", "ar", pytest.param("ja,ar", marks=NEEDS_SEGMENTER)])
@settings(max_examples=150)
@given(texts=st.lists(st.text(st.characters()) | TRICKY, min_size=1, max_size=4))
def test_any_text_gives_runs_and_a_batch_gives_the_same(language, texts):
    rules = TextOptions(language).rules()
    tokeniser = Tokeniser(rules)
    expected = [tokeniser.runs(Document("", text)) for text in texts]
    assert all(word and word == word.strip() for runs in expected for run in runs for word in run)
    for text in texts:
        tokeniser.add(Document("", text))
    surface, forms = tokeniser.take()
    tokens = Tokens(
        surface, np.array([number if role_of(form) & WORD else -1 for number, form in enumerate(forms)])
    )
    documents = tokens.documents()
    assert np.diff(documents.run_starts).tolist() == [len(run) for runs in expected for run in runs]
    assert np.diff(documents.document_starts).tolist() == list(map(len, expected))
    assert len(tokens.gaps) == len(tokens.negations) == len(tokens.denied) == len(documents.words)


def test_a_task_needs_no_locale_and_no_heavy_import():
    code = (
        "import sys, noc_core.reading.readers, noc_core.text.tokeniser as t;"
        r"runs = t.Tokeniser(t.TextRules()).runs(t.Document('', '\xc9T\xc9'));"
        "print(ascii(runs), {'sklearn', 'scipy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], env={"LANG": "C"}, text=True)
    assert output == "[['\\xe9t\\xe9']] set()\n"
