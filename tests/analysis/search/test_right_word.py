"""A search finds the word that was asked for: not a foreign stem, nor a name without its signs."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality import open_collection
from blogquality.extract.text.signs import signed_word_spans, signed_words
from blogquality.extract.text.words import words

from support import article, html, imported, serving

EN = "This is a note that we wrote about the {} when it was raining."
DE = "Wir haben gestern im Garten über {} gesprochen, weil das Wetter so schön war."
IT = "Ieri sera abbiamo parlato della {} con gli amici, perché fuori pioveva molto."
ZH = "今天我们在家里学习{}的基础知识，然后出去散步。"
TEXTS = {
    "butter": EN.format("salted butter"),
    "butte": EN.format("salted butte"),
    "past": EN.format("past"),
    "date": EN.format("date"),
    "de-butter": DE.format("Butter"),
    "de-daten": DE.format("Daten"),
    "de-haus": DE.format("Häuser"),
    "it-pasta": IT.format("pasta"),
    "zh-date": ZH.format("date"),
    "cpp": EN.format("modern C++17 compiler"),
    "zh-cpp": ZH.format("C＋＋"),
    "csharp": EN.format("modern C# compiler"),
    "fsharp": EN.format("F#'s types"),
    "c": EN.format("modern C compiler"),
    "sum": EN.format("sum f+g"),
    "dotnet": EN.format("(.NET) runtime"),
    "asp": EN.format("asp.net runtime"),
    "json": EN.format("library Json.NET"),
    "host": EN.format("host example.net"),
    "net": EN.format("fishing net"),
    "plus": EN.format("editor Notepad++"),
    "notepad": EN.format("paper notepad"),
}
FOUND = {
    "butter": "butter de-butter",
    '"butter"': "butter de-butter",
    "butte": "butte de-butter unknown",  # by German rules it is a form of Butter
    "pasta": "it-pasta",
    "Daten": "de-daten",
    "Haus": "de-haus",
    "C++": "cpp zh-cpp",
    "c#": "csharp",
    "C♯": "csharp",
    "F#": "fsharp",
    "F": "sum",
    "C": "c",
    ".NET": "dotnet asp json",
    ".net": "dotnet asp json",
    "net": "net host",
    "notepad++": "plus",
    "notepad": "plus notepad",
}
ALL_WORDS = {
    '"salted butter"': "butter",
    "salted butter": "butter",
    '"modern C"': "c",
    '"modern C++"': "cpp",
    "C++17": "cpp",
    "C# compilers": "csharp",
    "学习C++": "zh-cpp",
    "ASP.NET": "asp",
    "json.net": "json",
    "EXAMPLE.NET": "host",
    '"library json.net"': "json",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pages = {f"http://{name}.test/": article("Note", text) for name, text in TEXTS.items()}
    pages["http://unknown.test/"] = html("<p>Butte</p>")
    return imported(tmp_path_factory.mktemp("words") / "c", pages)


@pytest.fixture(scope="module")
def opened(folder):
    with open_collection(folder) as found:
        yield found


def sites(results):
    return [result["url"].split("/")[2].removesuffix(".test") for result in results]


def marked(result, text="snippet", spans="matches"):
    return [result[text][start:stop] for start, stop in result[spans]]


@pytest.mark.parametrize("options", [{}, {"at": "2100"}, {"prune": 0}], ids=str)
@pytest.mark.parametrize("query", FOUND)
def test_a_word_finds_its_own_pages(opened, query, options):
    assert sorted(sites(opened.search(query, **options))) == sorted(FOUND[query].split())


@pytest.mark.parametrize("query", ALL_WORDS)
def test_phrases_and_several_words(opened, query):
    assert sites(opened.search(query)) == [ALL_WORDS[query]]


@pytest.mark.parametrize("prune", [None, 0])
def test_a_language_filter_lets_no_foreign_stem_in(opened, prune):
    assert sites(opened.search("butter", language="en", prune=prune)) == ["butter"]
    assert opened.search("Daten", language="en,zh", prune=prune) == []


def test_the_word_as_typed_comes_before_others_with_its_stem(cli):
    pages = {
        "http://word.test/": article("Notiz", DE.format("Daten") + " Danach gab es Kuchen."),
        "http://stem.test/": article("Notiz", DE.format("ein Date und noch ein Date")),
        "http://title.test/": article("Date", DE.format("ein Date")),
    }
    imported("c", pages | {f"http://{n}.test/": article("Notiz", DE.format(n)) for n in range(9)})
    found = sites(cli("search", "c", "Daten", "--json"))
    assert found.index("word") < found.index("stem")
    assert sites(cli("search", "c", '"Daten"', "--json")) == ["word", "title", "stem"]


@pytest.mark.parametrize("options", [(), ("--prune", "0")])
def test_a_language_that_has_the_word_comes_before_one_that_has_only_its_stem(cli, options):
    spanish = "Ayer por la tarde hablamos de los datos con los amigos, porque estaba lloviendo."
    pages = {
        "http://es.test/": article("Datos y más datos", spanish),
        "http://de.test/": article("Notiz", DE.format("Daten")),
    }
    imported("c", pages | {f"http://{n}.test/": article("Notiz", DE.format(n)) for n in range(9)})
    assert sites(cli("search", "c", "Daten", *options, "--json")) == ["de", "es"]


@pytest.mark.parametrize("prune", [None, 0])
def test_a_collection_without_words(tmp_path, prune):
    with open_collection(imported(tmp_path / "c", {"http://a.test/": html("")})) as opened:
        assert opened.search("C++ butter", prune=prune) == []


def test_distilling_starts_from_the_right_pages(cli):
    def linking(text, name):
        return article("Note", text, f'<p>See <a href="http://{name}.test/">this</a> as well.')

    pages = {
        "http://a.test/": linking(EN.format("butter"), "dairy"),
        "http://dairy.test/": article("Note", EN.format("butter")),
        "http://b.test/": linking(EN.format("butte"), "hill"),
        "http://hill.test/": article("Note", EN.format("butte")),
        "http://de.test/": article("Notiz", DE.format("Blumen")),
    }
    found = cli("search", imported("c", pages), "butter", "--distill", "--json")
    assert (sites(found["authorities"]), sites(found["hubs"])) == (["dairy"], ["a"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", ["C++", "c++"]),
        ("C", ["C"]),
        ("c# .net", ["C#", ".NET"]),
        ("Notepad++", ["Notepad++"]),
        ("notepad", ["Notepad++", "notepad"]),
        ("garden 苔", ["Gardens", "苔"]),
    ],
)
def test_what_is_marked_in_titles_and_snippets(cli, query, expected):
    text = "C, C++ and C# on .NET: Notepad++, notepad, count++, net, c++, Gardens and 苔藓"
    (result,) = cli("search", imported("c", {"http://a.test/": article(text, "")}), query, "--json")
    assert marked(result, "title", "title_matches") == marked(result) == expected


def test_a_title_is_marked_in_the_terminal_and_the_app(cli, monkeypatch):
    title = "&lt;b&gt;Gardens " + "x" * 126 + " garden"
    folder = imported("c", {"http://a.test/": article(title, "")})
    assert cli("search", folder, "garden").startswith(" 1. <b>Gardens x")
    with serving(folder.resolve()) as app:
        shown = app.get("search?q=garden").text
    assert f"<bdi>&lt;b&gt;<mark>Gardens</mark> {'x' * 126} <mark>ga</mark>…</bdi>" in shown
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("search", folder, "garden").startswith(" 1. <b>\x1b[1mGardens\x1b[0m x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C/C++, Objective-C++ and 'C#'.", "c c++ objective c++ and c#"),
        ("g++ C++Builder C#7 VB.net", "g++ c++ builder c# 7 vb .net"),
        ("B+Tree, an A+ and Google+", "b+ tree an a+ and google+"),
        ("a+b n+1 Ctrl+C one+two", "a b n 1 ctrl c one two"),
        ("Heading# It's# page.html#top #tag", "heading it's page html top tag"),
        ("wait...net .network java.net.URL", "wait net network java net url"),
    ],
)
def test_which_signs_belong_to_a_word(text, expected):
    assert signed_words(text) == expected.split()


@given(st.lists(st.sampled_from([*"cF+#.' -é1", "net", "NET", "asp", "word"])).map("".join))
def test_signed_words_are_where_their_spans_say(text):
    assert signed_words(text) == [text[a:b].lower() for a, b in signed_word_spans(text)]


def test_fingerprints_and_columns_see_no_signs():
    assert words("C++, C# and .NET") == ["c", "c", "and", "net"]
