import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noc_core.corpus.readers import Document
from noc_core.corpus.tokeniser import Tokeniser

TOKENISER = Tokeniser(["the", "of", "and", "s", "l", "don't"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("   ", ""),
        ("the of and", ""),
        ("!!!", ""),
        ("bank of America", "bank|america"),
        ("drive. Hard", "drive|hard"),
        ("hard\r\ndrive\n \nnew well-\nknown", "hard drive|new well-known"),
        ("été e\u0301te\u0301 Straße Москва हिन्दी İzmir ﬁle", "été été straße москва हिन्दी izmir file"),
        ("机器 学习 很 有趣", "机器 学习 很 有趣"),
        ("NASA’s probes don't see l'été O'Brien", "nasa|probes|see|été o'brien"),
        ("buy 3.5 mp3 x snake_case _very_ C++", "buy|mp3|snake_case|very|c++"),
        ("see https://example.org/a mail me@example.org U.S. law", "see|mail|u.s|law"),
        ('<p>hard&nbsp;<a href="x y">drive</a><BR />caf&eacute; &amp;quot;ok', "hard drive|café|ok"),
        (
            "List<Item> low<b then high>top R&D; \x1b[32mgreen\x1b[0m tea",
            "list|item|low|then high|top|green tea",
        ),
    ],
)
def test_split(text, expected):
    assert "|".join(map(" ".join, TOKENISER.split(text))) == expected


def test_ready_made_runs_pass_untouched():
    assert TOKENISER.runs(Document("a", None, [["The", "1"], []])) == [["The", "1"]]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("aÉßİ한が-'. \n1"))
def test_unicode_form_changes_nothing(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert TOKENISER.split(composed) == TOKENISER.split(decomposed)


def test_a_task_needs_no_locale_and_no_heavy_import():
    code = (
        "import sys, noc_core.corpus.readers, noc_core.corpus.tokeniser as t;"
        r"print(ascii(t.Tokeniser([]).split('\xc9T\xc9')), {'sklearn', 'scipy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], env={"LANG": "C"}, text=True)
    assert output == "[['\\xe9t\\xe9']] set()\n"
