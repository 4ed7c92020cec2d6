"""What version 3 of the rules added, and that version 2 still reads as it did."""

import sys
import tracemalloc
from dataclasses import replace

import pytest

from noc_core.errors import InputError
from noc_core.reading.documents import Document
from noc_core.text.forms import role_of, text_of
from noc_core.text.korean import without_particles
from noc_core.text.stop_words import TextOptions, same_choices
from noc_core.text.tokeniser import Tokeniser

ENGLISH = TextOptions().rules()


def written(text, rules=ENGLISH):
    """The words and the connectors, with a bar wherever no phrase may cross."""
    scanner = Tokeniser(rules).scanner
    forms = [form for chunk in scanner.chunks(text) for form in scanner.forms(chunk)]
    stretches = " ".join(text_of(form) if role_of(form) else "|" for form in forms).split("|")
    return "|".join(filter(None, map(str.strip, stretches)))


def words(text, rules):
    return " ".join(word for run in Tokeniser(rules).runs(Document("", text)) for word in run)


@pytest.mark.parametrize(
    "personal",
    [
        "4111-1111-1111-1111",
        "4111 1111 1111 1111",
        "4111111111111111",
        "4111-1111-\n1111-1111",
        "4111\u20111111\u20111111\u20111111",
        "XXXX-XXXX-XXXX-1234",
        "555.867.5309",
        "555 867 5309",
        "555\xa0867\xa05309",
        "06 12 34 56 78",
        "555-867-5309x12",
        "078-05-1120",
        "ACC-12345678",
        "AB123456C",
        "GB29NWBK60161331926819",
        "GB29 NWBK 6016 1331 9268 19",
        "DE89 3704 0044 0532 0130 00",
        "٠٥٠١٢٣٤٥٦٧",
        "０９０-１２３４-５６７８",
        "९८७६५ ४३२१०",
        "192.168.10.1",
        "hans.meier@bücher.de",
        "josé.o'neil+news@example.co.uk",
        "иван.петров@почта.рф",
        "用户@例子.广告",
        "ann＠example.org",
        "ann[at]example[dot]org",
    ],
)
def test_personal_data_is_no_word_and_no_part_of_a_phrase(personal):
    assert written(f"reach {personal} today") == "reach|today"


@pytest.mark.parametrize(
    "text",
    [
        "error ORA-00942 again",
        "since 9/11 2001 security",
        "type 2 diabetes",
        "COVID-19 2020 cases",
        "patch CVE-2021-44228 fails with 0x80070005",
        "screen 1920x1080 with 802.11ac",
        "costs 1,000,000 dollars",
    ],
)
def test_names_and_amounts_with_digits_stay(text):
    assert written(text) == text


def test_an_address_takes_no_unspaced_text_with_it():
    assert written("请联系zhang@example.com谢谢") == "请联系|谢谢"


def test_version_2_keeps_its_faults():
    text = "call 555-867-5309 today or hans.meier@bücher.de"
    assert written(text, replace(ENGLISH, version=2)) == "call 555-867-5309 today or hans|meier|bücher|de"


@pytest.mark.thorough
@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("piece", ["a-", "1.", "a_", "a'"])
def test_memory_follows_the_size_of_an_endless_token(version, piece):
    text = f"oven {piece * 200_000}1end, kettle"
    tracemalloc.start()
    found = words(text, replace(ENGLISH, version=version))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == "oven kettle"
    assert peak < 50 * len(text)


def test_all_forms_of_an_own_stop_word_go():
    text = "The customers mine tickets and a customer likes mining"
    folded = TextOptions(extra_stop_words=["customer", "Ticket"], fold_words=True).rules()
    assert words(text, folded) == "likes mining"
    unfolded = TextOptions(extra_stop_words=["customer", "Ticket"]).rules()
    assert words(text, unfolded) == "customers tickets likes mining"


def test_a_stop_phrase_goes_and_its_words_stay(tmp_path, caplog):
    text, path = "Parcel lost. For PARCEL Printer\nLtd. printer jam", tmp_path / "stop.txt"
    path.write_text('jam, "Parcel Printer Ltd."\n')
    for own in (path, ["jam", "Parcel Printer Ltd"]):
        assert words(text, TextOptions(extra_stop_words=own).rules()) == "parcel lost printer"
    assert not caplog.text
    path.write_text("jam\nParcel Printer Ltd\n")
    assert words(text, TextOptions(extra_stop_words=path).rules()) == "lost"
    assert "stop.txt:2: each of Parcel, Printer, Ltd is left out wherever it stands" in caplog.text


@pytest.mark.parametrize(
    "forms",
    [
        "배송 배송을 배송은 배송이 배송과 배송도 배송에서 배송에서는 배송으로",
        "택배 택배를 택배가 택배와 택배로",
        "책 책을 책은",
        "결과 결과를",
    ],
)
def test_a_korean_noun_is_one_word_with_any_particle(forms):
    assert set(map(without_particles, forms.split())) == {forms.split()[0]}


@pytest.mark.parametrize("noun", ["마을", "회의", "전문가", "와이파이"])
def test_a_korean_noun_keeps_an_ending_that_is_no_particle(noun):
    assert without_particles(noun) == noun


def test_the_rules_do_not_depend_on_whether_icu_is_installed(monkeypatch):
    installed = TextOptions("en,zh").rules()
    monkeypatch.setitem(sys.modules, "icu4py", None)
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    assert TextOptions("en,zh").rules() == installed
    with pytest.raises(InputError, match=r"\[segment\]"):
        words("机器学习很有趣", installed)


def test_a_run_of_version_2_resumes_with_its_own_options_only():
    given = TextOptions(extra_stop_words=["ticket"], fold_words=True).rules()
    stored = replace(given, version=2, stop_stems=[])
    assert same_choices(stored, given)
    assert not same_choices(stored, TextOptions(fold_words=True).rules())
    assert not same_choices(stored, TextOptions(extra_stop_words=["ticket"]).rules())
