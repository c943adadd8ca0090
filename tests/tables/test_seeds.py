import gzip
import lzma
from itertools import count

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.seeds import read_seeds

URLS = ["http://a.example/", "http://xn--bcher-kva.example/blog/", "https://c.example/x,y?z=1"]
A, B, C = URLS
LABELS = ["good", "schön", "good"]
PLAIN = "\n".join(URLS)


def table(header, separator):
    rows = (f'"{url}"{separator}{label}' for url, label in zip(URLS, LABELS, strict=True))
    return "\n".join([header, *rows])


def read(tmp_path, data, **options):
    path = tmp_path / "seeds"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_seeds(str(path), **options)


LISTS = {
    "comments": f"# mine; all, good\n\n{A}  # first\n  {B}\t\n\n{C}\n{A}\n",
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 without bom": PLAIN.encode("utf-16-le"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "typed": f"A.EXAMPLE\nBücher.example/blog/\nHTTPS://C.Example{C[17:]}",
    "cp1252": f"a.example\nbücher.example/blog/\n{C}".encode("cp1252"),
    "one column": f"URL\n{PLAIN}",
    "gzip": gzip.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "opml": f"""<?xml version="1.0"?><opml><body><outline text="R & D > all">
        <outline htmlUrl="{A}" xmlUrl="{A}feed"/><!-- <outline xmlUrl="{A}old"/> -->
        <outline xmlUrl='{B}' htmlUrl=""/></outline><outline XMLURL="{C}"/></body></opml>""",
}
TABLES = {
    "csv": table("url,label", ","),
    "tsv": table("url\tlabel", "\t"),
    "semicolons": table("URL;Label", ";"),
    "pipes": table("Blog URL | Class", "|"),
    "title": "My blogs, 2024\n\n" + table('"Website", "label"', ", "),
    "excel hint": "sep=;\n" + table("url;label", ";"),
    "excel unicode": table("url\tlabel", "\t").replace("\n", "\r\n").encode("utf-16"),
    "no header": table("", "\t"),
    "more columns": f'label,name,url\ngood,"Ann\nBob",{A}\n,,\nschön,b.example,{B}\ngood,,"{C}"',
}


@pytest.mark.parametrize("form", LISTS)
def test_lists(tmp_path, form):
    assert [(s.url, s.label) for s in read(tmp_path, LISTS[form])] == [(url, "") for url in URLS]


@pytest.mark.parametrize("form", TABLES)
def test_tables(tmp_path, form):
    seeds = read(tmp_path, TABLES[form])
    assert [(s.text, s.label) for s in seeds] == list(zip(URLS, LABELS, strict=True))


def test_a_workbook_with_a_cover_sheet_a_title_and_a_named_link(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this list"])
    sheet = workbook.create_sheet()
    for row in (["Blogs"], [], ["Label", "URL"], ["good", A], ["schön", "Books"], ["good", C]):
        sheet.append(row)
    sheet["B5"].hyperlink = B
    workbook.save(tmp_path / "s.xlsx")
    seeds = read_seeds(str(tmp_path / "s.xlsx"))
    assert [(s.url, s.label, s.line) for s in seeds] == list(
        zip(URLS, LABELS, (4, 5, 6), strict=True)
    )


@pytest.mark.parametrize(
    "source", [",".join(URLS), f" {A}, {B} {C},", f"a.test,{B},{C}".replace("a.test", A)]
)
def test_inline(source):
    assert [seed.url for seed in read_seeds(source)] == URLS


def test_inline_hosts():
    seeds = read_seeds("a.test,b.example.org/x,localhost:8000")
    assert [s.url for s in seeds] == [
        "http://a.test/",
        "http://b.example.org/x",
        "http://localhost:8000/",
    ]


def test_a_plain_list_whose_urls_all_have_commas(tmp_path):
    urls = ["http://a.example/0,15,7.html", "http://b.example/x,y/"]
    assert [seed.url for seed in read(tmp_path, "\n".join(urls))] == urls


def test_the_label_option_fills_only_blanks(tmp_path):
    seeds = read(tmp_path, f"url,label\n{A},good\n{B},", label="other")
    assert [seed.label for seed in seeds] == ["good", "other"]


def test_a_stray_quote_costs_one_line_at_most(tmp_path):
    seeds = read(tmp_path, f'url,label\n{A},"good\n{B},bad\n')
    assert [(seed.url, seed.label) for seed in seeds] == [(A, "good"), (B, "bad")]


@pytest.mark.parametrize(
    "line",
    [
        "not a url",
        "moss",
        "42",
        "3.14",
        "ann@a.example",
        "ftp://a.example/",
        "http://",
        "htp://a.example",
        "http://a..example/",
        "/etc/passwd",
        f"{A} or {B}",
        "http://a\0.example",
    ],
)
def test_a_bad_line_is_kept_with_its_number(tmp_path, line):
    seeds = read(tmp_path, f"{A}\n\n{line}\n{B}")
    assert [(s.text, s.url, s.line) for s in seeds] == [(A, A, 1), (line, None, 3), (B, B, 4)]


@pytest.mark.parametrize(
    "data", [b"", b"# none\n\n", b"url,label\n", b"PK\x03\x04x", b"%PDF-1", b"\x1f\x8bx"]
)
def test_a_file_without_seeds_is_a_mistake(tmp_path, data):
    with pytest.raises(UserError, match="seeds"):
        read(tmp_path, data)


@pytest.mark.parametrize(
    "name", ["blogs.txt", "blogs", "lists/blogs.csv", "blogs.md", "blogs.txtt"]
)
def test_a_missing_file_is_not_taken_for_a_host(name):
    with pytest.raises(UserError, match="no seed file"):
        read_seeds(name)


def test_each_subscription_of_an_opml_file_is_a_seed(tmp_path):
    outlines = "".join(f'<outline htmlUrl="{A}" xmlUrl="{A}{n}.xml"/>' for n in (1, 2, 1, 2))
    seeds = read(tmp_path, f'<opml><body>{outlines}<outline htmlUrl="{A}"/></body></opml>')
    # The first goes by its site, the name under which stored collections have it.
    assert [(s.text, s.url, s.feed_url) for s in seeds] == [
        (A, A, f"{A}1.xml"),
        (f"{A}2.xml", A, f"{A}2.xml"),
    ]


OUTLINES = st.recursive(
    st.just([]), lambda children: st.lists(st.tuples(st.booleans(), children), max_size=3)
)


@given(OUTLINES)
def test_a_commented_outline_hides_itself_and_its_children(tmp_path, outlines):
    numbers, wanted = count(), [A]

    def written(outlines, is_hidden):
        for is_comment, children in outlines:
            url = f"{A}{next(numbers)}/"
            wanted.extend([] if is_hidden or is_comment else [url])
            tag = f'<outline text="a/>" isComment="{str(is_comment).lower()}" xmlUrl="{url}"'
            inner = "".join(written(children, is_hidden or is_comment))
            yield f"{tag}>{inner}</outline >" if inner else f"{tag} />"

    text = f'<opml><outline xmlUrl="{A}"/>{"".join(written(outlines, False))}</opml>'
    assert [seed.text for seed in read(tmp_path, text)] == wanted


def test_a_comment_that_is_never_closed_hides_only_itself(tmp_path):
    text = f'<opml><outline isComment="TRUE" xmlUrl="{A}"><outline xmlUrl="{B}"></opml>'
    assert [seed.text for seed in read(tmp_path, text)] == [B]


def test_a_platform_is_an_inline_host():
    assert [seed.url for seed in read_seeds("bearblog.dev")] == ["http://bearblog.dev/"]


@given(st.text('ab.:/,;"\t\n #é@', max_size=60))
def test_no_text_hides_a_good_line_above_it_or_crashes(tmp_path, text):
    seeds = read(tmp_path, f"url\tlabel\n{A}\tx\n{text}")
    assert (seeds[0].url, seeds[0].label) == (A, "x")
    assert all(seed.url is None or typed_url(seed.url) == seed.url for seed in seeds)
