"""With `--assets`, a harvest saves what a post shows and what it offers."""

from blogquality.demo.server import Reply

from harvesting import publish
from support import html, read_csv, targets

FILE = Reply(b"x", "application/octet-stream")


def test_documents_and_the_photos_in_a_frame_are_saved_within_the_limit(fake, out):
    publish(site := fake.host(), posts=4)
    page = site.pages["/posts/1/"]
    added = b'<p><a href="/plan.pdf">A</a> <a href="/film.mp4">B</a><iframe src="/set/1"></iframe>'
    page.body = page.body.replace(b"</div>", added + b"</div>")
    site.pages |= {"/plan.pdf": FILE, "/photo.jpg": FILE, "/set/1": html('<img src="/photo.jpg">')}
    site.pages["/film.mp4"] = Reply(b"x" * 9_000, "video/mp4")
    report = fake.harvest(out, [site], assets=1, MAX_ASSET_BYTES=5_000).reports[site.url]
    assert {"/plan.pdf", "/set/1", "/photo.jpg"} <= set(targets(site))
    assert (report["assets"], report["failed_assets"]) == ("3", "1")
    [failure] = read_csv(out / "harvest-failures.csv")
    assert failure["url"] == site.url + "/film.mp4"
    assert "MAX_ASSET_BYTES" in failure["detail"]


def test_an_image_that_only_the_feed_has_is_saved(fake, out):
    publish(site := fake.host(), posts=4)
    feed = next(k for k in site.pages.values() if b"<item>" in getattr(k, "body", b""))
    image = b"<description>&lt;img src='/photo.jpg'&gt;</description>"
    entry = b"<item><title>Gone</title><link>%s/posts/9/</link>%s</item>" % (
        site.url.encode(),
        image,
    )
    feed.body = feed.body.replace(b"<item>", entry + b"<item>", 1)
    site.pages["/photo.jpg"] = FILE
    result = fake.harvest(out, [site], assets=1)
    assert "photo.jpg" in result.posts[site.url + "/posts/9/"].markdown
    assert "/photo.jpg" in targets(site)
