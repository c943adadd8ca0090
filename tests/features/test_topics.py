"""A blog's topic and keywords, from passages written for these tests."""

import tomllib
from importlib.resources import files

import pytest

from blogquality.features.judgement.keywords import keywords_of
from blogquality.features.judgement.topics import own_topics, shipped_topics
from blogquality.features.judgement.vocabulary import shipped_vocabulary
from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.reading import ReadPost, WritingSample

BREAD = "I fed the sourdough, shaped the dough and baked the bread with a little cheese."
PYTHON = "The Python compiler turns this algorithm into bytecode, and the parser is in JavaScript."
BENGALI = "আকাশে আজ মেঘ জমেছে, নদীর ধারে একা বসে আছি আর তোমার কথা ভাবছি সারাদিন ধরে। " * 8


def sample(texts=(), language="en", titles=(), tags=(), about=""):
    posts = [ReadPost("", text, [], language, len(text), True) for text in texts]
    return WritingSample(posts, list(titles), list(tags), about, language)


def topic(*args, **parts):
    return shipped_topics().of(sample(*args, **parts))


def terms(text, language):
    return [term.spelling for term in shipped_vocabulary(language).terms_in(text)]


@pytest.mark.parametrize(
    ("language", "expected", "text"),
    [
        ("en", "society", "Sunday's sermon was on the psalms, and on how churches pray."),
        ("de", "travel", "Unsere Reisen führten auf Inseln und zu langen Wanderungen."),
        ("ru", "books", "В этих стихотворениях поэта больше прозы, чем в его романах."),
        ("fa", "food", "برای این غذا برنج و مرغ را با پیاز بپزید."),
        ("zh", "arts", "這部電影的導演也喜歡攝影。"),
        ("es", "books", "Sus poemas y sus novelas son lo mejor de nuestra literatura."),
        ("pt", "travel", "Nas nossas viagens conhecemos praias, ilhas e cachoeiras."),
        ("fr", "arts", "L'exposition montre l'artiste, ses aquarelles et ses dessins."),
        ("it", "food", "Due ricette con l'aglio, i pomodori e le cipolle."),
        ("nl", "health", "De huisarts stuurde de patiënten voor therapie naar het ziekenhuis."),
        ("pl", "society", "W niedzielę czytano ewangelię, a potem była rozmowa o modlitwie."),
        ("tr", "books", "Şairin yeni kitabı şiirleri ve öyküleri bir araya getiriyor."),
        ("id", "food", "Resepnya mudah: bumbunya bawang dan cabai, lalu masukkan santan."),
        ("vi", "travel", "Chuyến đi này chúng tôi ở khách sạn gần bãi biển và đi leo núi."),
        ("ja", "travel", "週末は温泉旅館に宿泊して、翌日は山頂まで登山しました。"),
        ("ko", "life", "남편과 딸이 엄마의 생일을 챙겨 주어서 일기를 쓴다."),
    ],
)
def test_inflected_words_give_the_topic(language, expected, text):
    assert topic([text] * 3, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("nl", "Na een dag rust"),
        ("id", "Nyalakan api"),
        ("fr", "J'ai une belle vue"),
        ("en", "Four of them felt a pan was the custom"),
        ("es", "Ten en cuenta que es libre"),
        ("ja", "ジャパンの大丈夫な工夫"),
        ("ko", "책임"),
        ("fi", "Kissa on rust ja model"),
    ],
)
def test_lookalikes_are_no_terms(language, text):
    assert terms(text, language) == []


def test_technical_terms_count_in_every_language():
    assert terms("Asensin Docker ja nginx", "fi") == ["docker", "nginx"]
    assert terms("用 Rust 写 server", "zh") == ["rust", "server"]


def test_too_little_evidence_gives_no_topic():
    assert topic([BENGALI + " html"] * 5, "bn", about="Powered by Jekyll") is None
    assert topic(["It was a happy morning in a house full of love and friends."] * 5) is None
    assert topic(titles=["Bread"], about="Recipes") is None


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Yesterday I walked to town, and I met my neighbour. I was late, as I always am. "),
        ("de", "Gestern bin ich in den Ort gegangen, und ich habe meinen Nachbarn getroffen. "),
    ],
)
def test_posts_that_tell_only_of_their_writer_are_life(language, text):
    assert topic([text * 5] * 4, language) == "life"
    assert own_topics('birds = "heron"', "topics.toml").of(sample([text * 5] * 4, language)) is None


def test_a_subject_told_at_first_hand_stays_the_topic():
    assert topic([f"Yesterday I tried it, and I was glad of my luck. {BREAD} " * 3] * 4) == "food"


def test_poems_are_books_in_any_language():
    reading = sample([BENGALI] * 3, "bn")
    reading.whole_posts = [WholePost("", "", [], stated_form="poem")] * 3
    assert shipped_topics().of(reading) == "books"


def test_one_long_post_does_not_decide():
    assert topic([PYTHON * 30, BREAD, BREAD]) == "food"


def test_tags_and_titles_speak_where_posts_do_not():
    assert topic(["The river was grey."] * 4, tags=["Poetry"] * 4) == "books"
    assert topic(titles=["A hike in Wales", "Our trip north", "Two islands"]) == "travel"


@pytest.mark.parametrize(
    ("language", "text"), [("en", "Two herons nested."), ("ja", "川で白鷺を見ました。")]
)
def test_own_topics_count_in_every_language(language, text):
    topics = own_topics('birds = ["heron", "nesting", "白鷺"]\nbaking = "dough"', "topics.toml")
    assert topics.of(sample([text] * 3, language)) == "birds"
    assert topics.of(sample([PYTHON] * 3)) is None


def test_every_vocabulary_has_the_same_topics_and_finds_its_own_words():
    folder = files("blogquality.features.judgement") / "vocabularies"
    listed = {k.name[:-5]: tomllib.loads(k.read_text("utf-8")) for k in folder.iterdir()}
    del listed["international"]
    for language, file in listed.items():
        assert file["topics"].keys() == listed["en"]["topics"].keys(), language
        entries = " ".join(file["topics"].values()).split()
        assert [k for k in entries if not terms(k.replace("_", " "), language)] == [], language


@pytest.mark.parametrize(
    ("language", "tags"),
    [
        ("en", ["March", "Sunday", "2024", "March 2024", "Uncategorized", "Read more", "the"]),
        (
            "en",
            ["example.com", "tag/bread", "my_var", "Sin categoría", "Week 12", "part2", "", "--"],
        ),
        ("es", ["Marzo", "Leer más", "lunes"]),
        ("pl", ["marca", "Bez kategorii"]),
        ("ru", ["Марта", "Без рубрики"]),
        ("zh", ["三月", "2023年", "未分类", "星期一"]),
        ("ja", ["3月", "未分類", "続きを読む", "月曜日"]),
        ("ko", ["3월", "월요일", "카테고리 없음"]),
        ("vi", ["Tháng ba", "Chưa phân loại"]),
        ("fi", ["maaliskuu 2024"]),
    ],
)
def test_dates_and_template_words_are_no_keywords(language, tags):
    assert keywords_of(sample([], language, titles=tags * 3, tags=tags * 3)) == []


def test_a_diary_has_no_keywords():
    titles = [f"{month} {day}" for month in ("March", "April") for day in range(1, 9)]
    text = "It rained on Monday in March and again on Friday in April as it does."
    assert keywords_of(sample([text] * 5, titles=titles)) == []


def test_names_are_no_keywords_unless_they_are_subjects():
    reading = sample(tags=["Ada Marsh", "adamarsh", "Crumb", "sourdough"] * 2)
    assert keywords_of(reading, ["Crumb | Sourdough", "Ada Marsh"]) == ["sourdough"]


def test_no_word_comes_twice():
    tags = ["Rye bread", "recipes", "Recipe", "rye-bread"] * 2
    titles = [f"A recipe for bread with {each}" for each in ("cheese", "cheeses", "malt")]
    assert keywords_of(sample(titles=titles, tags=tags)) == ["rye bread", "recipes", "cheese"]


def test_a_name_that_recurs_in_titles_is_kept_whole():
    titles = [f"{each} in New Zealand" for each in ("Rain", "Sheep", "Lost")]
    texts = ["We came to New Zealand by night."] * 2
    assert keywords_of(sample(texts, titles=titles)) == ["new zealand"]


def test_a_name_keeps_its_number():
    titles = [f"{each} on Apollo 11" for each in ("Rain", "Sheep", "Lost")]
    assert keywords_of(sample(["We read of Apollo 11 by night."] * 2, titles=titles)) == [
        "apollo 11"
    ]


def test_a_tag_of_every_post_is_a_keyword_only_if_they_speak_of_it():
    titles, tags = list("abcdefghij"), ["Herons"] * 10
    assert keywords_of(sample(["It rained."] * 3, titles=titles, tags=tags)) == []
    assert keywords_of(sample(["I saw a heron."] * 3, titles=titles, tags=tags)) == ["herons"]


def test_a_passing_mention_is_no_keyword():
    assert keywords_of(sample([f"{BREAD} Sourdough is slow."] * 3)) == ["sourdough"]


def test_japanese_keywords_are_whole_words():
    titles = [f"{each}の温泉旅館に泊まってみた" for each in ("箱根", "別府", "草津")]
    assert keywords_of(sample([], "ja", titles)) == ["旅館", "温泉"]
