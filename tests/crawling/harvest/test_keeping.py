"""A harvest outlives a replay, and `watch` keeps it up even for a blog without a feed."""

from dataclasses import replace

from blogquality.demo.writing import Habits, write_posts

from harvesting import publish
from support import NOW


def publish_without_feed(site, posts):
    truth = publish(site, "hexo", posts, without=["atom"])
    for page in site.pages.values():
        page.body = page.body.replace(b"alternate", b"other")
    return truth


def comparable(result):
    return {url: replace(post, record_id=None) for url, post in result.posts.items()}


def test_a_replay_has_the_harvested_posts_and_their_edits(fake, out, tmp_path):
    posts = write_posts("x", "en", NOW, Habits(posts=30))
    publish(site := fake.host(), "wordpress", posts[1:])
    publish_without_feed(feedless := fake.host(), write_posts("y", "en", NOW, Habits(posts=8)))
    fake.harvest(out, [site, feedless])
    publish(site, "wordpress", posts)
    harvested = fake.harvest(out, [site, feedless])
    assert len(harvested.posts) == 38
    with fake.offline():
        replayed = fake.crawl(tmp_path / "again", None, replay=out)
        outcomes = len(replayed.outcomes())
        assert len(fake.crawl(tmp_path / "again", None, replay=out).outcomes()) == outcomes
    replayed.assert_valid_warc()
    assert comparable(replayed) == comparable(harvested)
    report = fake.harvest(tmp_path / "again", [site]).reports[site.url]
    assert (report["saved"], report["fetched"]) == ("30", "0")


def test_a_replay_of_some_seeds_has_only_their_harvests(fake, out, tmp_path):
    truth = publish(site := fake.host(), posts=12)
    publish(other := fake.host(), posts=write_posts("y", "en", NOW, Habits(posts=12)))
    fake.harvest(out, [site, other])
    assert fake.crawl(tmp_path / "again", [site], replay=out).harvested == truth.keys()


def test_watch_looks_daily_for_new_posts_of_a_blog_without_a_feed(fake, out):
    posts = write_posts("x", "en", NOW, Habits(posts=14))
    publish_without_feed(site := fake.host(), posts[2:])
    fake.harvest(out, [site])
    publish_without_feed(site, posts[1:])
    site.hits.clear()
    assert fake.watch(out, all=0)[0]["harvested_posts"] == len(site.hits) == 0
    assert fake.watch(out, all=1)[0]["harvested_posts"] == 1
    truth = publish_without_feed(site, posts)
    fake.pass_days(1)
    assert fake.watch(out, all=0)[1].harvested == truth.keys()
