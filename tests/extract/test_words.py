import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract.text.language import detect_language
from blogquality.extract.text.words import sentence_marks, squeeze, stopwords, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t e-mail me: it's 3.14, ok?", ["don't", "e-mail", "me", "it's", "3.14", "ok"]),
        ("Die Stra\u00adße ist schön.", ["die", "straße", "ist", "schön"]),
        ("Кто-то ещё пришёл", ["кто-то", "еще", "пришел"]),
        ("من كتاب‌ها را مي‌خوانم", ["من", "کتاب‌ها", "را", "می‌خوانم"]),
        ("我们今天学习Python编程。", ["我们", "今天", "学习", "python", "编程"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_sentence_marks():
    text = 'It costs 3.14 at a.test. "Really?!" Well... 好。对！ چرا؟'
    assert sentence_marks(text) == [".", "?!", "...", "。", "！", "؟"]


@pytest.mark.parametrize(
    ("language", "text", "stopword"),
    [
        ("en", "We walked along the river and talked about books.", "the"),
        ("de", "Wir gingen am Fluss entlang und sprachen über Bücher.", "und"),
        ("ru", "Мы гуляли вдоль реки и говорили о книгах и о Linux.", "и"),
        ("fa", "ما در کنار رودخانه قدم زدیم و دربارهٔ کتاب‌ها حرف زدیم.", "در"),
        ("zh", "我们用 Kubernetes and Docker 部署了新的服务。", "我们"),
    ],
)
def test_language_comes_from_the_text_and_has_stopwords(language, text, stopword):
    assert detect_language(text, declared="en") == language
    assert stopword in stopwords(language) & set(words(text))


def test_topic_words_are_no_english_stopwords():
    assert not {"computer", "web", "research"} & stopwords("en")


def test_too_little_text_has_no_language():
    assert detect_language("2024 (3) ok") is None


@given(st.text(st.characters(max_codepoint=127) | st.characters(categories=["P", "S", "N"])))
def test_the_ascii_shortcut_finds_the_same_words(text):
    assert [*words(text), "é"] == words(text + " é")


@given(st.text())
def test_squeezed_text_is_one_clean_line(text):
    line = squeeze(text)
    assert squeeze(line) == line
    assert not set(line) & set("\n\r\0\x1b\x9b")
    assert all(word and " " not in word for word in words(line))
