"""Each shortcut for usual input gives what the general way gives."""

import random

import pytest
from ada_url import join_url
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from blogquality.extract import urls
from blogquality.extract.article.code import code_of
from blogquality.extract.dates import parse_local_date
from blogquality.extract.html import code_blocks
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of, texts_by_label
from blogquality.extract.text.language_model import LanguageModel
from blogquality.extract.text.stems import tokens_of, words_to_index
from blogquality.extract.text.words import word_spans, words


def mixtures(pieces, most):
    chance = random.Random(1)
    return ["".join(chance.choices(pieces, k=chance.randint(1, most))) for _ in range(2_000)]


@pytest.mark.parametrize("others", ["", "—“", "éя\u200c", "éのカ"])
def test_splitting_finds_the_words_that_matching_does(others):
    for text in mixtures("ab12 .,'-_\n" + others, 12):
        assert words(text) == [match[0] for match in word_spans(text)], text


def test_a_texts_tokens_are_those_of_its_words():
    pieces = [*"苔藓生长，。の カ\uf900'-1.é\u0301\n", "mosses", "Growing ", "мхи", "ไทย"]
    for text in mixtures(pieces, 14):
        assert tokens_of(words_to_index(text), "zh") == tokens_of(words(text), "zh"), text


def test_a_listing_read_in_one_step_is_that_of_the_walk(monkeypatch):
    pieces = (
        "<span> <span> </span> <code> <br> <b> <!--c--> x=1 &lt; <div> <pre> <a\thref=/>".split(" ")
    )
    pieces += [" ", "\n", '<span class="ln">7</span>', '<i class="number">2</i>']

    def read(markup):
        page = Page("http://moss.example/", f"<p>See<pre>{markup}</pre>it".encode())
        return page.outline, code_of(page.css("pre")[0])

    quick = {markup: read(markup) for markup in mixtures(pieces, 12)}
    monkeypatch.setattr(code_blocks, "is_only_styled", lambda _: False)
    for markup, found in quick.items():
        assert found == read(markup), markup


def test_a_pages_own_blocks_give_the_texts_of_its_segments():
    pieces = "<div> </div> <p> <aside> </aside> <nav> <b> <a\thref=/> <script>x</script> <pre> <br>"
    for markup in mixtures([*pieces.split(" "), "moss ", "ferns grow on walls "], 20)[:500]:
        page, texts = Page("http://moss.example/", markup.encode()), {}
        for segment in segments_of(page):
            texts.setdefault(segment.label, []).append(segment.text)
        assert texts_by_label(page) == {k: "\n".join(v) for k, v in texts.items()}, markup
        assert len(page.css("script")) == markup.count("<script>")


def test_a_page_that_is_parsed_again_has_the_same_spans():
    page = Page("http://moss.example/", b"<p>a<svg><a href=/>b</a></svg><div>c<p><a href=/>d</div>")

    def by_element():
        return [(node.tag, page.spans().get(node.mem_id)) for node in page.css("*")]

    before = by_element()
    page.release_tree()
    assert by_element() == before
    assert ("div", range(1, 3)) in before
    page.release_tree()
    page.css("svg")[0].decompose()
    assert ("div", range(1, 3)) in by_element()


@pytest.mark.parametrize("start", ["/", "https://", "http://moss.example/"])
def test_plain_links_resolve_as_the_parser_has_them(start):
    base = "https://fern.example:8443/a/b?c"
    for rest in mixtures("/ / a.b . .. %2e %41 ? # x=1& xn-- 1 :80 A \\ é".split(), 5):
        try:
            parsed = join_url(base, start + rest).partition("#")[0]
        except ValueError:
            parsed = None
        assert urls.resolve(base, start + rest) == parsed, start + rest


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-29",
        "2023-02-29",
        "2024-03-01T23:59:59.999Z",
        "2024-03-01T10:00:00-03:30",
        "2024-03-01T10:00:00+24:00",
        "Fri, 01 Mar 2024 10:00:00 GMT",
        "Fri, 01 Okt 2024 10:00:00 -0000",
        "Fri, 01 Xyz 2024 10:00:00 +0530",
    ],
)
def test_usual_dates_are_read_like_all_others(text):
    assert repr(parse_local_date(text)) == repr(parse_local_date(f" {text}"))


def test_languages_have_the_chances_that_py3langid_gives():
    ours, theirs = LanguageModel(), LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    theirs.set_languages([code for code in theirs.labels if len(code) == 2])
    for text in ("Moss grows on the wall", "MOOS AN DER MAUER", "Маховина расте на зиду", ""):
        assert dict(ours.likeliest(text, 200)) == pytest.approx(dict(theirs.rank(text)), abs=1e-5)
