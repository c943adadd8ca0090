import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import Cause, Refusal
from blogquality.extract.html.interstitials import is_challenge, refresh_target
from blogquality.extract.html.landmarks import Label, classify
from blogquality.extract.html.zones import Zone
from blogquality.features import COLUMNS

from support import HOME, blog, page, prose


def test_text_breaks_at_blocks_and_not_within_words():
    parsed = page("<h1>Mo<b>ss</b></h1><p>a<br>b<script>x</script></p><a href=/c><div>c</div>d</a>")
    assert parsed.words == ["moss", "a", "b", "c", "d"]
    assert [(link.url, link.label) for link in parsed.links] == [(HOME + "c", "c d")]


def test_the_title_of_a_drawing_is_not_the_pages():
    assert page("<svg><title>icon</title></svg>").title is None


def test_main_text_leaves_out_the_surroundings():
    post = prose(1, 80)
    parsed = page(
        '<nav>Menu</nav><div class="content-sidebar-wrap tag-cookies">'
        f'<p>{post}<pre>code</pre><div class="sidebar"><p>About me</div></div>'
        '<div id="comments"><p>Nice post</div><p>This website uses cookies.<footer>Legal</footer>'
    )
    assert parsed.main_text == post
    assert {block.text: block.zone for block in parsed.blocks}["Nice post"] is Zone.COMMENTS


@pytest.mark.parametrize(
    ("tag", "attributes", "zone", "label"),
    [
        ("div", {"class": "siteFooter"}, Zone.CHROME, Label.FOOTER),
        ("div", {"id": "colophon"}, None, Label.FOOTER),
        ("div", {"class": "share"}, Zone.CHROME, None),
        ("header", {"class": "entry-header"}, Zone.CHROME, None),
        ("aside", {"id": "comments"}, Zone.COMMENTS, Label.COMMENTS),
        ("header", {"role": "navigation"}, Zone.CHROME, Label.NAVIGATION),
        ("div", {"class": "has-sidebar"}, None, None),
        ("h1", {"id": "menu"}, None, None),
    ],
)
def test_an_element_claims_a_zone_and_a_label(tag, attributes, zone, label):
    assert classify(tag, attributes) == (zone, label)


def test_a_post_about_cookies_is_no_notice():
    text = "How a browser stores a cookie."
    assert page(f'<div class="post-content"><p>{text}</div>').main_text == text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<div>" * 100_000, Cause.TOO_DEEP),
        ("<div>" * 2_100 + "</div>" * 2_100, Cause.TOO_DEEP),
        ("<span><div></span>" * 50_000, Cause.TOO_DEEP),
        ("<div><!--</div>-->" * 50_000, Cause.TOO_DEEP),
        ("<br>" * 600_000, Cause.TOO_LARGE),
        ("<p>" + "".join(f"<b a={n}>" for n in range(1_500)) + "<p>x" * 1_000, Cause.TOO_LARGE),
        ("<i " + " ".join(f"a{n}" for n in range(50_000)) + ">", Cause.TOO_LARGE),
    ],
    ids=["open", "closed", "misnested", "commented", "many", "cloned", "attributes"],
)
def test_costly_markup_is_refused(body, cause):
    with pytest.raises(Refusal) as caught:
        page(body)
    assert caught.value.cause is cause


def test_sloppy_markup_is_not_refused():
    rows = "<tr><td><font size=2><span>x<td><a href=/><img>" * 3_000
    drawing = '<svg><path d="' + "1 2 " * 9_000 + '"/>' + "<g/>" * 5_000 + "</svg>"
    assert len(page(f"<table>{rows}</table>{drawing}" + "<li><p>y" * 5_000).words) == 8_000


@pytest.mark.parametrize(
    ("head", "target"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='/blog/'\">", HOME + "blog/"),
        ('<meta http-equiv=refresh content="300; url=/blog/">', None),
        ('<meta http-equiv=refresh content="0; url=/">', None),
        ('<noscript><meta http-equiv=refresh content="0; url=/x"></noscript>', None),
    ],
)
def test_meta_refresh(head, target):
    assert refresh_target(page(head=head)) == target


def test_a_post_about_a_challenge_is_none():
    assert is_challenge(200, b"<title>Just a moment...</title>")
    assert not is_challenge(200, b"<title>Just a moment in Rome</title><article>")


PIECES = [
    *"<a href=/tag/x rel=tag>|<a href=//[>|<a href>|</a>|<p>|<div class=comment>|</div>".split("|"),
    *"<table>|<tr bgcolor>|<td style='color:rgb(1'>|<ul>|<li>|<img src width=²>|<svg>|<!--".split(
        "|"
    ),
    *"<base href=x:>|<link rel=alternate type href>|<meta name=generator>|<title>|<?x>".split("|"),
    *("word ", "字。", "\0", "<frameset>", "<a href=#comments>²", "<h2>Links</h2>", "<i style>"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_gives_every_column_its_type_or_nothing(body):
    pages = [page(body, url=f"{HOME}{n}/") for n in range(2)]
    subject = blog(body, items=[{"title": "x"}], posts=pages, topic_pages=pages)
    for column in COLUMNS:
        value = column.value(subject)
        assert value is None or type(value) is column.type
        if column.unit == "0 to 1" and value is not None:
            assert 0 <= value <= 1, column.name
