"""From the names and links in a folder of saved pages back to URLs."""

import io
import os
from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage.importing.folders import links
from blogquality.storage.importing.folders.contents import HTML, read_content
from blogquality.storage.importing.folders.layout import FolderLayout
from blogquality.storage.importing.folders.names import targets_of
from blogquality.storage.importing.folders.wayback import without_replay

from support import HOME

STAMP = "20150304050607"
WORDS = st.text("abz09-_ éж苔:*|\"+,'(#", min_size=1, max_size=6)
PATHS = st.builds(
    lambda folders, name: "/".join(["", *folders, name]),
    st.lists(WORDS, max_size=3),
    st.just("") | st.builds("{}{}".format, WORDS, st.sampled_from(["", ".html", ".php"])),
)
QUERIES = st.just("") | st.builds("{}={}".format, st.sampled_from(["p", "a_b"]), WORDS)


def wget(path, query, *, is_for_windows, adds_ending):
    def escaped(text):
        banned = '\\|:?"*<>' if is_for_windows else ""
        return "".join(f"%{ord(k):02X}" if k in banned else k for k in text)

    name = escaped(path[1:]) + "index.html" * path.endswith("/")
    name += query and "?@"[is_for_windows] + escaped(query)
    return name + ".html" * (adds_ending and not name.endswith(".html"))


def downloader(path, query):
    name = (path + "?" * bool(query) + query)[1:]
    is_file = "." in name.rpartition("/")[2]
    return name if is_file else f"{name.rstrip('/')}/index.html".lstrip("/")


def options(name, mime=HTML, exists=lambda _: None):
    return list(targets_of(name, mime, exists).values())


@given(PATHS, QUERIES, st.booleans(), st.booleans())
def test_a_name_from_wget_leads_back_to_its_url(path, query, is_for_windows, adds_ending):
    name = wget(path, query, is_for_windows=is_for_windows, adds_ending=adds_ending)
    found = [unquote(target) for target in options(name)]
    # Only a link can tell `moss.html` from `moss` with an added ending.
    is_unclear = adds_ending and not query and not path.endswith(("/", ".html", ".php"))
    assert found[is_unclear] == path + "?" * bool(query) + query


@given(PATHS, QUERIES)
def test_a_name_from_a_wayback_downloader_leads_back_to_its_url(path, query):
    url = HOME[:-1] + quote(path) + "?" * bool(query) + quote(query, "=")
    found = HOME[:-1] + options(downloader(path, query))[0]
    assert unquote(urls.identity(found)) == unquote(urls.identity(url))


@given(st.binary(min_size=1, max_size=20), st.sampled_from(["", "/index.html", "?a=%", ".1"]))
def test_any_name_gives_urls_on_its_host(name, ending):
    for target in options(os.fsdecode(name) + ending, exists=lambda _: "file"):
        assert target.isascii() and target.isprintable() and not set(target) & set(' "<>#\\')
        assert urls.resolve(HOME[:-1] + target, "").startswith(HOME)


@pytest.mark.parametrize(
    ("name", "mime", "target"),
    [
        ("style.css?ver=1.1.css", "text/css", "/style.css?ver=1.1"),
        ("logo@2x.png", "image/png", "/logo@2x.png"),
        ("@ann/moss/index.html", HTML, "/@ann/moss/"),
        ("100%.png", "image/png", "/100%25.png"),
        ("%3fp=5/index.html", HTML, "/?p=5"),
        ("cafe\u0301.html", HTML, "/caf%C3%A9.html"),
        ("index.html.1", HTML, "/"),
        ("moss.1.html", HTML, "/moss"),
        ("moss-1.1", HTML, "/moss-1.1"),
    ],
)
def test_odd_names(name, mime, target):
    there = {"index.html": "file", "moss": "folder", "moss-1": "file"}
    assert options(name, mime, there.get)[0] == target


@pytest.mark.parametrize(
    ("path", "stamp"),
    [
        ("blog/moss/index.html", None),
        ("moss/index.html", None),
        ("www.x.org+8080/blog/moss/index.html", None),
        ("My sites/one/x.org_8080/blog/moss/index.html", None),
        (f"websites/x.org:8080/{STAMP}/blog/moss/index.html", STAMP),
        (f"{STAMP}/blog/moss/index.html", STAMP),
        (f"{STAMP}/x.org:8080/blog/moss/index.html", STAMP),
        (f"web.archive.org/web/{STAMP}id_/http%3A/x.org%3A8080/blog/moss/index.html", STAMP),
    ],
)
def test_each_layout_gives_the_host_and_the_name(path, stamp):
    layout = FolderLayout("saved", [path], "http://x.org:8080/blog/")
    assert layout.place_of(path) == ("http://x.org:8080", "blog/moss/index.html", stamp)


def test_a_cache_named_after_the_host_is_not_the_site():
    paths = ["index.html", "moss/index.html", "cache/x.org/index.html"]
    layout = FolderLayout("saved", paths, "http://x.org/")
    assert [layout.place_of(path).name for path in paths] == paths


def test_another_sites_folder_is_refused():
    with pytest.raises(UserError, match=r"no folder for x\.org, but has y\.org"):
        FolderLayout("saved", ["y.org/index.html"], "http://x.org/")


PIECES = [
    "<a ",
    "href=",
    '"',
    "'",
    ">",
    "<style>",
    "url(",
    ")",
    "<!--",
    "srcset=",
    "<![CDATA[",
    "x",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "<?xml", "\xe9\x85", " ", ","])).map("".join)


@given(TEXTS)
def test_a_text_stays_as_it_is_if_no_link_changes(text):
    assert links.with_links_in_markup(text, lambda _: None) == text
    content = read_content(io.BytesIO(data := text.encode("latin-1")), "moss.html")
    assert content.encoded(content.text) == data


def test_links_are_replaced_only_where_they_are_links():
    text = """<img alt='src="a"' SRC=a srcset="a 1x, a 2x" style="background: url(&quot;a&quot;)">
    <style>@import 'a'; b { c: url( a ) }</style><script>s = '<a href="a">'</script> url(a)"""
    found = links.with_links_in_markup(text, {"a": "B"}.get)
    assert found == (
        """<img alt='src="a"' SRC=B srcset="B 1x, B 2x" style="background: url(&quot;B&quot;)">
    <style>@import 'B'; b { c: url( B ) }</style><script>s = '<a href="a">'</script> url(a)"""
    )


def test_an_authors_own_link_to_the_wayback_machine_stays():
    own = '<a href="https://web.archive.org/web/20010101000000/http://y.org/">'
    assert without_replay(own, STAMP)[0] == own
    replayed = f'<a href="/web/{STAMP}/{HOME}"><a href="//web.archive.org/web/{STAMP}/{HOME}">'
    assert without_replay(replayed + own, None)[0] == f'<a href="{HOME}">' * 2 + own
