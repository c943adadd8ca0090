"""A harvest follows sitemaps.org: any format, any name, any host that robots.txt names."""

import pytest

from blogquality.demo.listings import sitemap

from harvesting import counts, publish
from support import html, robots, rss, targets


def only_in_sitemaps(site):
    """The URLs of 35 posts, of which the feed and the home page have the newest."""
    return list(publish(site, without=["sitemap", "/page/", "/tags/", "archive"]))


def listing(found, is_index=False):
    return sitemap([(url, None) for url in found], is_index=is_index)


def test_a_feed_serves_as_a_sitemap(fake, out):
    posts = only_in_sitemaps(site := fake.host())
    site.pages["/sitemap.xml"] = rss(*({"link": url} for url in posts))
    assert fake.harvest(out, [site]).harvested == set(posts)


@pytest.mark.parametrize("name", ["page-2", "news", "archive-2019", "posts-recipe-1", "misc"])
def test_a_part_is_read_whatever_its_name(fake, out, name):
    posts = only_in_sitemaps(site := fake.host())
    site.pages |= {
        "/sitemap.xml": listing([f"{site.url}/{k}.xml" for k in (name, "posts")], is_index=True),
        "/posts.xml": listing(posts[:15]),
        f"/{name}.xml": listing([*posts[15:], f"{site.url}/imprint/"]),
        "/imprint/": html("<h1>Imprint</h1><p>Who runs this site.</p>"),
    }
    assert fake.harvest(out, [site]).harvested == set(posts)


def test_robots_txt_may_name_a_sitemap_on_another_host_that_serves_several_sites(fake, out):
    posts = only_in_sitemaps(site := fake.host())
    store, sister = fake.site("93.184.216.7"), fake.site("93.184.216.8")
    store.pages["/all.xml"] = listing([*posts, *(f"{sister.url}/posts/{n}/" for n in range(99))])
    site.pages["/robots.txt"] = robots(f"Sitemap: {store.url}/all.xml")
    result = fake.harvest(out, [site])
    assert (result.harvested, counts(result, site)[2], sister.hits) == (set(posts), "0", [])


def test_the_urls_of_another_site_are_dropped(fake, out):
    posts, sister = only_in_sitemaps(site := fake.host()), fake.host()
    site.pages["/sitemap.xml"] = listing([*posts, f"{sister.url}/posts/77/"])
    assert counts(fake.harvest(out, [site]), site)[:3] == ("35", "35", "0")
    assert "/posts/77/" not in targets(site) + targets(sister)
