"""Random lists in many encodings get random edits, and every other byte stays."""

import html
import random
from contextlib import suppress
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.list_file import ListFile
from blogquality.tables.seeds import read_seeds
from blogquality.tables.url_forms import EditRefused
from blogquality.utils.credentials import kept_offsets, without_credentials

# The codec, its byte order mark, some words, and bytes that do not survive decoding.
ENCODINGS = [
    ("utf-8", "", "Grüße 日本語 🌱", b"\xff"),
    ("utf-8", "\ufeff\ufeff", "Grüße 🌱", b"\xe2\x80"),
    ("utf-16-le", "\ufeff", "Grüße \u0a0d 🌱", b"\x00\xd8"),
    ("utf-16-be", "\ufeff", "Grüße 🌱", b"\xdc\x00"),
    ("utf-16-le", "", "Grüße", b""),
    ("utf-32-be", "\ufeff", "Grüße 🌱", b"\x00\x11\x00\x00"),
    ("cp1252", "", "Grüße für Bücher", b"\x81"),
    ("cp1251", "", "Записки о садовых растениях", b"\x98"),
    ("cp932", "", "日本語のブログを表示します", b"\xed\x40"),
    ("gb18030", "", "这是一个关于技术的中文博客", b"\xff"),
]
DAMAGE = "\1"
PATHS = ["", "blog/", "feed.xml", "?feed=rss&x=1", "it's/", "a%20b"]


class Record(NamedTuple):
    """Whole lines of a list, with `{}` for the URL of their entry, if they have one."""

    template: str
    url: str | None = None


def plain(rng, words):
    yield Record(f"# {words}")
    while True:
        yield Record(rng.choice(["", "  ", f"# {words}, http://old.org/"]))
        yield Record(rng.choice(["{}", "  {}\t", '"{}"', f"{{}} # {words}"]), "")


def table(rng, words):
    mark = rng.choice(",;\t|")
    yield Record(mark.join(["name", "url", "notes"]))
    while True:
        cells = [words, "", f'"{words}{mark} ""x""\n{words}"', "http://old.org/"]
        yield Record(rng.choice(["", mark * 2, f"# {words}"]))
        yield Record(mark.join([rng.choice(cells), rng.choice(["{}", '"{}"', " {} "]), words]), "")


def outlines(rng, words):
    yield Record(f'<opml><body><outline text="{words}">')
    while True:
        yield Record(rng.choice(["", f'<!-- {words}\n<outline xmlUrl="http://old.org/"/> -->']))
        url, end = rng.choice(['xmlUrl="{}"', "htmlUrl = '{}'"]), rng.choice(["/>", "></outline>"])
        yield Record(f'\t<outline text="{words} &amp; >"{rng.choice([" ", chr(10)])}{url}{end}', "")


@pytest.mark.parametrize("kind", [plain, table, outlines])
@pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda k: k[0] + "-bom" * bool(k[1]))
def test_edits_change_only_their_urls_and_lines(tmp_path, kind, encoding, rounds=12):
    codec, bom, words, damage = encoding

    def encoded(template, url):
        if kind is outlines:
            url = html.escape(url, quote=False)
            url = url.replace("'", "&apos;") if "'{}'" in template else url
        return damage.join(k.encode(codec) for k in template.format(url).split(DAMAGE))

    for number in range(rounds):
        rng = random.Random(f"{kind.__name__} {encoding} {number}")
        made = kind(rng, words + rng.choice(["", f" {DAMAGE} x"]))
        records = []
        for n in range(rng.randrange(3, 20)):
            template, url = next(made)
            if url is not None:
                url = f"{rng.choice(['', 'https://'])}blog{n % 8}.org/{rng.choice(PATHS)}"
            ends = ["\n", "\r\n"] if template else ["\r\n"]  # LF after CR would be one line end
            records.append(Record(template + rng.choice([*ends, "\r"]), url))
        if kind is outlines:
            records.append(Record("</outline></body></opml>\n"))
        if rng.random() < 0.5:
            records[-1] = records[-1]._replace(template=records[-1].template.rstrip("\r\n"))
        path = tmp_path / "list"
        path.write_bytes(bom.encode(codec) + b"".join(encoded(t, u or "") for t, u in records))

        blogs = ListFile(path)
        assert [entry.urls for entry in blogs.entries] == [(u,) for _, u in records if u]
        assert list(blogs.seeds) == list(read_seeds(str(path)))
        entries, wanted = iter(blogs.entries), []
        for template, url in records:
            entry, action = next(entries) if url else None, rng.choice(["keep", "move", "remove"])
            if entry and action == "remove":
                blogs.remove(entry)
                continue
            if entry and action == "move":
                new = f"new{entry.index}.net/{rng.choice(PATHS[1:])}"
                blogs.replace(entry, url, f"https://{new}")
                url = f"https://{new}" if "://" in url else new
            wanted.append(Record(template, url))
        blogs.write()
        assert path.read_bytes() == bom.encode(codec) + b"".join(
            encoded(template, url or "") for template, url in wanted
        )
        assert [entry.urls for entry in ListFile(path).entries] == [(u,) for _, u in wanted if u]


PIECES = [*"\"',;|\t\n\r #&<>=@/\\é", "b.org", "http://", "-->", "&quot;", "u:p@", "x"]
LISTS = [
    "http://a.org/\nhttp://y.org/\nhttp://z.org/",
    "http://a.org/ y.org,z.org",
    "url,label\nhttp://a.org/,1\ny.org,2\nz.org,3",
    "name;url\n1;http://a.org/\n2;y.org\n3;z.org",
    "<opml><outline xmlUrl='http://a.org/'/><outline url=y.org /><outline url=z.org /></opml>",
]


@pytest.mark.parametrize("text", LISTS)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=6))
def test_no_url_breaks_out(tmp_path, text, pieces):
    path, new = tmp_path / "list", "http://new.org/" + "".join(pieces)
    path.write_text(text)
    blogs = ListFile(path)
    before = [(seed.url, seed.label, seed.line) for seed in blogs.seeds]
    try:
        blogs.replace(blogs.entries[0], "http://a.org/", new)
    except EditRefused:
        new = "http://a.org/"
    blogs.write()
    after = [(seed.url, seed.label, seed.line) for seed in read_seeds(str(path))]
    assert after == [(typed_url(new), *before[0][1:]), *before[1:]]


@given(st.lists(st.sampled_from([*PIECES, "http://a.org/", "url", "\n"]), max_size=14), st.data())
def test_any_text_is_changed_as_asked_or_left_alone(tmp_path, pieces, data):
    path = tmp_path / "list"
    path.write_bytes(before := ("http://z.org/\n" + "".join(pieces)).encode())
    blogs = ListFile(path)
    wanted = []
    for entry in blogs.entries:
        action = data.draw(st.sampled_from(["keep", "move", "remove"]))
        url = entry.urls[0]
        if action == "remove":
            blogs.remove(entry)
            continue
        if action == "move":
            with suppress(EditRefused):
                url = blogs.replace(entry, url, "http://new.org/x")
        wanted.append(url)
    try:
        blogs.write()
    except UserError:
        assert path.read_bytes() == before
    else:
        assert [entry.urls[0] for entry in ListFile(path).entries] == wanted


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_offsets_are_those_of_the_text_without_passwords(text):
    assert "".join(text[n] for n in kept_offsets(text)) == without_credentials(text)
