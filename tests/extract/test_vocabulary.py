"""A page's main text and its extracted post leave out the same furniture."""

import pytest

from blogquality import extract_post
from blogquality.extract.html.page import Page

URL = "https://moss.test/2024/03/walls/"
PROSE = "Moss grows on the north side of the wall, where the rain stays longest. " * 6


def texts_with(names: str) -> tuple[str, str]:
    box = f'<div class="{names}">Words in a box, which make a sentence of their own.</div>'
    body = f'<div class="entry-content"><p>{PROSE}</p>{box}<p>{PROSE}</p></div>'
    html = f"<article><h1>Walls</h1>{body}</article>".encode()
    return Page(URL, html).main_text, extract_post(html, URL).text


@pytest.mark.parametrize(
    "names",
    "addthis yarpp-related adsbygoogle tableOfContents postmeta kommentare "
    "replies cookiebanner cookie-law side-bar".split(),
)
def test_both_passes_leave_furniture_out(names):
    assert not any("Words in a box" in text for text in texts_with(names))


@pytest.mark.parametrize("names", ["tag-cookies", "has-sidebar", "comments-open", "md:share"])
def test_both_passes_ignore_descriptive_classes(names):
    assert all("Words in a box" in text for text in texts_with(names))
