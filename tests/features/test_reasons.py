"""The reasons for a judgement hold for the blog, and its best posts are real ones."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract.html.page import Page
from blogquality.features.judgement import weights
from blogquality.features.judgement.best_posts import NamedPost, as_cell, best_posts, posts_in
from blogquality.features.judgement.facts import BlogFacts
from blogquality.features.judgement.inputs import INPUTS
from blogquality.features.judgement.judge import Judgement
from blogquality.features.judgement.reasons import reasons_for
from blogquality.features.judgement.suspicions import signs_of
from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.reading import ReadPost, WritingSample, reading_of

from support import blog, page

HOME = "http://moss.test/"
SENTENCE = "The moss on the north wall has grown again this year. "


def post(words, name="moss", **parts):
    text = SENTENCE * (words // 11)
    return WholePost(name.capitalize(), f"{HOME}posts/{name}/", blocks_of(text), **parts)


def blocks_of(text):
    return [k for k in blog(f"<p>{text}</p>").home.blocks if k.text]


def facts(posts=(), last_post_at=None, **columns):
    reading = WritingSample([], [], [], "", "en", whole_posts=list(posts))
    return BlogFacts(columns.get, lambda _: [], reading, last_post_at)


def said(*arguments, **columns):
    return reasons_for(Judgement(writing=0.5), facts(*arguments, **columns))


def test_merits_and_faults_stand_apart_with_their_figures():
    columns = {"writing_median_length": 5_500, "commerce_affiliate_link_count": 7}
    columns |= {"lifetime_post_count": 85, "lifetime_source": "api"}
    assert said([post(5_478)] * 4, datetime(2026, 3, 9, tzinfo=UTC), **columns) == (
        "Merits (4 posts read): unusually long posts, typically 5,500 words. "
        "Faults: 7 affiliate links. The newest of its 85 posts is from March 2026."
    )


def test_nothing_is_typical_of_two_posts():
    assert said([post(5_478)] * 2, writing_median_length=5_500) == (
        "Only two posts could be read in full."
    )


def test_one_post_full_of_links_does_not_speak_for_the_blog():
    few, many = post(440), post(4_400, sources=frozenset(map(str, range(60))))
    assert "sites" not in said([many, few, few], writing_mean_cited_sites=20)
    assert "cites at least 60 other sites" in said([many, many, few], writing_mean_cited_sites=40)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, "Faults: short posts, typically 22 words in the 5 read."),
        ({"stated_form": "poem"}, "All 5 posts read are in verse."),
        ({"pictures": 4}, "All 5 posts read are mostly pictures."),
    ],
)
def test_brevity_is_no_fault_of_a_brief_form(parts, expected):
    assert said([post(22, **parts)] * 5, writing_median_length=22) == expected


def test_chinese_is_counted_in_characters():
    posts = [WholePost("苔", HOME, blocks_of("北墙上的苔藓又长了。" * 50))] * 3
    assert said(posts) == "The 3 posts read typically have 500 characters of prose."


@pytest.mark.parametrize(
    ("value", "expected"), [(0.3, []), (None, []), (0.8, ["Its wording is like a chatbot's"])]
)
def test_a_sign_is_named_only_if_it_holds_however_much_it_counted(value, expected):
    style = next(k for k in INPUTS["spam"] if k.column == "writing_machine_style")
    result = Judgement(effects={"spam": [(style, 2.0)]})
    assert signs_of(result, "spam", facts(writing_machine_style=value)) == expected


def test_the_best_posts_are_the_fullest_and_no_standing_page_or_note():
    about = WholePost("About", f"{HOME}about/", post(3_000).blocks)
    script = WholePost("Click", "javascript:alert(1)", post(3_000).blocks)
    posts = [post(330, "short"), about, script, post(22, "note"), post(2_200, "long")]
    found = best_posts(facts([*posts, post(2_000, "long")]).reading, HOME, weights.shipped())
    assert found == [NamedPost(k.capitalize(), f"{HOME}posts/{k}/") for k in ("long", "short")]


def page_of(number, body):
    frame = f'<a href="http://social.test/me">Follow me</a> to hear of post {number}.'
    text = f"<p>{SENTENCE * 9} {number}</p>"
    return page(f"<article>{text}{body}<p>{frame}</p>{text}</article>", url=f"{HOME}p/{number}/")


@pytest.mark.parametrize(
    ("body", "sites", "own_links", "pictures"),
    [
        ('<p>As <a href="http://ann.test/">Ann</a> and <a href="/p/9/">I</a> said.</p>', 1, 1, 0),
        ('<p>Here is <a href="/p/moss.zip">the archive</a> of it all.</p>', 0, 0, 0),
        ('<a href="http://social.test/share?1"><svg></svg></a>', 0, 0, 0),
        ('<p>Do also read the previous post, <a href="/p/2/">Two</a>.</p>', 0, 0, 0),
        (
            '<a href="/b.jpg"><img src="/a.jpg"></a><a href="/p/9/"><img src="/9.jpg"></a>',
            0,
            0,
            1,
        ),
        ('<img src="http://maths.test/png.latex?x">', 0, 0, 0),
    ],
    ids=["written", "a file", "a share button", "a pager", "a thumbnail", "a formula"],
)
def test_only_the_authors_links_and_pictures_count(body, sites, own_links, pictures):
    first = reading_of(blog(posts=[page_of(1, body), page_of(2, ""), page_of(3, "")])).whole_posts[
        0
    ]
    assert (first.cited_sites, first.own_links, first.pictures) == (sites, own_links, pictures)


def test_a_post_without_an_entry_is_named_without_its_site():
    head = '<meta property="og:site_name" content="Walls"><title>North side | Walls</title>'
    body = f"<article><h1>North side</h1><p>{SENTENCE * 20}</p></article>"
    only = Page(f"{HOME}north/", f"<html><head>{head}</head><body>{body}".encode())
    found = best_posts(reading_of(blog(posts=[only])), HOME, weights.shipped())
    assert found == [NamedPost("North side", f"{HOME}north/")]


def test_a_count_of_posts_that_the_sample_belies_is_not_stated():
    assert "only 4 posts" in said([post(440)] * 3, lifetime_post_count=4)
    assert "only" not in said([post(440)] * 3, lifetime_post_count=1)


def test_a_voice_is_claimed_only_where_it_can_be_read():
    def reasons(language):
        text = "Actually, I tried the moss. It was actually fine, maybe, or maybe not. " * 30
        read = [ReadPost("Moss", text, [], language, len(text), is_whole=True)] * 3
        reading = WritingSample(read, [], [], "", language, whole_posts=[post(440)] * 3)
        known = BlogFacts({"writing_aside_rate": 99}.get, lambda _: [], reading)
        return reasons_for(Judgement(writing=0.5), known)

    assert reasons("en") == "Merits (3 posts read): a conversational voice (“actually”, “maybe”)."
    assert reasons("bn") == "The 3 posts read typically have 440 words of prose."


@given(st.text())
def test_no_title_can_pass_for_a_link(title):
    posts = [NamedPost(title, HOME)]
    assert posts_in(as_cell(posts)) == posts


@pytest.mark.parametrize(
    "cell", [None, float("nan"), "[", "[1]", "{}", '[{"title": "x", "url": "javascript:1"}]']
)
def test_a_damaged_cell_names_no_post(cell):
    assert posts_in(cell) == []
