"""A post's text and Markdown say what its page says, and have its images."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from selectolax.lexbor import LexborHTMLParser

from blogquality import extract_post
from blogquality.extract.article.attachments import files_of_post, images_in_frame
from blogquality.extract.html.page import Page

SITE = "https://moss.example"
URL = f"{SITE}/wall/"
TEXT = ("The moss on the north wall has doubled since spring, and nobody knows why. " * 4).strip()
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)


def post(body, after=""):
    content = f'<div class="entry-content"><p>{TEXT}</p>{body}</div>'
    return extract_post(f"<article><h1>On moss</h1>{content}{after}</article>", URL)


def markdown(body, after=""):
    return post(body, after).markdown.removeprefix(TEXT).strip("\n").replace(SITE, "")


def hidden(text):
    return bytes([0x5A, *(byte ^ 0x5A for byte in text.encode())]).hex()


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("10<sup>6</sup> and 2<sup>-n</sup> of CO<sub>2</sub>", "10⁶ and 2⁻ⁿ of CO₂"),
        ("x<sup><i>a</i>+b</sup> y<sub>k</sub> 10<sup>1.5</sup>", "x^(a+b) y_k 10^(1.5)"),
        ("2<sup>2<sup>3</sup></sup>", "2^(2³)"),
        ("the 1<sup>st</sup> Moss<sup>®</sup> <sub>small print</sub>", "the 1st Moss® small print"),
        ("<ruby>苔<rp>(</rp><rt>こけ</rt><rp>)</rp></ruby>", "苔(こけ)"),
        ("<del>5</del><ins>6</ins> jars, <q>full</q>", "5 6 jars, “full”"),
        (
            "<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>",
            r"\frac {x^2} 3",
        ),
        ('<span class=MathJax>x2</span><script type="math/tex">x^2</script>', "x^2"),
        ('<span class="d-md-none">Moss</span> <span class="d-none d-md-block">Moss</span>', "Moss"),
        ('<span class=sr-only>Moss</span><span aria-hidden="true">Moss</span>', "Moss"),
        ("Slow<label></label><span class=sidenote>An inch.</span> moss", "Slow (An inch.) moss"),
        (f'Ask <span data-cfemail="{hidden("a@b.example")}">[email]</span>', "Ask a@b.example"),
        ('<span data-cfemail="zz">as it is</span>', "as it is"),
    ],
)
def test_a_line_reads_as_on_the_page(body, text):
    found = post(f"<p>{body}</p>")
    assert found.text.removeprefix(TEXT).strip() == text
    assert LexborHTMLParser(RENDERER.render(found.markdown)).css("p")[-1].text() == text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<table><tr><th>a<th>b<th>c<tr><td rowspan=2 colspan=2>1<td>2<tr><td>3"
            "<tr><td>4<td rowspan=0>5<td>6<tr><td>7<td>8<tbody><tr><td>9<td>10</table>",
            "| a | b | c |\n| --- | --- | --- |\n| 1 |  | 2 |\n|  |  | 3 |\n| 4 | 5 | 6 |\n"
            "| 7 |  | 8 |\n| 9 | 10 |",
        ),
        (
            "<table><tr><td>a<td><ul><li>b<li>c</ul></table>",
            "| a | • b • c |\n| --- | --- |",
        ),
        (
            "<table><tr><td>a<td><table><tr><td>b<td>c</table></table>",
            "a\n\n| b | c |\n| --- | --- |",
        ),
        ("<ol reversed><li><p>a<li>b</ol>", "- 2\\. a\n- 1\\. b"),
        ("<ol type=a start=2><li>x<li value=5>y</ol>", "- b. x\n- e. y"),
        ("<ol start=0><li>a<li>b</ol>", "0. a\n1. b"),
        ("<dl><dt>Moss<dd>A plant</dl>", "**Moss**\n\nA plant"),
        ("<details><summary>More</summary>Moss</details>", "**More**\n\nMoss"),
        (
            '<div class="syntaxhighlighter python"><div class=toolbar>?</div><table><tr>'
            "<td class=gutter><div>1</div><div>2</div><td class=code><div>\n<div><code>if</code> "
            "<code>a:</code></div>\n  <div><code>&nbsp;&nbsp;</code><code>b</code></div>"
            "</table></div>",
            "```python\nif a:\n  b\n```",
        ),
        (
            "<table><tr><td class=blob-num data-line-number=1><td>a:<tr><td class=blob-num><td>  b"
            "</table>",
            "```\na:\n  b\n```",
        ),
        (
            f'<pre>npm i <a data-cfemail="{hidden("x@2.1")}">[email]</a></pre>',
            "```\nnpm i x@2.1\n```",
        ),
        (
            f'<a href="/cdn-cgi/l/email-protection#{hidden("a@b.example")}">Write</a>',
            "[Write](mailto:a@b.example)",
        ),
    ],
)
def test_blocks(body, expected):
    assert markdown(body) == expected


@pytest.mark.parametrize(
    ("reference", "note", "after"),
    [
        (
            '<sup id="fnref:1"><a href="#fn:1">1</a></sup>',
            '<div><hr><ol><li id="fn:1"><p>An inch. <a href="#fnref:1">↩︎</a></ol></div>',
            "",
        ),
        (
            '<a class=footnote-anchor id=a1 href="#footnote-1">1</a>',
            '<div class=footnote><a id=footnote-1 href="#a1">1</a><div><p>An inch.</div></div>',
            "",
        ),
        (
            f'<a name=_ftnref1 href="{URL}#_ftn1">[1]</a>',
            '<p><a name=_ftn1 href="#_ftnref1">[1]</a> An inch.</p>',
            "",
        ),
        ('<sup>[<a href="#n">1</a>]</sup>', "<footer><p id=n>An inch.</footer>", ""),
        ('<sup><a href="#n">1</a></sup>', "<ol hidden><li id=n>An inch.</ol>", ""),
        ('<a href="#n"><sup>*</sup></a>', "", "<aside><ol><li id=n>An inch.</ol></aside>"),
    ],
)
def test_footnotes(reference, note, after):
    assert markdown(f"<p>Slow{reference}.</p>{note}", after) == "Slow[^1].\n\n[^1]: An inch."


def test_a_long_footnote_that_is_cited_twice():
    cited = '<sup><a href="#n">1</a></sup>'
    body = f"<p>a{cited}(b) c{cited}<ol><li id=n><p>One.<p>Two.<ul><li>Three.</ul></ol><p>End."
    tree = LexborHTMLParser(RENDERER.render(markdown(body)))
    assert tree.css_first("p").text() == "a[1](b) c[1:1]"
    assert tree.css_first("#fn1").text().split()[:3] == ["One.", "Two.", "Three."]
    assert "End" not in tree.css_first("#fn1").text()


def test_a_link_to_a_section_or_to_nothing_is_no_footnote():
    body = '<p>See <a href="#s">[2]</a> and x<sup><a href="#gone">3</a></sup><h2 id=s>Two</h2><p>a'
    assert markdown(body).startswith("See [\\[2\\]](/wall/#s) and x[³](/wall/#gone)")


@pytest.mark.parametrize(
    "body",
    [
        '<picture><source srcset="/s.png 640w, /a.png 1400w"><img></picture>',
        '<picture><source data-srcset="/a.png"><img src="/blank.gif"></picture>',
        '<img src="/a.png/v1/fill/w_49,h_37,blur_2/a.png">',
        '<img srcset="/s.png 1x, /a.png 2x">',
        '<img src="data:," data-hi-res-src="/a.png">',
        '<img width=1 height=1 data-src="/a.png">',
        '<img src="/spacer.gif"><noscript><img src="/a.png"></noscript>',
        '<img data-src="/a.png"><noscript><img src="/s.png"></noscript>',
        '<noscript><img src="/s.png"></noscript> <img data-src="/a.png">',
        '<img src="/a.png?q=20"><img><noscript><img src="/a.png"></noscript>',
        '<img src="/a.png"><noscript><img src="/count" width=1 height=1>Turn scripts on</noscript>',
        '<amp-img src="/a.png"><noscript><img src="/a.png"></noscript></amp-img>',
        "<div style=\"background-image: url('/a.png')\"></div>",
        '<div data-bg="/a.png"></div>',
        '<div class=slide style="display:none"><img src="/a.png"></div>'
        '<div class="slide slick-cloned"><img src="/a.png"></div>',
    ],
)
def test_an_image_is_there_once(body):
    assert markdown(body) == "![](/a.png)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<video title=Rain poster="/a.png"><source src="/a.mp4"></video>',
            "[![Rain](/a.png)](/a.mp4)",
        ),
        ('<object title=Plan data="/a.pdf"></object>', "[Plan](/a.pdf)"),
        (
            "<lite-youtube title=Rain videoid=x></lite-youtube>",
            "[Rain](https://www.youtube.com/watch?v=x)",
        ),
        ('<p style="background: url(/tick.png)">Done</p>', "Done"),
    ],
)
def test_players_and_decoration(body, expected):
    assert markdown(body) == expected


_PIECES = [
    *(f"<{k}>" for k in "sup sub table tr td ul li dt p q del noscript h2 blockquote".split()),
    *(f"</{k}>" for k in "sup sub table td ul ol li dt p a div".split()),
    *("<ol reversed>", "<td rowspan=2>", "<li id=fn1>", "<div id=fn2>", "<p id=fn3>"),
    *(f'<sup><a href="#fn{n}">{n}</a></sup>' for n in (1, 2, 3)),
    *map(html.escape, ("moss grows", "2", "(", ":", "<b>", "[^1]", " ")),
]


@given(st.lists(st.sampled_from(_PIECES), max_size=25))
def test_any_markup_gives_markdown_whose_notes_all_lead_somewhere(pieces):
    body = "".join(pieces)
    tree = LexborHTMLParser(RENDERER.render(post(body).markdown))
    assert not tree.css("b, pre")
    assert tree.text().count("[^") <= body.count("[^")
    assert tree.text().count("moss grows") == post(body).text.count("moss grows")


def test_the_files_of_a_post():
    body = (
        '<img src="https://cdn.other.example/a"><a href="/plan.PDF?v=2#page=3">plan</a>'
        '<a href="https://other.example/b.pdf">theirs</a><a href="/about/">me</a>'
        '<a href="/get?id=1" download>data</a><iframe src="/set/1"></iframe>'
        '<iframe src="https://other.example/v"></iframe><pre>![](/sample.png)</pre>'
    )
    found = files_of_post(post(body).markdown, URL, Page(URL, body.encode()))
    own = [f"{SITE}/{path}" for path in ("plan.PDF?v=2", "get?id=1", "set/1")]
    assert found == ["https://cdn.other.example/a", *own]


def test_the_images_in_a_frame():
    frame = Page(URL, b'<a href="/full.jpg"><img src="/a.jpg"></a><img src="more/"><a href="/">a')
    assert images_in_frame(frame) == [f"{SITE}/a.jpg", f"{SITE}/full.jpg"]
