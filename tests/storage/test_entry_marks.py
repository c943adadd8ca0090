"""The marks of a user's platform count in the feed entries that the index reads."""

from html import escape

from blogquality import Marks, Platform

from support import html, rss

MOSS = Platform(name="moss", marks=Marks(password_form=".moss-lock"))


def test_its_password_prompt_makes_an_entry_protected(fake, out):
    site = fake.host()
    url, prompt = f"{site.url}/posts/shut/", '<p class="moss-lock">Say the password.</p>'
    head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    site.pages["/"] = html(f'<h2><a href="{url}">Shut</a></h2>', head)
    site.pages["/feed"] = rss({"title": "Shut", "link": url, "description": escape(prompt)})
    assert fake.crawl(out, [site], PLATFORMS=f"{__name__}.MOSS").posts[url].is_protected
