import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.blog.blog import Blog
from blogquality.errors import Refusal
from blogquality.extract.charset import decode
from blogquality.extract.compression import decompress, zstd
from blogquality.extract.html.page import Page
from blogquality.extract.robots import RobotsRules

from support import HOME, NOW, assert_measures

RUSSIAN = "Тихий сад у реки"
# Any but a surrogate. `st.text()` would first spend seconds on a table of all of Unicode.
CHARACTERS = (st.integers(0, 0xD7FF) | st.integers(0xE000, 0x10FFFF)).map(chr)
COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
}


@pytest.mark.parametrize("header", ["utf-8", "iso-8859-1"])
def test_a_blanket_header_yields_to_a_meta_charset_that_fits(header):
    body = f'<meta charset="windows-1251"><p>{RUSSIAN}'.encode("cp1251")
    page = Page(HOME, body, f"text/html; charset={header}")
    assert page.words == ["тихий", "сад", "у", "реки"]
    assert_measures(Blog(page, NOW), html_charset="cp1251", html_has_charset_conflict=True)


def test_utf8_wins_over_a_stale_declaration_and_survives_a_cut_character():
    body = f'<meta charset="iso-8859-1">{RUSSIAN}'.encode() + b"\xd0..."
    assert decode(body).text.endswith(f"{RUSSIAN}\ufffd...")


@pytest.mark.parametrize(
    ("text", "charset"),
    [
        ("Grüße aus Köln, schöne Straße", "cp1252"),
        ("Сегодня мы долго гуляли по старому саду у реки и говорили о книгах. " * 3, "cp1251"),
        ("今天我们在河边的花园里散步，谈了很多关于读书和写作的事情。" * 3, "gbk"),
    ],
)
def test_an_undeclared_charset_is_guessed(text, charset):
    assert decode(text.encode(charset)).text == text


def test_a_false_declaration_of_utf8_is_overruled_by_a_guess():
    text = f'<meta charset="utf-8"><p>{RUSSIAN}, и мы долго говорили там о книгах'
    assert decode(text.encode("cp1251"), "text/html; charset=utf-8") == (text, "cp1251", True)


def test_a_header_alone_settles_what_a_guess_cannot():
    assert decode("Łza".encode("iso8859-2"), "text/html; charset=ISO-8859-2").text == "Łza"


@pytest.mark.parametrize("text", ["naïve", "£5", "año"])
def test_a_lone_accent_is_taken_for_western(text):
    assert decode(text.encode("cp1252")) == (text, "cp1252", False)


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_robots_txt_is_utf8_unless_a_bom_says_otherwise(charset):
    body = "User-agent: *\nDisallow: /süß\n".encode(charset)
    rules = RobotsRules(body + (b"" if charset == "utf-16" else b"# f\xfcr \xe4lle"), "bot")
    assert (rules.allows(HOME + "s%C3%BC%C3%9F"), rules.allows(HOME + "s")) == (False, True)


def test_garbled_text_has_no_language_or_stopwords():
    page = Page(HOME, ("<p>the " + "\ufffd\ufffd\ufffd of and " * 40).encode())
    assert_measures(Blog(page, NOW), language=None, text_stopword_count=None)


@given(
    st.lists(CHARACTERS, min_size=1).map("".join),
    st.sampled_from(["utf-8-sig", "utf-16", "utf-32"]),
)
def test_a_bom_overrules_everything(text, charset):
    assert decode(f"a{text}".encode(charset), "text/html; charset=koi8-r").text == f"a{text}"


@given(
    st.binary(), st.sampled_from(["utf-7", "hex", "rot13", "unicode_escape", "utf-16", "no", "gbk"])
)
def test_any_bytes_under_any_label_decode_to_storable_text(body, label):
    text = decode(f'<meta charset="{label}">'.encode() + body, f"text/html; charset={label}").text
    assert text.encode().startswith(b"<meta")


@pytest.mark.parametrize("coding", COMPRESSORS)
def test_decompression_stops_near_the_limit(coding):
    compress = COMPRESSORS[coding]
    assert decompress(compress(b"moss"), coding, 10) == b"moss"
    assert 1000 < len(decompress(compress(bytes(1_000_000)), coding, 1000)) < 200_000


def test_servers_that_misstate_their_compression():
    assert decompress(b"plain", "gzip", 99) == b"plain"
    assert decompress(gzip.compress(b"a") + gzip.compress(b"b"), "", 99) == b"ab"
    assert decompress(zlib.compress(b"raw", wbits=-15), "deflate", 99) == b"raw"
    with pytest.raises(Refusal, match="damaged"):
        decompress(b"\x1f\x8b" + b"nonsense" * 4, "gzip", 99)
