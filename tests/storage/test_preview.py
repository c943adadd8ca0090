"""A blog's posts can be shown before the index has parsed its pages."""

from blogquality.storage.index.posts import newest_posts
from blogquality.storage.index.store import Index


def test_a_visit_gives_the_posts_that_the_index_will(fake, out):
    fake.crawl(out, [fake.blog(posts=3)])
    with Index(out) as index:
        index.update_captures()
        (visit,) = index.rows("SELECT id, url FROM outcomes")
        early = newest_posts(index, visit["url"], 3, visit["id"])
        index.update_documents()
        assert early == newest_posts(index, visit["url"], 3, None)
    assert [bool(post.text) for post in early] == [True] * 3
