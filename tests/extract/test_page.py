import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from blogquality.errors import Cause, Refusal
from blogquality.extract.html.landmarks import Label, classify
from blogquality.extract.html.limits import DEFAULT_LIMITS, bounded
from blogquality.extract.html.selecting import select_in_parts
from blogquality.extract.html.tokens import attribute_names, tokens
from blogquality.extract.html.zones import Zone
from blogquality.extract.text import words as words_module
from blogquality.features import COLUMNS
from blogquality.sites.interstitials import is_challenge, refresh_target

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


def numbered(pattern, times):
    return "".join(pattern.replace("#", str(n)) for n in range(times))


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
        (f'<p title=">" {numbered("a# ", 3_000)}>', Cause.TOO_LARGE),
        ("<p " + numbered("a# = '<>' ", 3_000) + ">", Cause.TOO_LARGE),
        ("<p " + numbered("a#/", 3_000) + ">", Cause.TOO_LARGE),
        (f"<svg><style><g {numbered('a# ', 3_000)}>", Cause.TOO_LARGE),
        (numbered("<body a#>", 3_000), Cause.TOO_LARGE),
        (numbered("<br a# b# c#>", 16_000), Cause.TOO_LARGE),
        ('<div title="></div>">' * 16_000, Cause.TOO_DEEP),
        ("<div>" * 1_990 + "<br>" * 30_000, Cause.TOO_DEEP),
    ],
    ids=[
        "open",
        "closed",
        "misnested",
        "commented",
        "many",
        "cloned",
        "attributes",
        "after a quoted >",
        "with quoted >",
        "with slashes",
        "in a drawing",
        "of the body",
        "names",
        "quoted end tags",
        "deep and wide",
    ],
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
    "holder",
    [
        "<script>{}</script>",
        "<SCRIPT src='>'><!-- write('<script></script>'); {} --></script >",
        "<style>{}</style>",
        "<textarea></textareas>{}</textarea>",
        "<!-- > {} --!>",
        "<svg><![CDATA[ > {}]]></svg>",
        '<img alt="{}">',
    ],
)
def test_what_only_looks_like_a_tag_is_not_refused(holder):
    chart = "for (i = 0; i<n; i++) draw([" + numbered("#.5, ", 3_000) + "]);" + "<div>" * 4_500
    assert page(f"<p>before {holder.format(chart)} after").words == ["before", "after"]


@pytest.mark.parametrize(
    ("paragraph", "times"),
    [
        ('<p><font color="#">moss #', 900),
        ('<p><font color="#">moss #', 150),
        ("<font size=#><p>moss #</p>", 2_500),
        ("<li><font face='>#'><b>moss #", 900),
        ("<font size=2><b>moss #<br>", 2_500),
    ],
)
def test_unclosed_formatting_is_measured_as_it_was_written(paragraph, times):
    parsed = page(numbered(paragraph, times))
    assert parsed.words == numbered("moss # ", times).split()
    parsed.release_tree()
    assert parsed.tag_counts["font"] == times
    assert numbered(paragraph, times) in parsed.html


def test_a_little_unclosed_formatting_is_read_as_a_browser_reads_it():
    assert page("<p><b>one<p>two<p>three" + "<hr>" * 16_000).tag_counts["b"] == 3


def test_an_unclosed_link_with_a_long_address_is_not_copied():
    parsed = page(f'<p><a href="/{"a" * 20_000}">moss' + "<p>fern" * 500)
    assert [anchor.label for anchor in parsed.outline.anchors] == ["moss"]


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@settings(max_examples=300)
@given(
    joined(
        [
            *"<x-y |<x-y>|<|>|/|=|'|\"| |a|b|<!--|-->|--!>|-|<!|<?|</".split("|"),
            *"<script>|</script>|<style>|</style |<textarea>|</textarea>".split("|"),
        ],
        14,
    )
)
def test_tags_are_found_where_the_parser_finds_them(markup):
    markup += " \"'>'\">"  # the parser drops a tag that the page ends in
    markup += markup[-6:]
    starts = (tag for tag in tokens(markup, lambda: False) if tag[2] == "x-y" and not tag[1])
    found = [set(attribute_names(tag[3])) for tag in starts]
    assert found == [set(node.attributes) for node in LexborHTMLParser(markup).tags("x-y")]


TAGS = "a b nobr p div li table tr td select svg desc template button object rt".split()
TREE_PIECES = [*(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")), *["x", "<b id=#>"] * 6]


@given(joined(TREE_PIECES, 6))
def test_no_pattern_makes_many_more_elements_than_it_has_tags(pattern):
    markup = numbered(pattern, 150)
    try:
        tree = LexborHTMLParser(bounded(markup, DEFAULT_LIMITS))
    except Refusal:
        assert "<b" in pattern or "<a" in pattern or "<nobr" in pattern
    else:
        assert len(tree.css("*")) <= 1_000 + 4 * markup.count("<")
        assert sorted(tree.root.text()) == sorted(LexborHTMLParser(markup).root.text())


@given(joined(["<ul>", "</ul>", "<li class=k>", "<div>", "</div>", "<a rel='a,b'></a>"], 25))
def test_a_search_in_parts_finds_what_one_search_finds(markup):
    tree = LexborHTMLParser(markup)
    for selector in ("div div", "ul .k a[rel], li ul", "[rel='a,b'], :is(li, ul) > div", "li *"):
        whole = dict.fromkeys(node.mem_id for node in tree.css(selector))
        assert [node.mem_id for node in select_in_parts(tree, selector)] == list(whole)


@given(joined(["Moss", "é", "3", ".", "!", "'", " ", "\n", "\x01", "\x85"], 20))
def test_a_long_text_reads_the_same_in_pieces(text):
    readers = (words_module.words, words_module.squeeze, words_module.sentence_marks)
    whole = [read(text) for read in readers]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words_module, "_PIECE_CHARS", 2)
        assert [read(text) for read in readers] == whole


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
