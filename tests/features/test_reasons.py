"""The reasons for a judgement hold for the blog, and its best posts are real ones."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.features.judgement import weights
from blogquality.features.judgement.best_posts import NamedPost, as_cell, best_posts, posts_in
from blogquality.features.judgement.facts import BlogFacts
from blogquality.features.judgement.inputs import INPUTS
from blogquality.features.judgement.judge import Judgement
from blogquality.features.judgement.reasons import reasons_for
from blogquality.features.judgement.suspicions import signs_of
from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.reading import WritingSample

from support import blog

HOME = "http://moss.test/"
SENTENCE = "The moss on the north wall has grown again this year. "


def post(words, name="moss", **parts):
    text = SENTENCE * (words // 11)
    return WholePost(name.capitalize(), f"{HOME}posts/{name}/", blocks_of(text), **parts)


def blocks_of(text):
    return [k for k in blog(f"<p>{text}</p>").home.blocks if k.text]


def facts(posts=(), language="en", last_post_at=None, **columns):
    reading = WritingSample([], [], [], "", language, whole_posts=list(posts))
    return BlogFacts(columns.get, lambda _: [], reading, last_post_at)


def said(*arguments, **columns):
    return reasons_for(Judgement(writing=0.5), facts(*arguments, **columns))


def test_merits_and_faults_stand_apart_with_their_figures():
    columns = {"writing_median_length": 5_500, "commerce_affiliate_link_count": 7}
    columns |= {"lifetime_post_count": 85, "lifetime_source": "api"}
    assert said([post(5_478)] * 4, "en", datetime(2026, 3, 9, tzinfo=UTC), **columns) == (
        "Merits: unusually long posts, typically 5,500 words in the 4 read. "
        "Faults: 7 affiliate links. The newest of its 85 posts is from March 2026."
    )


def test_nothing_is_typical_of_two_posts():
    assert said([post(5_478)] * 2, writing_median_length=5_500) == (
        "Only two posts could be read in full."
    )


def test_one_post_full_of_links_does_not_speak_for_the_blog():
    few, many = post(440), post(4_400, cited_sites=60)
    assert "sites" not in said([many, few, few], writing_mean_cited_sites=20)
    assert "links to 60 other sites" in said([many, many, few], writing_mean_cited_sites=40)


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
    assert said(posts, "zh") == "The 3 posts read typically have 500 characters of prose."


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


@given(st.text())
def test_no_title_can_pass_for_a_link(title):
    posts = [NamedPost(title, HOME)]
    assert posts_in(as_cell(posts)) == posts


@pytest.mark.parametrize(
    "cell", [None, float("nan"), "[", "[1]", "{}", '[{"title": "x", "url": "javascript:1"}]']
)
def test_a_damaged_cell_names_no_post(cell):
    assert posts_in(cell) == []
