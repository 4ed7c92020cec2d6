import pytest

from noc_core.corpus.stop_words import language_hint, load_stop_words
from noc_core.errors import InputError

GERMAN = ["Der Zug ist heute nicht gekommen, und wir haben mit den Kindern auf dem Bahnsteig gewartet."] * 3


def test_english_keeps_content_words():
    words = set(load_stop_words("English", None))
    assert {"the", "don't", "does"} <= words
    assert not {"computer", "research", "system", "interest"} & words


def test_languages_by_code_or_name():
    assert "und" in load_stop_words("de", None)
    assert load_stop_words("German", None) == load_stop_words("de", None)
    assert load_stop_words("none", None) == []
    with pytest.raises(InputError, match=r"de \(German\)"):
        load_stop_words("elvish", None)


def test_a_file_replaces_the_list(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("\ufeff# ours\r\nZoo\r\nE\u0301te\u0301, cat\r\n".encode())
    assert load_stop_words("en", str(path)) == ["cat", "zoo", "été"]
    with pytest.raises(InputError, match=r"--stop-words .*no such file"):
        load_stop_words("en", str(tmp_path / "gone.txt"))


def test_hints():
    assert "--language de" in language_hint(GERMAN, "en")
    assert "without spaces" in language_hint(["机器学习很有趣"], "zh")
    assert language_hint(GERMAN, "de") is None
    assert language_hint(["机器 学习 很 有趣"], "zh") is None
    assert language_hint([], "en") is None
