import math

import pytest

from blogquality.extract.feeds.reader import parse_feed

from support import HOME, assert_measures, blog, page, prose, rss_text


def dated(*dates):
    return blog(items=[{"title": "x", "pubDate": date} for date in dates])


def pages(*bodies):
    return [page(body, url=f"{HOME}{n}/") for n, body in enumerate(bodies)]


def test_intervals_in_any_order():
    assert_measures(
        dated("2025-05-03", "2025-05-22", "2025-05-01", "2025-05-07"),
        feed_entry_count=4,
        feed_mean_gap_days=7,
        feed_median_gap_days=4,
        feed_max_gap_days=15,
        feed_sd_gap_days=math.sqrt(98 / 3),
        feed_regularity=7 / (7 + math.sqrt(98 / 3)),
        feed_last_post_age_days=10,
        feed_last_month_post_count=3,
        feed_weekend_share=0.25,
    )


def test_future_and_undated_posts_do_not_look_newest():
    assert_measures(
        dated("2020-01-01", "2020-01-08", "2091-01-01", ""),
        feed_entry_count=4,
        feed_mean_gap_days=7,
        feed_last_post_age_days=1971,
        feed_unusable_date_count=2,
        feed_last_year_post_count=0,
        feed_sd_gap_days=None,
    )


def test_placeholder_and_unreadable_dates_are_counted_and_not_replaced():
    assert_measures(
        dated("Mon, 01 Jan 0001 00:00:00 +0000", "1970-01-01", "soon"),
        feed_unusable_date_count=3,
        feed_last_post_age_days=None,
        feed_last_year_post_count=None,
    )


def test_titles_lengths_and_authors():
    items = [
        {"title": "ab", "description": "one two […]", "dc:creator": "Ann", "slash:comments": 3},
        {"title": "abcd", "description": "a b c d", "dc:creator": "ann", "slash:comments": 0},
    ]
    assert_measures(
        blog(items=items),
        feed_title_mean_chars=3,
        feed_post_mean_words=3,
        feed_author_count=1,
        feed_cut_off_share=0.5,
        feed_is_full_text=False,
        comment_entry_mean_comments=1.5,
    )


@pytest.mark.parametrize(("words", "expected"), [(40, True), (10, False)])
def test_full_text_is_judged_against_the_posts_page(words, expected):
    items = [{"link": HOME + "0/", "description": prose(1, words)}]
    assert_measures(blog(items=items, posts=pages(prose(1, 40))), feed_is_full_text=expected)


def test_posts_are_measured_less_their_template():
    posts = pages(
        "<p>Shared bio<p>One two <a href=//b.test>three</a> more.", "<p>Shared bio<p>Five six?"
    )
    assert_measures(
        blog(posts=posts),
        post_sampled_count=2,
        post_mean_words=3,
        post_mean_paragraphs=1,
        post_mean_outgoing_links=0.5,
        post_question_share=0.5,
    )


def test_a_posts_images_are_those_that_the_theme_does_not_repeat():
    posts = pages(
        *(f"<main class=post><p><img src=logo><img src={n}a><img src={n}b>" for n in "xy")
    )
    assert_measures(blog(posts=posts), post_mean_images=2)


def test_topics_are_counted_across_pages():
    home = '<a href="/tag/a/">a</a><a href="/tag/a">a</a><a href="/category/c/">c</a>'
    assert_measures(
        blog(home, posts=pages('<a href="/tag/b/">b</a>')),
        topic_tag_count=2,
        topic_category_count=1,
        topic_home_link_count=3,
    )


def test_native_comments():
    labels = ["3 Kommentare", "Keine Kommentare", "One comment", "Comments (4)"]
    home = "".join(f'<a href="/{n}/#comments">{label}</a>' for n, label in enumerate(labels))
    thread = "".join(f"<li class=comment><cite>{name}</cite>" for name in ("Ann", "Bob", "ann"))
    feed = rss_text(
        *({"dc:creator": name, "pubDate": f"2025-05-0{n}"} for n, name in enumerate("AAB", 1))
    )
    subject = blog(
        home,
        posts=pages(thread, ""),
        comments_feed=parse_feed(HOME, feed.encode()),
        comments_feed_url=HOME,
    )
    assert_measures(
        subject,
        comment_system="native",
        comment_listed_count=8,
        comment_listed_mean_comments=2,
        comment_post_mean_comments=1.5,
        comment_post_commenter_count=2,
        comment_feed_entry_count=3,
        comment_feed_commenter_count=2,
        comment_feed_mean_gap_days=1,
    )


def test_comments_loaded_by_script_are_unknown_but_absent_ones_are_zero():
    hosted, closed = blog(posts=pages('<div id="disqus_thread"></div>')), blog(posts=pages("x"))
    assert_measures(hosted, comment_system="disqus", comment_post_mean_comments=None)
    assert_measures(
        closed, comment_system="none", comment_post_mean_comments=0, comment_is_possible=False
    )


ROLL = '<li><a href="//a.test/" {0}>A</a><li><a href="//b.test/" {0}>B</a></ul>'


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        ("xoxo", "<ul class=xoxo>" + ROLL.format("")),
        ("class", "<ul class=blogroll>" + ROLL.format("")),
        ("xfn", "<ul>" + ROLL.format('rel="friend met"')),
        ("heading", "<h3>友情链接</h3><ul>" + ROLL.format("")),
    ],
)
def test_blogroll(markup, body):
    subject = blog(body + '<h3>Meta</h3><a href="//wordpress.test/">Engine</a>')
    assert_measures(subject, blogroll_markup=markup, blogroll_site_count=2)


def test_the_thesis_coherence_follows_the_order_of_addresses():
    first, second, third = pages(
        "cat cat <a href=/>dog</a>", "cat <a href=/>dog</a>", "<a href=/>car</a>"
    )
    assert_measures(
        blog(topic_pages=[third, first, second]),
        coherence_adjacent_cosine=(3 / math.sqrt(5 * 2) + 0) / 2,
        coherence_label_adjacent_cosine=0.5,
        coherence_mean_overlap=0.25,
        coherence_median_overlap=0.25,
        coherence_sd_overlap=0.25,
        coherence_own_he_score=1 / 3,
    )


def test_a_shared_template_dominates_until_it_is_removed():
    theme = f"<p>{prose(0, 90)}</p>"
    subject = blog(theme, topic_pages=pages(theme + prose(1, 10), theme + prose(2, 10)))
    assert_measures(subject, coherence_adjacent_cosine=0.9, coherence_own_adjacent_cosine=0)


def test_without_topic_pages_the_feed_has_columns_of_its_own():
    texts = [("pets", "cat dog"), ("pets", "cat dog"), ("cars", "car dog")]
    subject = blog(items=[{"category": name, "description": text} for name, text in texts])
    assert_measures(
        subject,
        coherence_adjacent_cosine=None,
        coherence_category_adjacent_cosine=0.5,
        coherence_post_pair_cosine=2 / 3,
        coherence_post_he_score=1,
        coherence_post_count=3,
    )
