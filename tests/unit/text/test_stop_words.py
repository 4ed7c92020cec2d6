import pytest

from noc_core.errors import InputError
from noc_core.text.languages import LANGUAGE_NAMES
from noc_core.text.stop_words import TextOptions


def listed(*options, **more):
    return set(TextOptions(*options, **more).rules().stop_words)


@pytest.mark.parametrize(
    ("language", "function_words", "content_words"),
    [
        ("English", "the don't does", "computer research system interest show find"),
        ("es", "el del pero", "trabajo empleo estado poder acuerdo verdad tiempo"),
        ("de", "und nicht", "jahr zeit mensch recht gut"),
        ("fr", "le pas", "état personne droit temps été"),
        ("pt-BR", "de não", "trabalho estado poder sistema"),
        ("ru", "и не", "человек время жизнь год"),
    ],
)
def test_lists_hold_function_words_only(language, function_words, content_words):
    assert listed(language).issuperset(function_words.split())
    assert listed(language).isdisjoint(content_words.split())


def test_every_language_has_a_list_with_negations():
    for code in LANGUAGE_NAMES:
        rules = TextOptions(code).rules()
        assert len(rules.stop_words) > 100 and set() < set(rules.negations) < set(rules.stop_words)


def test_languages_by_code_or_name_and_several_at_once():
    assert listed("German, ES") == listed("de") | listed("es")
    assert listed("none") == set()
    with pytest.raises(InputError, match=r"de \(German\)"):
        listed("en,elvish")
    with pytest.raises(InputError, match="--fold-words needs"):
        listed("zu", fold_words=True)


def test_a_file_replaces_the_list_or_adds_to_it(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("\ufeff# ours\r\nZoo\r\nE\u0301te\u0301, cat\r\n".encode())
    assert listed("en", str(path)) == {"cat", "zoo", "été"}
    assert listed(extra_stop_words=path) == {"cat", "zoo", "été"} | listed()
    with pytest.raises(InputError, match=r"--extra-stop-words .*no such file"):
        listed(extra_stop_words=str(tmp_path / "gone.txt"))
