"""Which posts are read whole, what form each has, and that no form is judged as a poor essay."""

from html import escape

import pytest

from blogquality.features.judgement import weights
from blogquality.features.judgement.inputs import INPUTS, REPETITION
from blogquality.features.judgement.judge import COLUMNS_READ, SUSPECTED, SUSPICIONS, judge
from blogquality.features.writing.length import length_of, rough_word_count
from blogquality.features.writing.reading import reading_of

from support import HOME, assert_measures, blog, page, prose


def paragraphs(*texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def listed(*texts):
    return "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"


def essay(seed, words):
    return paragraphs(*(prose(f"{seed} {n}", 50) + "." for n in range(words // 50)))


def item(n, body):
    return {"title": f"Post {n}", "link": f"{HOME}posts/p{n}/", "description": escape(body)}


def post_page(n, body, head=""):
    return page(f"<article><h1>Post {n}</h1>{body}</article>", head, f"{HOME}posts/p{n}/")


def link(n):
    return f'<a href="https://site{n}.example/a">{prose(n, 2)}</a>'


STEPS = paragraphs(prose("steps", 40) + ".")
PICTURES = "".join(f'<img src="{n}.jpg">' for n in range(4))
VERSE = "the moss keeps<br>what the rain forgot<br>under the north wall<br>all winter long"
SPEECH = (f"— {prose(n, 12)}." if n % 2 else prose(n, 50) + "." for n in range(12))
FORMS = {
    "an essay": (essay(1, 400), "article"),
    "a few words": (paragraphs(prose(1, 30) + "."), "note"),
    "a picture with a caption": ('<img src="a.jpg">' + paragraphs(prose(1, 20) + "."), "note"),
    "stanzas": (paragraphs(VERSE, VERSE), "poem"),
    "a dated poem": (paragraphs(VERSE, "Leeds, 6.2.2023"), "poem"),
    "a timetable": (paragraphs("<br>".join(f"{n}.2.2023 at the hall" for n in range(5))), "note"),
    "Chinese verse": (
        paragraphs("床前明月光，<br>疑是地上霜。<br>举头望明月，<br>低头思故乡。"),
        "poem",
    ),
    "a sentence on each line": (paragraphs("<br>".join(["今日は雨だった。"] * 6)), "note"),
    "a list of things": (listed("moss", "ferns", "a wall", "rain", "slugs"), "note"),
    "ingredients": (listed("500 g Mehl", "2 EL Öl", "3 Eier") + STEPS, "recipe"),
    "Japanese ingredients": (paragraphs("豚肉 200g<br>醤油 大さじ2<br>水 100ml") + STEPS, "recipe"),
    "a computer's parts": (
        listed("16 GB of memory", "2 disks", "4 cores") + essay(1, 150),
        "article",
    ),
    "a gallery": (PICTURES + paragraphs(prose(1, 60) + "."), "photo"),
    "an illustrated essay": (PICTURES + essay(1, 400), "article"),
    "a roundup": (listed(*(f"{link(n)} {prose(n, 15)}." for n in range(6))), "links"),
    "a quotation": (f"<p>{link(1)} {prose(2, 20)}.</p><blockquote>{STEPS}</blockquote>", "links"),
    "dialogue": (paragraphs(*SPEECH), "fiction"),
    "steps between listings": (paragraphs(VERSE) + "<pre><code>make all</code></pre>", "article"),
}


@pytest.mark.parametrize(("body", "form"), FORMS.values(), ids=FORMS)
def test_a_form_is_told_alike_on_a_page_and_in_a_feed(body, form):
    in_feed = blog(items=[{"guid": "a", "description": escape(body)}])
    assert_measures(in_feed, writing_form=form)
    assert_measures(blog(posts=[post_page(1, body)]), writing_form=form)


def test_a_recipe_may_say_so_in_its_markup():
    head = '<script type="application/ld+json">{"@type": "Recipe"}</script>'
    assert_measures(blog(posts=[post_page(1, essay(1, 200), head)]), writing_recipe_share=1.0)


def test_whole_entries_count_with_the_pages_and_each_post_once():
    bodies = [essay(n, 50 if n < 3 else 300) for n in range(40)]
    pages = [post_page(n, bodies[n]) for n in range(3)]
    subject = blog(items=[item(n, body) for n, body in enumerate(bodies)], posts=pages)
    assert_measures(subject, writing_post_count=40, writing_median_words=300.0)
    assert sum(len(post.text) for post in reading_of(subject).posts) < 33_000


def test_summaries_give_no_length_and_no_voice():
    items = [item(n, paragraphs("I think that I like my moss. " * 10)) for n in range(10)]
    pages = [post_page(n, essay(n, 400)) for n in range(2)]
    subject = blog(items=items, posts=pages)
    assert_measures(subject, writing_post_count=2, writing_median_words=400.0)
    assert [len(k.posts) for k in (reading_of(subject), reading_of(subject).whole)] == [10, 2]
    assert_measures(blog(items=items), writing_median_words=None, writing_first_person_rate=None)


def test_a_teaser_is_no_short_post():
    wall = '<div class="paywall">This post is for members. <a href="/join">Subscribe</a></div>'
    pages = [post_page(1, essay(1, 50) + wall), post_page(2, essay(2, 400))]
    assert_measures(blog(posts=pages), writing_post_count=1, writing_median_words=400.0)


def test_files_tags_pictures_and_affiliate_links_are_neither_sources_nor_posts():
    targets = ["/a.zip", "/tags/moss/", "#top", "https://cdn.example/a.jpg"]
    targets += ["https://amzn.to/3x", "https://shop.example/hose?aff_id=7"]
    others = ["/posts/p0/", "https://cited.example/"]
    bodies = [
        essay(n, 300) + "".join(f'<a href="{url}">see</a> ' for url in each)
        for n, each in enumerate((targets, others))
    ]
    subject = blog(items=[item(n, body) for n, body in enumerate(bodies)])
    assert [(k.cited_sites, k.own_links) for k in reading_of(subject).whole_posts] == [
        (0, 0),
        (1, 1),
    ]


def test_a_site_that_every_post_links_to_is_no_source():
    bodies = [essay(n, 300) + link("sponsor") + link(n) * (n == 0) for n in range(4)]
    subject = blog(items=[item(n, body) for n, body in enumerate(bodies)])
    assert_measures(subject, writing_citing_share=0.25)


@pytest.mark.parametrize(
    "text",
    [
        "Everyone has the right to freedom of thought, conscience and religion.",
        "人人有思想、良心和宗教自由的权利。",
        "すべて人は、思想、良心及び宗教の自由に対する権利を有する。",
        "모든 사람은 사상, 양심 및 종교의 자유에 대한 권리를 가진다.",
        "ทุกคนมีสิทธิในอิสรภาพแห่งความคิด มโนธรรม และศาสนา",
    ],
)
def test_one_sentence_is_about_as_long_in_any_script(text):
    assert length_of(text) == pytest.approx(11, rel=0.25)
    assert rough_word_count(text) == pytest.approx(11, rel=0.35)


def judged(**cells):
    row = dict.fromkeys(COLUMNS_READ) | {"writing_word_count": 1_000} | cells
    return judge(row, weights.shipped())


def test_what_is_unknown_counts_against_no_blog():
    effects = judged().effects
    assert set(effects) == set(INPUTS)
    for model, own in effects.items():
        against = 1 if model in SUSPICIONS else -1
        assert all(n * against <= 0 for k, n in own if k.column != "judged_writing")


def test_a_poem_is_not_marked_down_for_what_poems_lack():
    lacks = {"writing_median_length": 60, "writing_paragraph_length": 6}
    lacks |= {"writing_long_length": 80, "writing_mean_cited_sites": 0}
    poems, half, notes = (judged(**lacks, writing_poem_share=k) for k in (1, 0.5, 0))
    assert poems.writing == pytest.approx(judged().writing)
    assert poems.writing > half.writing > notes.writing


def test_a_poet_gains_more_than_an_essayist_by_what_is_left_to_judge():
    def gain(poems):
        known = {"writing_median_length": 900, "writing_citing_share": 1}
        known |= {"writing_paragraph_length": 60, "writing_own_link_share": 0.5}
        own, stock = (
            judged(**known, writing_poem_share=poems, writing_machine_style=style).effects[
                "writing"
            ]
            for style in (0, 1)
        )
        return sum(n for _, n in own) - sum(n for _, n in stock)

    assert gain(poems=1) > gain(poems=0) > 0


def test_activity_does_not_lift_a_blog_with_next_to_no_writing():
    daily = {"activity_last_post_age_days": 0, "activity_recent_months": 17}
    daily |= {"activity_recent_words": 15_000, "lifetime_active_year_count": 20}
    rare = {"activity_last_post_age_days": 200, "activity_recent_months": 2}
    rare |= {"activity_recent_words": 2_000, "lifetime_active_year_count": 3}
    diary = judged(**daily, writing_median_length=28, writing_long_length=40)
    essays = judged(**rare, writing_median_length=900, writing_long_length=1_500)
    assert diary.quality < 0.4 < essays.quality


def test_repetition_alone_makes_no_spam():
    repetitive = {each.column: 1.0 for each in REPETITION}
    assert judged().spam < judged(**repetitive).spam < SUSPECTED
    assert judged(**repetitive, writing_sales_rate=20, writing_search_title_share=1).kind == "spam"
