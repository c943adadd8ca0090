"""What a harvest has saved, in whatever way, outlasts what later happens to the blog."""

from dataclasses import replace

import pytest

from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts

from harvesting import change_api, counts, publish
from support import NOW, html, prose, redirect, rss

POSTS = write_posts("x", "en", NOW, Habits(posts=11, comments=0))


def texts(result):
    return {post.id: post.text for post in result.posts.values()}


def article(title, text, day="2024-03-01"):
    time = f'<time class="published" datetime="{day}T08:00:00Z">then</time>'
    body = f'<article class="h-entry"><h1>{title}</h1>{time}<div class="entry-content">{text}</div>'
    return html(body + "</article>", f"<title>{title}</title>")


@pytest.mark.parametrize(
    ("first", "later", "moves"),
    [(1, 1, False), (1, 0, False), (0, 0, True), (0, 1, False)],
)
def test_an_unmarked_teaser_replaces_no_text(fake, out, first, later, moves):
    publish(old := fake.host(), "wordpress", POSTS)
    saved = texts(fake.harvest(out, [old], text_only=first))
    fake.pass_days(2)
    cut = [replace(k, paragraphs=[k.paragraphs[0][:150], "Subscribe to read on."]) for k in POSTS]
    publish(site := fake.host() if moves else old, "wordpress", cut)
    change_api(site, lambda k: k.update(modified_gmt="2031"))
    if moves:
        old.pages = {path: redirect(site.url + path) for path in old.pages}
    assert texts(fake.harvest(out, [old], text_only=later)) == saved


def test_a_split_post_keeps_its_parts_when_its_pager_goes(fake, out):
    site = fake.host({"/": html()})
    one, two = f"<p>{prose(1, 200)}.</p>", f"<p>{prose(2, 200)}.</p>"
    site.pages["/posts/moss/2/"] = article("Moss", two)
    found = []
    for n, rest in enumerate(['<p>Pages: <a href="/posts/moss/2/">2</a></p>', "", two]):
        site.pages["/posts/moss/"] = article("Moss", one + rest)
        site.pages["/feed/"] = rss({"title": "Moss", "link": site.url + "/posts/moss/"})
        url = f"<url><loc>{site.url}/posts/moss/</loc><lastmod>2024-04-0{n + 1}</lastmod></url>"
        site.pages["/sitemap.xml"] = Reply(f"<urlset>{url}</urlset>".encode(), "application/xml")
        result = fake.harvest(out, [site])
        assert result.reports[site.url]["fetched"] == "1"
        found.append([post.text for post in result.posts.values()])
    assert found == [[f"{prose(1, 200)}.\n{prose(2, 200)}."]] * 3


def test_one_article_at_every_url_leaves_the_report_true(fake, out):
    publish(site := fake.host(), "wordpress", POSTS)
    saved, own = texts(fake.harvest(out, [site], text_only=1)), site.pages
    fake.pass_days(2)
    site.pages = dict.fromkeys(own, article("Best loans", f"<p>{prose(9, 90)}</p>"))
    result = fake.harvest(out, [site])
    _, count, _, certainty = counts(result, site)
    assert (texts(result), count, certainty) == (saved, "11", "unsure")
    site.pages = own
    result = fake.harvest(out, [site])
    assert (texts(result), counts(result, site)) == (saved, ("11", "11", "0", "certain"))


def test_posts_that_a_new_engine_has_moved_are_no_failures(fake, out):
    publish(site := fake.host(), "wordpress", POSTS)
    saved = texts(fake.harvest(out, [site], text_only=1))
    publish(site, "hugo", POSTS)
    result = fake.harvest(out, [site])
    assert (texts(result), counts(result, site)) == (saved, ("11", "11", "0", "certain"))
