"""A list is changed in place: only the lines of the changed entries differ."""

import gzip
import os

import openpyxl
import pytest

from blogquality.errors import UserError
from blogquality.tables.list_file import ListFile
from blogquality.tables.seeds import read_seeds
from blogquality.tables.url_forms import EditRefused

A, B, C, NEW = "http://a.org/", "http://b.org/", "http://c.org/", "http://new.org/"


@pytest.fixture
def listed(tmp_path):
    def save(content):
        path = tmp_path / "list"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ListFile(path)

    return save


def opml(body):
    return f"<opml><body>\n{body}</body></opml>\n"


def test_entries_include_what_a_crawl_skips(listed):
    blogs = listed(f"# mine\n{A}\nnot a url\n\n{B} {A}\n")
    assert [(k.line, k.urls, k.seed.url, k.is_repeat) for k in blogs.entries] == [
        (2, (A,), A, False),
        (3, ("not a url",), None, False),
        (5, (B,), B, False),
        (5, (A,), A, True),
    ]
    assert list(blogs.seeds) == list(read_seeds(str(blogs.path)))


@pytest.mark.parametrize(
    ("text", "urls", "feeds"),
    [
        (f"Name, Address, RSS feed, tags\nAnn, {A}, {A}rss, x", (A, f"{A}rss"), (f"{A}rss",)),
        (f"url,avatar,host,comments feed\n{A},{B},wordpress.com,{C}", (A,), ()),
        (f"feed,homepage\n{A}rss,a.org", ("a.org", f"{A}rss"), (f"{A}rss",)),
        (f"name,rss\nAnn,{A}", (A,), (A,)),
        (f"Ann\t{A}\t{B}rss\t{C}licence", (A, f"{B}rss"), (f"{B}rss",)),
        (opml(f'<outline text="x"><outline xmlUrl="{B}" htmlUrl="{A}"/></outline>'), (A, B), (B,)),
        (opml('<outline xmlUrl="http://ann:secret@a.org/"/>'), (A,), (A,)),
    ],
)
def test_all_urls_of_an_entry(listed, text, urls, feeds):
    assert [(entry.urls, entry.feeds) for entry in listed(text).entries] == [(urls, feeds)]


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("a.org", NEW, "new.org"),
        ("a.org/", NEW, "new.org/"),
        ("a.org", "https://new.org/", "new.org"),
        ("a.org", "http://new/", "http://new"),
        ("a.org", f"{NEW}blog/", "new.org/blog/"),
        ("a.org", "http://-1.org/", "http://-1.org"),
        ("http://a.org", "https://new.org/", "https://new.org"),
        (f"{A}blog", f"{NEW}blog/", f"{NEW}blog/"),
        (f"<{A}>", NEW, f"<{NEW}>"),
        (f'"{A}"', NEW, f'"{NEW}"'),
        ("feed://a.org/rss", f"{NEW}rss", "feed://new.org/rss"),
        ("http://Bücher.org/", "https://xn--bcher-kva.org/x", "https://Bücher.org/x"),
        (A, 'http://bücher.org/é "<#x', "http://xn--bcher-kva.org/%C3%A9%20%22%3C"),
        ("http://a:p,w@a.org/", "https://a.org/x", "https://a:p,w@a.org/x"),
        ("a:pw@a.org/", f"{A}x", "a:pw@a.org/x"),
    ],
)
def test_a_replacement_has_the_form_of_the_line(listed, old, new, written):
    blogs = listed(f"{B}\r\n  {old}\t# was {A}\n{C}")
    blogs.replace(blogs.entries[1], blogs.entries[1].urls[0], new)
    assert blogs.to_bytes().decode() == f"{B}\r\n  {written}\t# was {A}\n{C}"


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        (f"name,url\n{A},{A}\n", NEW, f"name,url\n{A},{NEW}\n"),
        (f"url,feed\n{A},{A}\n", NEW, f"url,feed\n{NEW},{NEW}\n"),
        (f'n,url\n"x ""{A}""\ny","{A}"', NEW, f'n,url\n"x ""{A}""\ny","{NEW}"'),
        (f"url,n\n{A} ,x", f"{NEW}a,b", f'url,n\n"{NEW}a,b ",x'),
        (f'url,n\n"{A}",x', f"{NEW}a,b", f'url,n\n"{NEW}a,b",x'),
        (f"url;n\n{A};x", f"{NEW}a,b", f"url;n\n{NEW}a,b;x"),
        (f"url,n\n{A} # old", NEW, f"url,n\n{NEW} # old"),
        (f"feed,url\nhttp://u:p@b.org/,{A}", NEW, f"feed,url\nhttp://u:p@b.org/,{NEW}"),
        (f"{A},b.org\n{C}\nd.org", f"{NEW}x", f"{NEW}x, b.org\n{C}\nd.org"),
        (
            opml(f"<outline title='{A}' text=\"a.org\" d='&#233;'\n  xmlUrl = ' {A} '/>"),
            f"{NEW}it's?a&b",
            opml(
                f"<outline title='{NEW}it&apos;s?a&amp;b' text=\"new.org/it's?a&amp;b\" "
                f"d='&#233;'\n  xmlUrl = ' {NEW}it&apos;s?a&amp;b '/>"
            ),
        ),
        (
            opml(f'<!-- {A} --><outline text="At {A}" xmlUrl="{A}rss" htmlUrl={A} >'),
            NEW,
            opml(f'<!-- {A} --><outline text="At {A}" xmlUrl="{A}rss" htmlUrl="{NEW}" >'),
        ),
    ],
)
def test_a_replacement_stays_in_its_cell_or_attribute(listed, before, new, after):
    blogs = listed(before)
    blogs.replace(blogs.entries[0], A, new)
    assert blogs.to_bytes().decode() == after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((A, k) for k in (f"{NEW}\n{B}", f"{NEW},b.org", f"{NEW}x;=1+1", f"{NEW}x,", f"{NEW}x'")),
        *((A, k) for k in ("=1+1", "#x", "javascript:x", "", "new.org", f"{NEW}\ud800")),
        ("http://ann:secret@a.org/", NEW),
        ("https://ann:secret@a.org/", A),
    ],
)
def test_an_unsafe_replacement_is_refused_alone(listed, old, new):
    blogs = listed(f"{old}\n{B}\n")
    with pytest.raises(EditRefused):
        blogs.replace(blogs.entries[0], blogs.entries[0].urls[0], new)
    blogs.remove(blogs.entries[1])
    assert blogs.to_bytes().decode() == f"{old}\n"


OA, OB, OC = (f'<outline xmlUrl="{url}"/>' for url in (A, B, C))


@pytest.mark.parametrize(
    ("before", "removed", "after"),
    [
        (f"\ufeff{A} # gone\n\n{B}", [0], f"\ufeff\n{B}"),
        (f"{A}\r\n{B}", [1], f"{A}\r\n"),
        (f"{A}\n", [0], ""),
        (f"{A}\nann:secret@b.org/\n{C}", [1], f"{A}\n{C}"),
        (f"{A}, {B}; {C} # x\n", [0], f"{B}; {C} # x\n"),
        (f"{A} http://ann:secret@b.org/ {C}\n", [1], f"{A} {C}\n"),
        (f'"{A}","{B}","{C}"\n', [1, 2], f'"{A}"\n'),
        (f'url,label\n"{A} {B}",x\n', [1], f'url,label\n"{A}",x\n'),
        (f'url,n\n{A},"x\n# y\nz"\n# kept\n{B},\n', [0], f"url,n\n# kept\n{B},\n"),
        (f"Ann,{A}\nAnn,{A}\nBob,{B}\n", [1], f"Ann,{A}\nBob,{B}\n"),
        (opml(f"  {OA} {OB} {OC}\n"), [0, 2], opml(f"  {OB}\n")),
        (opml(f"  {OA} {OB}\r\n{OC}"), [0, 1], opml(OC)),
        (opml(f" {OA} <!-- x -->\n"), [0], opml(" <!-- x -->\n")),
        (opml(f'<outline\n xmlUrl="{A}">\n</outline>\n{OB}'), [0], opml(OB)),
        (
            opml(f'<outline type="rss" text="A" xmlUrl="{A}">{OB}</outline>'),
            [0],
            opml(f'<outline text="A">{OB}</outline>'),
        ),
        (
            opml(f'<outline text="all">\n<outline xmlUrl="{A}">\n</outline>'),
            [0],
            opml('<outline text="all">\n</outline>'),
        ),
    ],
)
def test_removal(listed, before, removed, after):
    blogs = listed(before)
    for index in removed:
        blogs.remove(blogs.entries[index])
    assert blogs.to_bytes().decode() == after


def test_a_list_that_would_be_misread_is_not_written(listed):
    blogs = listed(f"{A}x,y\n{B}\n")  # alone, the first line is a URL and a label
    blogs.remove(blogs.entries[1])
    with pytest.raises(UserError, match="line 1 would be misread"):
        blogs.write()
    assert blogs.path.read_text() == f"{A}x,y\n{B}\n"


def test_writing_follows_a_link_and_keeps_permissions(listed, tmp_path):
    path = listed(f"{A}\n{B}\n").path
    path.chmod(0o640)
    (tmp_path / "link").symlink_to(path)
    blogs = ListFile(tmp_path / "link")
    blogs.remove(blogs.entries[0])
    assert blogs.write()
    assert (path.read_text(), path.stat().st_mode & 0o777) == (f"{B}\n", 0o640)
    assert (tmp_path / "link").is_symlink()


def test_a_file_is_not_touched_if_nothing_changes(listed):
    blogs = listed("a.org\n")
    os.utime(blogs.path, (1, 1))
    blogs.replace(blogs.entries[0], "a.org", A)
    assert not blogs.write()
    assert blogs.path.stat().st_mtime == 1


def test_the_keepers_own_change_is_not_overwritten(listed, tmp_path):
    blogs = listed(f"{A}\n{B}\n")
    blogs.remove(blogs.entries[0])
    blogs.path.write_text(f"{A}\n{C}\n")
    with pytest.raises(UserError, match="has changed since"):
        blogs.write()
    assert [path.read_text() for path in tmp_path.iterdir()] == [f"{A}\n{C}\n"]


def test_workbooks_and_compressed_lists_are_only_read(listed, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["url", "feed"])
    book.active.append([A, B])
    book.save(tmp_path / "list.xlsx")
    packed = listed(gzip.compress(f"url,feed\n{A},{B}".encode()))
    for blogs, advice in ((ListFile(tmp_path / "list.xlsx"), "as CSV"), (packed, "unpack it")):
        assert blogs.entries[0].urls == (A, B)
        assert blogs.replace(blogs.entries[0], A, NEW) == NEW
        for attempt in (blogs.check_writable, blogs.write):
            with pytest.raises(UserError, match=advice):
                attempt()
