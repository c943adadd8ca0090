"""Check an exported site as its reader meets it: in Chromium, from `file:`, with no network."""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from blogquality.api.exporting import export
from blogquality.exports.selection import Selection

from browsing import expect


def exported_site(collection, **options):
    export(Selection([collection], **options), site := collection.with_name("site"), "site")
    return site


def assert_links_hold(site):
    """Every inner link leads to a file of the site, and to its anchor. Gives the counts."""
    anchors, targets, counts = {}, {}, Counter()
    for page in site.rglob("*.html"):
        tree, url = LexborHTMLParser(page.read_text("utf-8")), page.as_uri()
        anchors[page] = {node.id for node in tree.css("[id]")}
        counts["pages"] += 1
        for name in ("href", "src", "action"):
            for node in tree.css(f"[{name}]"):
                target = urlsplit(urljoin(url, node.attributes[name]))
                if target.scheme == "file":
                    targets[Path(unquote(target.path)), unquote(target.fragment)] = page
                    counts["inner links"] += 1
                elif target.scheme != "data" or node.tag == "a":
                    assert node.tag == "a", f"{page} loads {node.html}"
                    assert target.scheme not in ("javascript", "data"), f"{page} has {node.html}"
    files = {file for file in site.rglob("*") if file.is_file()}
    for (file, anchor), page in targets.items():
        assert file in files, f"{page} links to {file}"
        assert not anchor or anchor in anchors[file], f"{page} links to {file}#{anchor}"
    assert set(anchors) - {file for file, _ in targets} <= {site / "index.html"}
    return counts


@contextmanager
def watched_tab(window, site):
    """A phone's tab, which must ask for nothing outside the site, and meet no error or dialog."""
    tab, faults, inside = window.new_page(), [], site.as_uri() + "/"
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.on("request", lambda k: k.url.startswith((inside, "data:")) or faults.append(k.url))
    # A missing file shows here, and so does a request that the page's policy has stopped.
    tab.on("console", lambda k: k.type == "error" and faults.append((tab.url, k.text)))
    tab.on("pageerror", lambda error: faults.append((tab.url, error)))
    tab.on("dialog", lambda dialog: (faults.append((tab.url, dialog.message)), dialog.dismiss()))
    yield tab
    tab.close()
    assert not faults, faults


def search(tab, site, words):
    """Types into the first page's box. Gives the links to the posts that are found."""
    tab.goto((site / "index.html").as_uri())
    tab.get_by_role("searchbox").fill(words)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.locator("#status")).to_contain_text("post")
    return tab.locator("#results a")


def assert_works_offline(window, site, title, *, opened=30):
    """`title` is of a post to search for. All links are followed on disk, and about `opened` pages
    are opened, first those with images. Gives the counts."""
    counts, pages = assert_links_hold(site), sorted(site.rglob("*.html"))
    illustrated = [page for page in pages if b"<img" in page.read_bytes()][: opened // 2]
    with watched_tab(window, site) as tab:
        for page in {*illustrated, *pages[:: max(1, 2 * len(pages) // opened)]}:
            tab.goto(page.as_uri())
            widths, overhang = tab.evaluate(
                "[[...document.images].map(image => image.naturalWidth),"
                " document.documentElement.scrollWidth - innerWidth]"
            )
            assert all(widths), f"{page} has a broken image"
            assert overhang <= 0, f"{page} is too wide for a phone"
            counts.update({"pages opened": 1, "images shown": len(widths)})
        search(tab, site, title).get_by_text(title, exact=True).first.click()
        expect(tab.locator("h1")).to_have_text(title)
    return counts
