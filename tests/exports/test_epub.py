"""A blog as an EPUB book."""

import errno
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from random import Random
from zipfile import ZIP_STORED, ZipFile

import pytest
from lxml import etree
from PIL import Image

from blogquality.demo.server import Reply
from blogquality.exports import posts
from blogquality.exports.epub.container import Container
from blogquality.exports.epub.cover import cover_lines, font_for
from blogquality.exports.epub.svg import framed
from blogquality.exports.epub.xhtml import chapter_xhtml, language_tag
from blogquality.posts.comment import Comment

from commented import commented_blog
from support import HOME, imported, rss

HEBREW = "האזוב שעל הקיר הצפוני גדל כל האביב, ואף אחד לא מתלונן על כך. " * 5
MARKUP = "<script>alert(1)</script> & ]]> {{ 7 * 7 }}"
ODD_URLS = {
    "http://a.test/a b|c^[d]?e={f}%#g#h": "http://a.test/a%20b%7Cc%5E%5Bd%5D?e=%7Bf%7D%25#g%23h",
    "http://ann:secret@bücher.test/ü": "http://xn--bcher-kva.test/%C3%BC",
    "../about": HOME + "about",
    "mailto:ann@moss.test": "mailto:ann@moss.test",
    "mailto:": None,
    "http://": None,
    "http://a{b}.test/": None,
    "javascript:alert(1)": None,
    "file:///etc/passwd": None,
}
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10" data-name="x">
<script>alert(1)</script><style>.a { fill: url(#gone) } @font-face { src: url(f.woff) }</style>
<defs><linearGradient id="1"><stop stop-color="red"/></linearGradient></defs>
<rect id="r" width="10" height="10" fill="green" paint-order="fill"/><circle id="r"/>
<use href="#nowhere"/><image href="http://elsewhere.test/a.png"/><path fill="url(#gone)"/></svg>"""


def picture(kind, size=(8, 4), mode="RGB", colour="green", **options):
    Image.new(mode, size, colour).save(file := BytesIO(), kind, **options)
    return file.getvalue()


IMAGES = {
    "a.png": Reply(picture("png"), "image/png"),
    "again.png": Reply(picture("png"), "image/png"),
    "not-a.png": Reply(picture("jpeg"), "image/png"),
    "a.gif": Reply(picture("gif"), "text/plain"),
    "clear.webp": Reply(picture("webp", mode="RGBA", colour=(0, 0, 0, 0)), "image/webp"),
    "a.avif": Reply(picture("avif"), "image/avif"),
    "a.bmp": Reply(picture("bmp"), "image/bmp"),
    "print.jpg": Reply(picture("jpeg", mode="CMYK"), "image/jpeg"),
    "a.svg": Reply(SVG, "image/svg+xml"),
    "cut.png": Reply(picture("png", (99, 99))[:60], "image/png"),
    "words.jpg": Reply(b"Not found", "image/jpeg"),
    "bomb.png": Reply(picture("png", (9_000, 9_000), "1", 0), "image/png"),
}


class Book:
    def __init__(self, path):
        with ZipFile(path) as archive:
            self.members = archive.infolist()
            self.files = {k.filename.removeprefix("EPUB/"): archive.read(k) for k in self.members}
        self.package = etree.fromstring(self.files["package.opf"])

    def page(self, name):
        """Parsed strictly as XML, and given without its namespace."""
        root = etree.fromstring(self.files[name], etree.XMLParser(huge_tree=True))
        for element in root.iter("{*}*"):
            element.tag = etree.QName(element).localname
        return root

    @property
    def spine(self):
        hrefs = {k.get("id"): k.get("href") for k in self.package.iter("{*}item")}
        return [self.page(hrefs[k.get("idref")]) for k in self.package.iter("{*}itemref")]

    def said(self, name):
        return [k.text for k in self.package.iter(f"{{*}}{name}")]

    def images_of(self, page):
        return {k.get("alt"): self.files[k.get("src")] for k in page.iter("img")}


def text_of(element):
    return " ".join("".join(element.itertext()).split())


@pytest.fixture
def book_of(cli, out, monkeypatch):
    """Export a blog with a post for each dict of fields, which a pipeline might have set."""

    def export(*fields, files=None, years=()):
        entries = [
            {"title": f"Post {n}", "link": f"{HOME}{n}/", "description": "Moss"}
            for n in range(len(fields))
        ]
        for entry, year in zip(entries, years, strict=False):
            entry["pubDate"] = f"{year}-06-01T12:00:00Z"
        saved = {HOME + name: reply for name, reply in (files or {}).items()}
        imported(out, {HOME + "feed": rss(*entries), **saved})
        own, stored = (
            {k["link"]: v for k, v in zip(entries, fields, strict=True)},
            posts.stored_posts,
        )
        monkeypatch.setattr(
            posts, "stored_posts", lambda *a: (replace(k, **own[k.url]) for k in stored(*a))
        )
        printed = cli("export", out, "--out", "blog.epub")
        book = Book("blog.epub")
        book.printed = printed
        return book

    return export


def shown(names):
    return {"markdown": " ".join(f"![{name}]({HOME}{name})" for name in names)}


def comment(n, markdown, author="Cy", url=None):
    return Comment(
        id=str(n), parent_id=None, kind="comment", author=author, author_url=url,
        published_at=None, text=markdown, markdown=markdown,
    )  # fmt: skip


def test_a_book_has_a_cover_contents_and_the_posts_with_their_comments(cli, out):
    commented_blog(out)
    assert "Wrote 3 posts to blog.epub." in cli("export", out, "--out", "blog.epub")
    book = Book("blog.epub")
    first = book.members[0]
    assert (first.filename, first.compress_type, first.extra) == ("mimetype", ZIP_STORED, b"")
    titles = [text_of(page.find(".//h1")) for page in book.spine]
    assert titles == [*book.said("title"), "Contents", "Lichen", "Soft moss", "Ivy"]
    assert "Ann Moss, Bo Fern" in text_of(book.spine[0])
    with ZipFile("blog.epub") as archive, Image.open(archive.open("EPUB/cover.png")) as cover:
        assert cover.crop((100, 400, 1100, 900)).getcolors(1) is None  # where the title stands
    assert (book.said("creator"), book.said("source")) == (["Ann Moss", "Bo Fern"], [HOME])
    assert (book.said("language"), book.said("rights")) == (["en"], [])
    assert "So soft." in text_of(book.spine[3])


def test_the_contents_go_by_year_from_the_oldest_post(book_of):
    untitled = {"title": " \x01", "text": "First words"}
    book = book_of({}, {}, untitled, {}, years=(2024, 2021, 2024))
    contents = [k.text for k in book.spine[1].find(".//nav").iter("a")]
    assert contents == ["2021", "Post 1", "2024", "Post 0", "First words", "Undated", "Post 3"]
    assert "2021–2024" in text_of(book.spine[0])


def test_links_between_posts_stay_in_the_book_and_those_to_files_do_not(book_of):
    book = book_of({"markdown": f"[b]({HOME}1/#gone) [c]({HOME}a.png)"}, {}, files=IMAGES)
    inner, outer = book.spine[2].xpath("//article//a/@href")
    assert (text_of(book.page(inner).find(".//h1")), outer) == ("Post 1", HOME + "a.png")
    assert [name for name in book.files if name.startswith("images/")] == []


def test_a_link_within_a_post_leads_to_its_heading_or_is_text(book_of):
    page = book_of({"markdown": f"[a]({HOME}0/#care) [b]({HOME}0/#gone)\n\n## Care"}).spine[2]
    assert page.xpath("//article//a/@href") == [f"#{page.find('.//h2').get('id')}"]
    assert "a b Care" in text_of(page)


def test_a_guest_is_not_on_the_cover(book_of):
    book = book_of({"authors": ["Guest"]}, *20 * [{"authors": ["Ann"]}])
    assert (book.said("creator"), book.said("contributor")) == (["Ann"], ["Guest"])
    assert "Guest" not in text_of(book.spine[0])


def test_an_odd_url_is_escaped_or_is_no_link():
    links = "".join(f'<a href="{url}">Link</a>' for url in ODD_URLS)
    page = f'<p xmlns="http://www.w3.org/1999/xhtml">{links}</p>'.encode()
    links = etree.fromstring(chapter_xhtml(page, HOME + "a/", (), ()))
    assert [(k.text, k.get("href")) for k in links] == [("Link", k) for k in ODD_URLS.values()]


def test_footnotes_are_notes_and_each_comment_has_its_own(book_of):
    text = "See[^1] it[^1].\n\n[^1]: {}"
    page = book_of(
        {"markdown": text.format("A"), "comments": [comment(1, text.format("B"))]}
    ).spine[2]
    notes = {f"#{k.get('id')}": text_of(k)[:5] for k in page.xpath("//aside[@*='footnote']")}
    assert [notes[k] for k in page.xpath("//a[@*='noteref']/@href")] == 2 * ["[1] A"] + 2 * [
        "[1] B"
    ]


def test_text_from_the_web_stays_text(book_of):
    fields = {"title": MARKUP + "\x00", "authors": [MARKUP + "\uffff"], "licence": MARKUP}
    book = book_of(fields | {"markdown": f"```\n{MARKUP}\x1b\n  indented\n```"})
    assert book.spine[2].findtext(".//code") == f"{MARKUP}\n  indented\n"
    assert book.said("creator") == book.said("rights") == [MARKUP]
    assert all(MARKUP in text_of(page) and not page.xpath("//script") for page in book.spine)


def test_images_are_stored_once_in_formats_that_readers_know(book_of):
    book = book_of(shown([*IMAGES, "gone.png"]), shown(["a.png"]), files=IMAGES)
    images = book.images_of(book.spine[2])
    assert len([name for name in book.files if name.startswith("images/")]) == len(images) - 1
    assert images["a.png"] == images["again.png"] == IMAGES["a.png"].body
    frame = etree.fromstring(images.pop("a.svg"))
    drawing = b64decode(frame[0].xpath("@*[local-name()='href']")[0].partition(",")[2])
    assert (b"<rect" in drawing, b"script" in drawing) == (True, False)
    opened = {name: Image.open(BytesIO(content)) for name, content in images.items()}
    assert {name: (image.format, image.mode) for name, image in opened.items()} == {
        **dict.fromkeys(("a.png", "again.png", "a.bmp"), ("PNG", "RGB")),
        **dict.fromkeys(("not-a.png", "a.avif", "print.jpg"), ("JPEG", "RGB")),
        "a.gif": ("GIF", "P"),
        "clear.webp": ("PNG", "RGBA"),
    }
    links = {k.text: k.get("href") for k in book.spine[2].xpath("//article//a")}
    missing = "cut.png", "words.jpg", "bomb.png", "gone.png"
    assert links == {f"[Image not saved: {name}]": HOME + name for name in missing}
    assert "3 images that the archive has already, but damaged" in book.printed


@pytest.mark.parametrize(
    ("stated", "size"),
    [
        ('width="1in" height="30"', (96, 30)),
        ('width="100%" viewBox="-5,-5,40,10"', (40, 10)),
        ('height="20" viewBox="0 0 40 10"', (80, 20)),
        ('width="NaN" viewBox="0 0 0 0"', (300, 150)),
    ],
)
def test_a_drawing_keeps_its_size(stated, size):
    frame = etree.fromstring(framed(f"<svg {stated}/>".encode()))
    assert (float(frame.get("width")), float(frame.get("height"))) == size


def test_a_large_photo_is_scaled_down_and_stays_upright(book_of):
    (exif := Image.Exif())[0x0112] = 6  # turned by 90 degrees
    photo = Reply(picture("jpeg", (6_000, 4_000), "L", exif=exif), "image/jpeg")
    book = book_of(shown(["a.jpg"]), files={"a.jpg": photo})
    width, height = Image.open(BytesIO(book.images_of(book.spine[2])["a.jpg"])).size
    assert (width * height < 5_600_000, width > 1_200, round(height / width, 2)) == (
        True,
        True,
        1.5,
    )


def test_pages_turn_in_the_direction_of_most_posts(book_of):
    hebrew = {"text": HEBREW, "markdown": "    f(x);", "language": "he"}
    book = book_of({"language": "not a tag!"}, hebrew, hebrew)
    assert book.package.find("{*}spine").get("page-progression-direction") == "rtl"
    assert book.said("language") == ["he"]
    assert [page.get("dir") for page in book.spine] == ["rtl", "rtl", "ltr", "rtl", "rtl"]
    assert book.spine[3].find(".//pre").get("dir") == "ltr"


def test_language_tags():
    tags = {"pt_BR": "pt-BR", "zh-Hant-TW": "zh-Hant-TW", "de-x": "de"}
    tags |= dict.fromkeys(("English", "", 'en"', "e", "ру"))
    assert {tag: language_tag(tag) for tag in tags} == tags


def test_a_licence_of_some_posts_is_not_given_as_the_whole_books(book_of):
    book = book_of({"licence": "CC-BY-4.0"}, {"licence": "CC-BY-4.0"}, {})
    assert book.said("rights") == ["CC-BY-4.0 (2 of 3 posts); no licence stated (1 of 3 posts)"]
    assert ["CC-BY-4.0" in text_of(page) for page in book.spine[2:]] == [True, True, False]


def test_a_cover_breaks_lines_in_any_script_and_loses_nothing():
    assert cover_lines("Notes on soft moss", lambda k: len(k) <= 9, 9) == ["Notes on", "soft moss"]
    assert cover_lines("北墙上的青苔笔记", lambda k: len(k) <= 3, 2) == ["北墙上", "的青苔..."]
    random = Random(1)
    for _ in range(200):
        title = "".join(random.choices("aW苔א\u0301 ", k=40))
        lines = cover_lines(title, lambda k: len(k) <= 5, 99)
        assert "".join(lines).replace(" ", "") == title.replace(" ", "")
        assert max(line.count("苔") for line in lines) <= 5


def test_a_cover_is_written_only_in_a_font_that_has_the_letters(monkeypatch):
    monkeypatch.setattr("blogquality.exports.epub.cover._SYSTEM_FONTS", ("no such font.ttf",))
    texts = "Moss, 2021-2024", "moss.test/a%20b", "Moss 苔", "טחב", "Мох"
    assert [bool(font_for(text, 20)) for text in texts] == [True, True, False, False, False]


def two_blogs(out):
    homes = HOME, "http://fern.test/"
    imported(
        out, {k + "feed": rss({"title": "A", "link": k + "a/", "description": "B"}) for k in homes}
    )
    return homes


def test_one_of_several_blogs_must_be_chosen(cli, out):
    homes = two_blogs(out)
    error = cli("export", out, "--out", "blog.epub", status=2)
    assert all(word in error for word in ("--blog", *homes))
    assert not Path("blog.epub").exists()
    cli("export", out, "--out", "blog.epub", "--blog", "fern.test")
    assert Book("blog.epub").said("source") == ["http://fern.test/"]


def test_several_chosen_blogs_are_the_parts_of_one_book(cli, out):
    first, second = two_blogs(out)
    cli("export", out, "--out", "blog.epub", "--blog", first, "--blog", second)
    book = Book("blog.epub")
    assert sorted(book.said("source")) == sorted([first, second])
    assert [bool(page.xpath("//*[@*='part']")) for page in book.spine[2:]] == [True, False] * 2


def test_a_full_disk_keeps_the_earlier_book(cli, out, monkeypatch):
    commented_blog(out)
    cli("export", out, "--out", "blog.epub")
    earlier, files = Path("blog.epub").read_bytes(), set(Path().iterdir())

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Container, "add", fail)
    assert "no space" in cli("export", out, "--out", "blog.epub", status=1)
    assert (Path("blog.epub").read_bytes(), set(Path().iterdir())) == (earlier, files)


def test_epubcheck_accepts_a_book_of_awkward_posts(epubcheck, book_of):
    pieces = ["[^1]", "[^a b]", "\n\n[^1]: ", "\n\n> ", "\n\n7. ", "\n\n###### ", "*", "**", "~~"]
    pieces += ["\n\n|a|b|\n|-:|:-:|\n|", '\n\n```c"<\n', "`", "[", "](#gone)", "](a b)", "]()"]
    pieces += ["<http://a.test/[>", "![a](a.png)", "![a](<>)", "&#1;", "&nbsp;", "\x0c", "\ud800"]
    pieces += [MARKUP, "a", "\n", *(f"](<{url}>)" for url in ODD_URLS)]
    random = Random(1)
    texts = ["".join(random.choices(pieces, k=60)) for _ in range(60)]
    book_of(
        shown([*IMAGES, "gone.png"]),
        {"title": MARKUP + "\x00", "authors": [MARKUP, "\x01", *"abcdef"], "licence": MARKUP},
        {"title": None, "text": "", "markdown": "", "language": "en US"},
        {"text": HEBREW, "markdown": HEBREW, "language": "he_IL"},
        {"markdown": f"[<http://a.test/>]({HOME}1/#gone) [b]({HOME}a.png)"},
        {"markdown": "a[^1][^1] ![b[^3]](c)\n\n[^1]: c[^2]\n\n[^2]: d\n\n[^3]:"},
        {"markdown": " ".join(f"[a](<{url}>)" for url in ODD_URLS)},
        {"comments": [comment(1, "a[^1]\n\n[^1]: b", url=url) for url in ODD_URLS]},
        {"comments": [comment(n, text, text[:20]) for n, text in enumerate(texts)]},
        files=IMAGES,
        years=(1999, 2024),
    )
    assert epubcheck("blog.epub") == []
