import pytest

from blogquality.blog.blogroll import blogroll_of, sites_in_opml
from blogquality.blog.link_pages import link_pages
from blogquality.blog.links import references

from fakeweb import Reply
from support import html, page, rss, targets

SITE = "http://moss.test"
FRIENDS = [f"http://{name}.test/" for name in ("ada", "bo", "cy", "di", "ed", "flo")]
PLAIN = '<li><a href="{}">A name</a></li>'
POST = "<article><p>" + "Moss grows slowly on the north side of the wall. " * 20 + "</p></article>"
FRAME = (
    '<nav><a href="/">Home</a><a href="//shop.test">Shop</a><a href="//wiki.test">Wiki</a></nav>{}'
    '<footer><a href="//engine.test">Engine</a> <a href="//skin.test">Skin</a></footer>'
)


def each(entry, sites=FRIENDS):
    return "".join(entry.replace("{}", url) for url in sites)


def kinds(body, path="/", head=""):
    found = references(page(FRAME.format(body), head, SITE + path))
    return {k.url: k.kind for k in found if not k.url.startswith(SITE)}


@pytest.mark.parametrize(
    "card",
    [
        '<div><img src=a.png><header><a href="{}">A name</a></header><p>On moss</p></div>',
        '<div><h3>A name</h3><div class="card-footer"><a href="{}">Visit</a></div></div>',
        '<a class="widget" href="{}"><img src=a.png></a>',
        '<div class="author"><a href="{}"><img src=a.png></a><a href="{}">A name</a>'
        '<a href="https://github.com/name">Code</a></div>',
    ],
)
@pytest.mark.parametrize("path", ["/friends/", "/vrienden.html", "/about/", "/our-webring/"])
def test_cards_are_a_blogroll_and_the_frame_around_them_is_not(card, path):
    found = kinds(f'{POST}<div class="pals-menu">{each(card)}</div>', path)
    assert [url for url in found if found[url] == "blogroll"] == FRIENDS
    assert {kind for url, kind in found.items() if url not in FRIENDS} == {"template"}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (POST + "<aside><h3>Good company</h3><ul>{}</ul></aside>", "blogroll"),
        ("<ul>{}</ul>", "blogroll"),
        (POST + "<ul>{}</ul>", "post"),
        (POST + "<footer><ul>{}</ul></footer>", "template"),
        (POST + "<nav><ul>{}</ul></nav>", "template"),
        (POST + '<div class="menu"><a href="/">Home</a><ul>{}</ul></div>', "template"),
        (POST + "<aside><h3>Our sponsors</h3><ul>{}</ul></aside>", "template"),
        (POST + '<aside><ul class="social-icons">{}</ul></aside>', "template"),
        (POST + '<aside><div style="display: none"><ul>{}</ul></div></aside>', "template"),
        (POST + '<ol class="comments">{}</ol>', "comment"),
    ],
)
def test_a_list_of_sites_counts_by_where_it_stands(body, kind):
    found = kinds(body.format(each(PLAIN)))
    assert {found[url] for url in FRIENDS} == {kind}


@pytest.mark.parametrize(
    "entry",
    [
        '<p>For some years after that I worked at <a href="{}">a firm</a>.</p>',
        '<li><a href="{}2020/01/on-moss/">On moss</a></li>',
        '<li><a rel="me" href="{}@ada">Me</a></li>',
        '<li>Theme by <a href="{}">a firm</a></li>',
    ],
)
def test_other_links_on_an_about_page_are_no_blogroll(entry):
    assert not blogroll_of(page(f"<div>{each(entry)}</div>", url=SITE + "/about/")).urls


def test_a_page_is_also_known_by_its_title():
    found = kinds(f"{POST}<ul>{each(PLAIN)}</ul>", "/?page_id=7", "<title>Liens | Mousse</title>")
    assert {found[url] for url in FRIENDS} == {"blogroll"}


@pytest.mark.parametrize(
    ("href", "label", "is_blogroll"),
    [
        ("/?page_id=7", "Blogs I read", True),
        ("/p7/", "🔗 友情链接", True),
        ("/blogs-amigos.html", "", True),
        ("/リンク集/", "", True),
        ("/tags/friends/", "Friends", False),
        ("/2020/01/links/", "Links", False),
        ("/broken-links/", "Broken links", False),
        ("/about/", "About", False),
    ],
)
def test_the_link_to_a_blogrolls_page(href, label, is_blogroll):
    assert bool(link_pages(page(f'<a href="{href}">{label}</a>'))) == is_blogroll


def test_an_opml_file_need_not_be_well_formed():
    body = (
        b'<opml><outline text="A & B > C" htmlUrl="http://ada.test/" xmlUrl="http://ada.test/f">'
        b'<outline text="Folder"><outline xmlUrl="http://bo.test/f"/><outline htmlUrl="file:///x"/>'
    )
    assert sites_in_opml(SITE, body) == ["http://ada.test/", "http://bo.test/f"]
    assert sites_in_opml(SITE, body.replace(b"opml", b"html")) == []


def test_only_discovery_reads_further_pages(fake, tmp_path):
    def site(body="", head="", **pages):
        feed = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
        others = {f"/{name}": reply for name, reply in pages.items()}
        return fake.host({"/": html(body, feed + head), "/feed/": rss(), **others})

    members, subscribed, befriended = [site() for _ in range(3)], site(), site()
    roll = html(f"<ul>{each(PLAIN, [befriended.url])}</ul>", "")
    feedless = fake.host({"/": html('<a href="/links">Links</a>', ""), "/links": roll})
    outlines = each('<outline htmlUrl="{}"/>', [subscribed.url, feedless.url])
    club = site(
        '<a href="/who">Members</a><a href="/about">About</a>',
        '<link rel="blogroll" href="/subscriptions">',
        who=html(f"<ul>{each(PLAIN, [k.url for k in members])}</ul>", "<title>Members</title>"),
        subscriptions=Reply(f"<opml>{outlines}</opml>".encode(), "text/xml"),
        about=Reply(status=503),
    )
    seed = site('<a href="/about">About</a>', about=html(f'<p>In <a href="{club.url}">a club</a>'))

    fake.crawl(tmp_path / "plain", [seed])
    assert "/about" not in targets(seed)
    result = fake.crawl(tmp_path / "out", [seed], discover=20)
    assert {url: row["discovery_link_kind"] or None for url, row in result.rows.items()} == {
        seed.url: None,
        club.url + "/": "post",
        **{k.url + "/": "blogroll" for k in (*members, subscribed, befriended)},
    }
