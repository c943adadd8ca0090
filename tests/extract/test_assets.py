import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract.html.assets import page_assets, sheet_assets
from blogquality.extract.html.styles import addresses_in, with_addresses

from support import HOME, page


def short(found):
    return " ".join(url.removeprefix(HOME) for url in found)


def test_a_page_gives_what_it_needs_before_what_it_offers():
    head = """<link rel="shortcut icon" href="i.ico"><meta property="og:image" content="/og.png">
        <link rel=preload as=font href=f.woff2><link rel=canonical href=/c>
        <script src=own.js></script>
        <script src="//other.test/x.js"></script><link rel="Stylesheet" href="a.css">
        <style>@import "b.css"; p { background: url(bg.png) }</style>"""
    body = """<a href="full.jpg"><img src="s.jpg" srcset="s.jpg 1x,w_2,h_2/m.jpg 2x, l.jpg,"></a>
        <picture><source srcset="p.avif"><img src="data:," data-lazy-src="lazy.png"></picture>
        <video poster="v.jpg"><source src="v.mp4"></video><p style="background: URL('in.png')">
        <div data-bg="dark"></div><div data-bg="hero.jpg"></div><img src=""><img src="{{ x }}">
        <svg><use xlink:href="icons.svg#rss"/><use href="#own"/></svg>"""
    assert short(page_assets(page(body, head))) == (
        "a.css b.css s.jpg lazy.png icons.svg v.jpg bg.png in.png f.woff2 "
        "w_2,h_2/m.jpg l.jpg p.avif hero.jpg own.js i.ico full.jpg og.png v.mp4"
    )


@pytest.mark.parametrize(
    ("target", "is_image"),
    [
        ("http://cdn.test/img/a/big", True),
        ("http://else.test/big.JPG?w=9", True),
        ("http://cdn.test/profile", False),
        ("http://else.test/wiki/File:Big.jpg", False),
        (HOME + "post/", False),
    ],
)
def test_the_link_around_an_image(target, is_image):
    body = f'<a href="{target}"><img src="http://cdn.test/img/a/small=s320"></a>'
    assert (target in page_assets(page(body))) == is_image


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{background:url(i.png)} @font-face{src:url(f.ttf)} @import url(s);", "s f.ttf i.png"),
        (
            "/* url(no.png) */ a{content:'url(no.png)';mask:url(#m);b:url( 'a (1).png' )}",
            "a%20(1).png",
        ),
        ("""a{b:url("data:image/svg+xml,<a b='url(no)'/>");c:url(DATA:x;y)}""", ""),
        (r"a{b:url(a\).png);c:url('\62 .png')}", "a).png b.png"),
        ("a{b:image-set('a.png' type('image/png') 1x, url(b.png) 2x);content:'no'}", "a.png b.png"),
        ("@namespace svg url(http://w3.test/svg); @import 'a;b.css' print;", "a;b.css"),
        (
            "@font-face{src:url(f.eot);src:local('F'),url(f.eot?#x) format('embedded-opentype'),"
            "url(f2) format('woff2'),url(f.woff) format('woff');font-weight:400} a{b:url(i.svg)}",
            "f2 i.svg",
        ),
        ("@font-face{src:url(f.svg#f),url(f.otf)", "f.otf"),
        ("@font-face{src:url(data:font/woff2;base64,AA) format(woff2),url(f.ttf)}", ""),
    ],
)
def test_what_a_browser_loads_for_a_style_sheet(css, expected):
    assert short(sheet_assets(HOME + "main.css", css)) == expected


PIECES = ["url(", ")", "'", '"', "\\", "/*", "*/", "@import ", "@font-face{", "}", ";", "a", " "]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_rewriting_changes_every_address(css):
    changed = with_addresses(css, lambda _: 'n"ew')
    assert [k.text for k in addresses_in(changed)] == ['n"ew'] * len(addresses_in(css))


@pytest.mark.parametrize("piece", ["url(", "/* ", "'\\", "url( ", "@font-face{src:url(a);", ", "])
def test_repetition_costs_linear_time(piece):
    began = time.process_time()
    sheet_assets(HOME, piece * 10_000)
    page_assets(page(f'<img srcset="a{piece * 10_000}">'))
    assert time.process_time() - began < 2
