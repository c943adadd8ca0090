"""Which page stands for a blog: on platforms, on WordPress, behind a front page, and in OPML."""

import json

import pytest

from blogquality.demo.server import Reply
from blogquality.errors import Cause, Refusal
from blogquality.sites.blog_links import blog_links

import fakeweb
from fakeweb import FakeFetcher
from support import HOME, html, page, prose, redirect, rss, targets

SITE = HOME[:-1]


def feed_link(href):
    return f'<link rel="alternate" type="application/rss+xml" href="{href}">'


def naming(href, body=""):
    return html(body, feed_link(href))


def plain(body=""):
    return html(body, "")


def feed(home="", folder="/p/"):
    return rss(*({"link": f"{SITE}{folder}{n}"} for n in range(3)), link=home and SITE + home)


def found(pages, seed="/", fetcher=FakeFetcher, **options):
    """The paths of the home page and the feed; or the rejection's cause, and if it may pass."""
    visit = fetcher(pages).visit(SITE + seed, **options)
    if rejection := visit.outcome.rejection:
        return rejection.cause.value, rejection.temporary
    blog = visit.blog()
    return blog.url.removeprefix(SITE), blog.feed_url.removeprefix(SITE)


class Archived(FakeFetcher):
    """Lacks what it does not have, as an archive does."""

    async def fetch(self, request):
        if request.url.removeprefix(SITE) in self.pages:
            return await super().fetch(request)
        return fakeweb.failed(request.url, Refusal(Cause.NOT_ARCHIVED, "lacking", temporary=True))


USERS = [
    ("/feed/@ada", "/@ada"),
    ("/users/ada/rss", "/users/ada/"),
    ("/~ada/feed.xml", "/~ada/"),
    ("/rss.php?user=ada", "/view.php?user=ada"),
    ("/rss/ada.xml", "/ada/"),
    ("/ada.atom", "/ada"),
    ("/authors/ada/rss", "/authors/ada"),
]


def platform(path, profile, reply, front=None):
    pages = {"/": front or naming("/feed", f'<a href="{path}">RSS</a>'), "/feed": feed("/")}
    return pages | {"/explore": pages["/"], path: feed(profile), profile: reply}


@pytest.mark.parametrize(("path", "profile"), USERS)
def test_a_platforms_front_page_never_stands_for_a_user(path, profile):
    for front in (None, plain("Start a blog")):
        for reply, expected in (
            (naming(path), (profile, path)),
            (plain("Ada"), (profile, path)),
            (Reply(status=403), ("blocked", False)),
            (Reply(status=404), ("unreachable", False)),
            (Reply(status=503), ("unreachable", True)),
            (redirect("/"), ("unreachable", False)),
            (redirect("/explore", 302), ("unreachable", True)),
        ):
            assert found(platform(path, profile, reply, front), path) == expected


@pytest.mark.parametrize("named", ["", "/"])
def test_a_users_feed_that_names_no_page_of_its_own(named):
    front = {"/": naming("/feed"), "/feed": feed("/")}
    for path in ("/feed/@ada", "/rss?user=ada", "/rss/ada.xml"):
        assert found(front | {path: feed(named)}, path) == ("not_a_blog", False)
    pages = front | {"/rss/ada.xml": feed(named, "/ada/"), "/ada/": plain()}
    assert found(pages, "/rss/ada.xml") == ("/ada/", "/rss/ada.xml")


def test_a_sites_own_feed_may_have_any_name():
    assert found({"/": naming("/@ada.rss"), "/@ada.rss": feed("/")}, "/@ada.rss")[0] == "/"
    assert found({"/": plain(), "/moss.xml": feed("/")}, "/moss.xml")[0] == "/"
    assert found({"/": plain(), "/feed.xml": feed("/gone/")}, "/feed.xml")[0] == "/"


def test_the_tracking_parameter_of_a_feeds_link_is_no_part_of_the_home_page():
    pages = {"/feed/@ada": feed("/@ada?source=rss-77"), "/@ada": naming("/feed/@ada")}
    assert found(pages, "/feed/@ada")[0] == "/@ada"


def test_a_users_page_that_redirects_to_the_platform_is_not_its_blog():
    pages = {"/": naming("/feed"), "/feed": feed("/"), "/@bo": naming("/feed")}
    pages |= {"/@ada": redirect("/"), "/@b": redirect("/@bo"), "/old/": redirect("/")}
    assert [found(pages, seed)[0] for seed in ("/@ada", "/@b", "/old/")] == [
        "unreachable",
        "/@bo",
        "/",
    ]


def wordpress(folder="/", *, is_plain=False, menu="", has_api=True):
    """A site with a static front page. Gives its pages, and its posts page with its feed."""

    def at(pretty, query):
        return folder + (query if is_plain else pretty)

    main, posts = at("feed/", "?feed=rss2"), at("harvest/", "?page_id=9")
    api = at("wp-json/", "index.php?rest_route=/")
    head = feed_link(main) + '<meta name="generator" content="WordPress 6">'
    head += f'<link rel="https://api.w.org/" href="{api}">' if has_api else ""

    def shown(classes, own_feed=None):
        links = head + (feed_link(own_feed) if own_feed else "")
        return Reply(f'<head>{links}</head><body class="{classes}">{menu.format(posts)}'.encode())

    listed = [
        {"link": SITE + path, "title": {"rendered": "Mine"}, "excerpt": {"rendered": text}}
        for path, text in ((at("me/", "?page_id=2"), "Me"), (posts, ""))
    ]
    pages = {folder: shown("home page"), posts: shown("blog"), main: feed(folder)}
    for classes, pretty, query in (
        ("page", "me/", "page_id=2"),
        ("archive category", "category/moss/", "cat=3"),
        ("archive author", "author/ada/", "author=1"),
        ("archive date", "2024/", "m=2024"),
        ("single single-post", "a-post/", "p=7"),
    ):
        own = at(f"{pretty}feed/", f"?feed=rss2&{query}")
        pages[at(pretty, f"?{query}")] = shown(classes, own)
        pages[own] = Reply(
            feed(folder).body.replace(b"<item>", b"<generator>WordPress</generator><item>", 1)
        )
    pages[at("harvest/page/2/", "?page_id=9&paged=2")] = shown("blog paged")
    query = "?&"[is_plain] + "per_page=100&_fields=link,title,excerpt"
    return pages, {f"{api}wp/v2/pages{query}": Reply(json.dumps(listed).encode())}, (posts, main)


@pytest.mark.parametrize("folder", ["/", "/valley/"])
@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("menu", ["", '<a href="{}">Aktuelles</a>'])
def test_all_of_a_wordpress_site_leads_to_its_posts_page(folder, is_plain, menu):
    pages, api, expected = wordpress(folder, is_plain=is_plain, menu=menu, has_api=not menu)
    assert {seed: found(pages | api, seed) for seed in pages} == dict.fromkeys(pages, expected)


def test_wordpress_without_its_posts_page():
    pages, api, (posts, main) = wordpress()
    seed = "/category/moss/"
    assert found(pages | api | {posts: Reply(status=503)}, seed) == ("unreachable", True)
    assert found(pages | api | {posts: Reply(status=404)}, seed) == ("/", main)
    for junk in (b"<p>", b"{}", b"[1]", b'[{"link": 1, "title": {"rendered": 2}}]'):
        assert found(pages | dict.fromkeys(api, Reply(junk)), seed) == ("/", main)
    for kept in ("/", seed):
        assert found({k: pages[k] for k in (kept, main)}, kept, Archived) == (kept, main)


def test_a_wordpress_menu_marks_the_posts_page_in_any_language():
    menu = '<li class="current_page_parent"><a href="{}">Sklizeň</a>'
    pages, _, expected = wordpress(menu=menu, has_api=False)
    assert found(pages, "/a-post/") == expected


def test_a_blog_one_click_from_the_front_page():
    front = {"/": plain('<a href="/cv/">CV</a><a href="/w/">Writing</a>'), "/f": feed("/w/")}
    pages = front | {"/w/": naming("/f")}
    assert found(pages) == ("/w/", "/f")
    assert found(pages, strict=1) == found(front) == ("not_a_blog", False)
    assert found(front, fetcher=Archived)[0] == "not_a_blog"
    assert found(front | {"/w/": Reply(status=503)}) == ("unreachable", True)
    assert found(front | {"/w/": Reply(status=403)}) == ("blocked", False)
    assert found(pages | {"/ada/": redirect("/")}, "/ada/")[0] == "not_a_blog"
    for target in ("/@ada", "http://other.test/"):
        assert found(front | {"/w/": redirect(target), target: naming("/f")})[0] == "not_a_blog"
    theirs = "http://other.test/feed"
    borrowed = {"/w/": naming(theirs), theirs: rss(link="http://other.test/")}
    assert found(front | borrowed)[0] == "not_a_blog"


def test_a_site_that_is_no_blog_costs_at_most_two_more_pages():
    names = ("blog", "notes", "posts", "journal")
    pages = {f"/{name}/": plain() for name in names}
    web = FakeFetcher(pages | {"/": plain("".join(f'<a href="{p}">x</a>' for p in pages))})
    assert web.visit().outcome.rejection.cause is Cause.NOT_A_BLOG
    assert web.asked[5:] == ["/blog/", "/notes/"]


@pytest.mark.parametrize(
    ("at", "href", "label", "is_own"),
    [
        *(("/", "/w/", k, True) for k in ("Read my blog »", "Beiträge", "Блог", "وبلاگ", "博客")),
        ("/", "/en/blog/", "", True),
        ("/", "//blog.moss.test/", "More", True),
        ("/", "//tech.moss.test/", "Blog", True),
        ("/~ada/", "/~ada/notes.html", "More", True),
        ("/", "/w/", "Bo's blog", False),
        ("/", "/news/", "News", False),
        ("/", "/notes.pdf", "Notes", False),
        ("/", "/@bo", "Blog", False),
        ("/", "/bo/blog/", "Blog", False),
        ("/", "//bo.moss.test/", "Notes", False),
        ("/", "//blog.other.test/", "Blog", False),
        ("/ada/", "/blog/", "Blog", False),
        ("/ada/", "//blog.moss.test/", "Blog", False),
    ],
)
def test_which_links_lead_to_a_sites_own_blog(at, href, label, is_own):
    assert bool(blog_links(page(f'<a href="{href}">{label}</a>', url=SITE + at))) == is_own


def test_a_directorys_links_are_not_its_own_blog():
    assert not blog_links(page('<a href="/ada/">Blog</a><a href="/bo/">Blog</a>'))


def opml(out, *pairs):
    outlines = "".join(f'<outline htmlUrl="{site}" xmlUrl="{url}"/>' for site, url in pairs)
    out.with_suffix(".opml").write_text(f"<opml><body>{outlines}</body></opml>")
    return out.with_suffix(".opml")


def test_the_feed_of_an_outline_says_which_blog_is_meant(fake, out):
    blogs, stranger = [fake.blog() for _ in range(5)], fake.blog()
    roll = fake.host({"/": plain(f'<a href="{blogs[2].url}/index.xml">RSS</a>')})
    sites = [fake.dead_url(), stranger.url, roll.url, blogs[3].url + "/gone/"]
    pairs = [(site, blog.url + "/index.xml") for site, blog in zip(sites, blogs[:4], strict=True)]
    pairs.append((blogs[4].url, blogs[4].url + "/old.xml"))
    rows = fake.crawl(out, opml(out, *pairs)).rows
    assert [(rows[site]["url"], rows[site]["feed_entry_count"]) for site, _ in pairs] == [
        (blog.url + "/", "8") for blog in blogs
    ]


def test_subscriptions_on_one_platform_each_get_an_outcome(fake, out):
    site = fake.host({"/": naming("/feed"), "/feed": rss(), "/feed/@di": Reply(status=503)})
    for user in ("@ada", "@bo", "@cy"):
        site.pages[f"/feed/{user}"] = rss({"title": user}, link=f"{site.url}/{user}")
        site.pages[f"/{user}"] = naming(f"/feed/{user}", prose(user, 50))
    site.pages["/@cy"] = Reply(status=403)
    feeds = [f"{site.url}/feed/{user}" for user in ("@ada", "@bo", "@cy", "@di")]

    # A collection that has only the first, under the site's address, goes on from there.
    fake.crawl(out, opml(out, (site.url, feeds[0])))
    result = fake.crawl(out, opml(out, *((site.url, url) for url in feeds)))
    assert {seed: row["url"] for seed, row in result.rows.items()} == {
        site.url: f"{site.url}/@ada",
        feeds[1]: f"{site.url}/@bo",
    }
    assert result.reasons == {feeds[2]: "blocked", feeds[3]: "unreachable"}
    assert targets(site).count("/feed/@ada") == 1


def test_two_feeds_of_one_blog_give_one_row(fake, out):
    site = fake.blog("wordpress")
    feeds = [site.url + "/feed/", site.url + "/comments/feed/"]
    result = fake.crawl(out, opml(out, *((site.url, url) for url in feeds)))
    assert (list(result.rows), result.reasons) == ([site.url], {feeds[1]: "alias"})
