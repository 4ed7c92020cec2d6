import pytest

from noc_core.errors import InputError
from noc_core.reading.documents import Document
from noc_core.text import segmenter
from noc_core.text.languages import LANGUAGE_NAMES
from noc_core.text.stop_words import TextOptions, function_words
from noc_core.text.tokeniser import Tokeniser

# For each language: a negation, two other function words, and three everyday nouns.
KNOWN_WORDS = """
    af nie en die water skool boek
    ar لا في من ماء مدرسة كتاب
    bg не и на вода училище книга
    bn না এবং এই জল বিদ্যালয় বই
    br ket ha gant dour skol levr
    ca no amb els aigua escola llibre
    cs ne ale na voda škola kniha
    da ikke og det vand skole bog
    de nicht und der wasser schule buch
    el δεν και το νερό σχολείο βιβλίο
    en not and the water school book
    eo ne kaj la akvo lernejo libro
    es no pero los agua escuela libro
    et ei ja see vesi kool raamat
    eu ez eta baina ura eskola liburu
    fa نه از که آب مدرسه کتاب
    fi ei ja mutta vesi koulu kirja
    fr pas et les eau école livre
    ga ní agus an uisce scoil leabhar
    gl non pero unha auga escola libro
    gu નથી અને છે પાણી શાળા પુસ્તક
    ha ba da amma ruwa makaranta littafi
    he לא של את מים כיתה ספר
    hi नहीं और का पानी विद्यालय किताब
    hr ne ali na voda škola knjiga
    hu nem és az víz iskola könyv
    hy ոչ բայց որ ջուր դպրոց գիրք
    id tidak dan yang air sekolah buku
    it non che il acqua scuola libro
    ja ない これ から 水 学校 本
    ko 안 그리고 그러나 물 학교 책
    ku ne û ji av dibistan pirtûk
    la non et sed aqua schola liber
    lt ne ir bet vanduo mokykla knyga
    lv ne un bet ūdens skola grāmata
    mr नाही आणि आहे पाणी शाळा पुस्तक
    ms tidak dan yang air sekolah buku
    nl niet en het water school boek
    no ikke og det vann skole bok
    pl nie ale na woda szkoła książka
    pt não mas uma água escola livro
    ro nu și dar apă școală carte
    ru не но на вода школа книга
    sk nie ale na voda škola kniha
    sl ne in na voda šola knjiga
    so ma iyo oo biyo dugsi buug
    st ha le empa metsi sekolo buka
    sv inte och det vatten skola bok
    sw si na kwa maji shule kitabu
    th ไม่ และ ของ น้ำ โรงเรียน หนังสือ
    tl hindi ang mga tubig paaralan aklat
    tr değil ve bu su okul kitap
    uk не але на вода школа книга
    ur نہیں اور کا پانی اسکول کتاب
    vi không và của nước trường sách
    yo kò àti ní omi iléèwé ìwé
    zh 不 的 和 水 学校 书
    zu cha futhi kodwa amanzi isikole incwadi
"""
KNOWN = {code: words for code, *words in map(str.split, KNOWN_WORDS.strip().splitlines())}


def listed(*options, **more):
    return set(TextOptions(*options, **more).rules().stop_words)


@pytest.mark.parametrize(
    ("language", "stop_words", "content_words"),
    [
        ("English", "the don't does", "computer research system interest show find"),
        ("es", "el del pero", "trabajo empleo estado poder acuerdo verdad tiempo"),
        ("de", "und nicht", "jahr zeit mensch recht gut"),
        ("fr", "le pas", "état personne droit temps été"),
        ("pt-BR", "de não", "trabalho estado poder sistema"),
        ("ru", "и не", "человек время жизнь год"),
    ],
)
def test_lists_hold_function_words_only(language, stop_words, content_words):
    assert listed(language).issuperset(stop_words.split())
    assert listed(language).isdisjoint(content_words.split())


def word_test(code):
    if code in segmenter.LANGUAGES:
        pytest.importorskip("icu4py")
    tokeniser = Tokeniser(TextOptions(code).rules())
    return lambda text: bool(tokeniser.runs(Document("", text)))


@pytest.mark.parametrize("code", LANGUAGE_NAMES)
def test_each_language_tells_negations_function_words_and_nouns_apart(code):
    negation, *others = KNOWN[code][:3]
    negations = TextOptions(code).rules().negations
    assert listed(code).issuperset([negation, *others])
    assert [word for word in KNOWN[code] if word in negations] == [negation]
    assert list(filter(word_test(code), KNOWN[code])) == KNOWN[code][3:]


@pytest.mark.parametrize("code", LANGUAGE_NAMES)
def test_no_entry_of_a_list_is_read_as_a_word(code):
    gives_word, entries = word_test(code), function_words(code)
    if code in segmenter.LANGUAGES:  # an entry is matched only where ICU's dictionary keeps it whole
        whole = [entry for entry in entries if len(segmenter.segment(entry)) == 1]
        assert len(whole) > len(entries) / 2
        entries = whole
    assert list(filter(gives_word, entries)) == []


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
