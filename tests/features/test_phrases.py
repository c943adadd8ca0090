"""The phrases of each language, and what is measured where there are none."""

import re
import tomllib
import unicodedata
from pathlib import Path

import pytest

from blogquality.extract.text.lengths import word_count
from blogquality.extract.text.words import words
from blogquality.features.prose import Prose
from blogquality.features.writing import signs
from blogquality.features.writing.phrases import (
    languages,
    pattern_of,
    phrases_in,
    plain,
    vice_in,
    vocabulary,
)
from blogquality.features.writing.reading import ReadPost, WritingSample

TEXTS = tomllib.loads(Path(__file__).with_name("voices.toml").read_text("utf-8"))
KINDS = set(vocabulary("en"))
FINNISH = "Viime viikolla me menimme rannikolle, ja minä ostin torilta vanhan takin. " * 12
THAI = (
    "เมืองนี้ตั้งอยู่ที่ปากแม่น้ำและมีประชากรประมาณเก้าพันคน ท่าเรือสร้างขึ้นในศตวรรษที่แล้วเพื่อส่งออกไม้ "
    "ปัจจุบันเศรษฐกิจขึ้นอยู่กับการประมงและการท่องเที่ยว ทางรถไฟเชื่อมเมืองกับเมืองหลวง และการเดินทางใช้เวลาสามชั่วโมง"
)
HINDI = (
    "यह शहर नदी के मुहाने पर बसा है और इसमें लगभग नौ हज़ार लोग रहते हैं। इसका बंदरगाह पिछली सदी में "
    "लकड़ी के निर्यात के लिए बनाया गया था। आज अर्थव्यवस्था मछली पकड़ने और पर्यटन पर निर्भर है। "
    "रेल शहर को राजधानी से जोड़ती है और यात्रा में तीन घंटे लगते हैं।"
)


def post(text, language, title="A day"):
    return ReadPost(title, text, [], language, len(text), True)


def sample(*posts, titles=()):
    return WritingSample(list(posts), list(titles), [], "", posts[0].language)


def rate(language, which, kind):
    return signs.rate(sample(post(f"{TEXTS[language][which]} " * 4, language)), kind)


@pytest.mark.parametrize("language", [*languages(), "any"])
def test_every_file_is_well_formed(language):
    read = vocabulary(language)
    assert re.fullmatch("[a-z]{2}|any", language)
    assert set(read) <= {*KINDS, "spaced", "false_friends", "scale"}
    assert all(kind in read and 0.2 < k < 5 for kind, k in read.get("scale", {}).items())
    for kind in KINDS & set(read):
        pattern, letters = pattern_of(kind, language), re.sub(r"\\.", "", read[kind])
        assert plain(letters) == letters, f"{kind} is not in lower case with plain apostrophes"
        assert not pattern.groups, f"{kind} needs (?:...) for (...)"
        assert not pattern.search(" , "), f"{kind} has an empty entry"


@pytest.mark.parametrize("language", TEXTS)
@pytest.mark.parametrize("kind", ["first_person", "experience", "aside"])
def test_a_text_and_its_translation_get_about_the_same_rate(language, kind):
    assert 0.6 < rate(language, "personal", kind) / rate("en", "personal", kind) < 1.67
    assert rate(language, "impersonal", kind) == 0


@pytest.mark.parametrize(
    ("language", "text"),
    [*((k, v["impersonal"]) for k, v in TEXTS.items()), ("th", THAI), ("hi", HINDI)],
    ids=[*TEXTS, "th", "hi"],
)
def test_a_text_and_its_translation_are_about_equally_long(language, text):
    assert 0.6 < word_count(words(text), language) / len(words(TEXTS["en"]["impersonal"])) < 1.3


def test_signs_are_unknown_in_a_language_without_lists():
    read = sample(post(FINNISH, "fi"), titles=["Best of 2020", "Takki (2021)", "Tori"])
    assert {signs.rate(read, kind) for kind in ("first_person", "stock", "sales")} == {None}
    assert signs.title_share(read, signs.search_titles(read), "search_title") is None
    measures = (
        *(signs.aside_rate, signs.leaks, signs.declarations, signs.stock_structure_share),
        *(signs.vice_share, signs.foreign_titles),
    )
    assert [measure(read) for measure in measures] == [None] * len(measures)


def test_casinos_are_found_in_a_language_without_lists():
    assert signs.vice_share(sample(post(FINNISH, "fi"), titles=["1xbet", "Tori"])) == 0.5


def test_each_post_and_title_is_read_in_its_own_language():
    english = post(f"{TEXTS['en']['personal']} " * 4, "en")
    for kind in ("first_person", "aside"):
        both = sample(english, post(FINNISH, "fi"))
        assert signs.rate(both, kind) == signs.rate(sample(english), kind)
    titles = ["Los mejores hoteles de la costa para viajar con niños", "The best hotels in town"]
    both = sample(english, post(TEXTS["es"]["personal"], "es"), titles=titles)
    assert signs.search_titles(both) == titles


@pytest.mark.parametrize(
    ("text", "kind", "language"),
    [
        ("Che casino in cucina!", "vice", "it"),
        ("Judi Dench", "vice", "en"),
        ("이웃집 토토로", "vice", "ko"),
        ("Best wel lekker", "search_title", "nl"),
        ("I gatti", "first_person", "it"),
    ],
)
def test_one_languages_words_do_not_match_in_another(text, kind, language):
    assert phrases_in(plain(text), kind, language) == []


def test_vice_in_a_text_of_unknown_language():
    assert len(vice_in("Casas de apuestas, betting sites, 论文代写")) == 3


def test_accents_and_capitals_are_read_however_they_are_encoded():
    assert phrases_in(plain(unicodedata.normalize("NFD", "Tôi")), "first_person", "vi") == ["tôi"]
    assert phrases_in(plain("İşte"), "aside", "tr") == ["işte"]


@pytest.mark.parametrize(
    ("language", "text", "share"),
    [
        ("ja", "雨ですか。はい。本当?そうです。", 0.5),
        ("ko", "비가 와요? 네.", 0.5),
        ("vi", "Trời mưa à? Vâng.", 0.5),
        ("hi", "बारिश है? हाँ।ठीक है॥ चलो।", 0.25),
        ("el", "Βρέχει; Ναι.", 0.5),
        ("th", f"{THAI}?", None),
    ],
)
def test_questions_are_counted_as_each_language_marks_them(language, text, share):
    assert Prose(text, words(text), language).mark_share("?？") == share
